"""Sitemaps as servers and editors really write them."""

import pytest

from researchbot.crawl.sitemaps import read_sitemap
from researchbot.errors import ResearchbotError

PAGE = "https://example.org/fees"
XML = f'<?xml version="1.0" encoding="UTF-8"?><urlset><url><loc>{PAGE}</loc></url></urlset>'
RSS = f"""<rss><channel><item><guid>{PAGE}</guid></item>
<item><guid isPermaLink="false">17</guid></item></channel></rss>"""


@pytest.mark.parametrize(
    "body",
    [
        XML.replace("UTF-8", "UTF-16").encode("utf-16"),
        XML.encode("utf-8-sig"),
        f"{PAGE}\r\n".encode("utf-16"),
        f"<br /><b>Warning</b>: on line 3\n{XML}".encode(),
        RSS.encode(),
    ],
)
def test_its_page_is_found(body):
    assert read_sitemap(body, PAGE).pages == [(PAGE, None)]


def test_what_is_no_sitemap_is_not_taken_for_an_empty_one():
    with pytest.raises(ResearchbotError, match="neither"):
        read_sitemap(b'{"error": "no such route"}', PAGE)
