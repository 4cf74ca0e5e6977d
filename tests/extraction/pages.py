"""Short ways to make pages and read them in the extraction tests."""

from researchbot.extraction import Options, extract, learn_examples, make_task, parse_document

URL = "https://shop.example/item"
HEADERS = {"content-type": "text/html; charset=utf-8"}


def page(html, url=URL):
    return parse_document(html.encode(), HEADERS, url)


def fields(spec):
    return make_task({"urls": URL, "fields": spec}).fields


def run(html, spec, rules=(), url=URL, **options):
    return extract(page(html, url), fields(spec), rules, Options(**options))


def answer(html, spec, rules=(), **options):
    """The answer for the first field. A heading is asked for too, so that there is a record."""
    name = next(iter(fields(spec)))
    asked = fields(spec) | fields({"marker": {"selector": "body > *"}})
    return extract(page(html), asked, rules, Options(**options)).records[0].answers[name]


def one(html, spec, rules=(), url=URL, **options):
    return run(html, spec, rules, url, **options).records[0].values


def many(html, spec, rules=(), **options):
    records = run(html, spec, rules, records="many", **options).records
    return [tuple(record.values.values()) for record in records]


def teach(spec, *examples, records="one"):
    """Rules from (html, values) pairs."""
    lesson = learn_examples(
        [(page(html), values) for html, values in examples], fields(spec), records
    )
    assert lesson.problems == []
    return lesson.rules
