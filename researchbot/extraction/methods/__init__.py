"""The tools that propose values without any rule."""

from collections.abc import Callable, Iterator

from researchbot.extraction.methods.buying import from_stock_notices
from researchbot.extraction.methods.codes import from_page_address
from researchbot.extraction.methods.data import from_data, from_embedded
from researchbot.extraction.methods.labels import from_columns, from_labels
from researchbot.extraction.methods.money import from_amounts
from researchbot.extraction.methods.naming import from_markup
from researchbot.extraction.methods.patterns import from_patterns
from researchbot.extraction.methods.pictures import from_captioned_pictures, from_main_picture
from researchbot.extraction.methods.titles import from_titles
from researchbot.extraction.models import Method, Options
from researchbot.extraction.target import Clue, Region, Target

Tool = Callable[[Region, Target], Iterator[Clue]]

_TOOLS: dict[Tool, tuple[Method, ...]] = {
    from_data: ("json-ld", "microdata", "opengraph", "embedded-json"),
    from_columns: ("table",),
    from_labels: ("label", "table"),
    from_captioned_pictures: ("label",),
    from_titles: ("markup",),
    from_markup: ("markup",),
    from_amounts: ("pattern",),
    from_stock_notices: ("pattern",),
    from_page_address: ("pattern",),
    from_patterns: ("pattern",),
    from_embedded: ("embedded-json",),
    from_main_picture: ("markup",),
}


def find(region: Region, target: Target, options: Options) -> list[Clue]:
    """What the allowed methods find for the field."""
    found: list[Clue] = []
    for tool, names in _TOOLS.items():
        # Scripts can run to megabytes, so they are read only when there is still doubt.
        if tool is from_embedded and not options.verify and any(f.score > 0.8 for f in found):
            continue
        # One picture has many addresses, one for each size, so a guess would only add a rival.
        if tool is from_main_picture and any(f.raw and f.score > 0.5 for f in found):
            continue
        if any(name in options.methods for name in names):
            found += [f for f in tool(region, target) if f.method in options.methods]
    return found
