import pytest
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from researchbot.reading import ReadOptions, read_page

URL = "https://farm.example/guide/page.html"


@pytest.fixture
def read():
    """Read a body, given as text or bytes, with options as keywords."""

    def read(body, content_type="text/html", url=URL, **options):
        body = body.encode() if isinstance(body, str) else body
        headers = {"content-type": content_type}
        return read_page(body, headers, url, ReadOptions(**options), blocks=True)

    return read


@pytest.fixture(params=["markdownify", "native"])
def convert(request, read):
    """All of a page as Markdown, by each converter in turn."""
    return lambda html: read(html, content="full", converter=request.param).markdown


@pytest.fixture
def render():
    """The <body> that a GFM renderer makes of Markdown."""
    renderer = MarkdownIt().enable(["table", "strikethrough"])
    return lambda markdown: LexborHTMLParser("<body>" + renderer.render(markdown)).body
