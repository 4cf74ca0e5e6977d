"""The two libraries that turn cleaned HTML into Markdown."""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec

from researchbot.errors import UsageError


def require_converter(name: str) -> None:
    """Raise UsageError unless the named converter can be used."""
    if name not in ("markdownify", "native"):
        raise UsageError(f"MARKDOWN_CONVERTER must be markdownify or native, not {name!r}")
    if name == "native" and find_spec("html_to_markdown") is None:
        raise UsageError('the native converter needs html-to-markdown: pip install ".[fast]"')


@cache
def load_converter(name: str) -> Callable[[str], str]:
    """Return a function that converts cleaned HTML, whose text needs no escaping."""
    require_converter(name)
    if name == "markdownify":
        from researchbot.reading.markdownifying import markdownify

        return markdownify
    import html_to_markdown as native

    options = native.ConversionOptions(
        bullets="-",
        autolinks=False,
        compact_tables=True,
        extract_metadata=False,
        preprocessing=native.PreprocessingOptions(enabled=False),
    )
    return lambda html: native.convert(html, options).content or ""
