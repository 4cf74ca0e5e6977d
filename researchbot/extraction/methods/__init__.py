"""The tools that propose values without any rule, cheapest first."""

from collections.abc import Callable, Iterator

from researchbot.extraction.methods.data import from_data
from researchbot.extraction.methods.labels import from_columns, from_labels
from researchbot.extraction.methods.markup import from_markup
from researchbot.extraction.methods.patterns import from_patterns
from researchbot.extraction.models import Method
from researchbot.extraction.target import Finding, Region, Target

Tool = Callable[[Region, Target], Iterator[Finding]]

_TOOLS: dict[Tool, tuple[Method, ...]] = {
    from_data: ("json-ld", "microdata", "opengraph"),
    from_columns: ("table",),
    from_labels: ("label", "table"),
    from_markup: ("markup",),
    from_patterns: ("pattern",),
}


def find(region: Region, target: Target, methods: tuple[Method, ...]) -> list[Finding]:
    """What the allowed methods find for the field."""
    return [
        finding
        for tool, names in _TOOLS.items()
        if any(name in methods for name in names)
        for finding in tool(region, target)
        if finding.method in methods
    ]
