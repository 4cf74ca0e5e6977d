"""Page and fields to verified records, and the rules that make the next page easier. No I/O.

A run goes like this:

    task = parse_task(text, "kettles.yaml")        # or make_task({"urls": ..., "fields": "a,b"})
    page = parse_document(body, headers, url)      # once a page; page.tree is the DOM
    fields = task.fields or propose_fields(page, task.records)

    lesson = learn_examples([(example_page, example.values), ...], fields, task.records)
    rules = lesson.rules                           # tell the user of lesson.problems

    result = extract(page, fields, rules, Options(records=task.records))
    rules = updated_rules(rules, result)           # after every page, and carry them to the next
    rows = [record.flat(fetched_at) for record in result.records]

Rules. A `Rule` is a pydantic model: store its JSON by site and `rule.id`. It has `origin`,
`successes`, `failures`, `reliability` and `describe()`. Pass all of a site's rules to `extract`;
those for other fields are ignored. `updated_rules` counts outcomes, adds the rules that confident
answers taught (`result.learned`) and prunes. After a redesign `result.relearned` says which fields
were found again. For a new site, compare `template_sketch`es with `template_similarity` and pass
`borrowed_rules` of the nearest one.

Examples. Learn them once, from the page as first seen, and keep the rules: on a later run the
example's value may be the crossed-out price. `Example.key` changes when the user edits one.

Explanations. `record.answers[field]` is an `Answer`: value, confidence, `rationale`, `evidence`,
the losing values with their confidences (`rejected`), and each tool's `candidates` with its score
and `rule_id`. A null answer has confidence 0.

Choices. `Options` selects tools (`METHODS`), favours some (`prefer=("table",)`), picks the scoring
model (`SCORING_MODELS`), and forces verification by every tool (`verify=True`). A person's
selector becomes a rule by `selector_rule`, and a corrected value by
`learn_examples(..., origin="person")`; both outrank what was learned. `settle` chooses again among
an answer's candidates, and `given_answer` makes an answer of a person's value.

Several pages. With many records, `record.link` is each one's own page. `merge_records` joins
records about one thing and settles their conflicts; `same_value` compares two values by type.
"""

from researchbot.extraction.dom.document import Document, parse_document
from researchbot.extraction.extractor import extract
from researchbot.extraction.models import (
    METHODS,
    SCORING_MODELS,
    Alternative,
    Answer,
    Candidate,
    Extraction,
    FieldType,
    Lesson,
    Method,
    Options,
    Record,
    Relearned,
    Rule,
    ScoringModel,
)
from researchbot.extraction.rules.rulebook import (
    borrowed_rules,
    template_similarity,
    template_sketch,
    updated_rules,
)
from researchbot.extraction.rules.teaching import given_answer, learn_examples, selector_rule
from researchbot.extraction.schema import propose_fields
from researchbot.extraction.selectors import select_elements, select_links
from researchbot.extraction.task.file import make_task, parse_task
from researchbot.extraction.task.model import Budget, Example, FieldSpec, Forms, Task
from researchbot.extraction.values import same_value
from researchbot.extraction.verifier import merge_records, settle

__all__ = [
    "METHODS",
    "SCORING_MODELS",
    "Alternative",
    "Answer",
    "Budget",
    "Candidate",
    "Document",
    "Example",
    "Extraction",
    "FieldSpec",
    "FieldType",
    "Forms",
    "Lesson",
    "Method",
    "Options",
    "Record",
    "Relearned",
    "Rule",
    "ScoringModel",
    "Task",
    "borrowed_rules",
    "extract",
    "given_answer",
    "learn_examples",
    "make_task",
    "merge_records",
    "parse_document",
    "parse_task",
    "propose_fields",
    "same_value",
    "select_elements",
    "select_links",
    "selector_rule",
    "settle",
    "template_similarity",
    "template_sketch",
    "updated_rules",
]
