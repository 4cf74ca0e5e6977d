"""Links lead where a browser would go."""

import pytest
from scrapy.http import Response

from researchbot.extraction import parse_document
from researchbot.middlewares.redirects import redirect_target
from researchbot.reading import read_page
from researchbot.urls import url_key

SITE = "http://site.test"
HTML = {"content-type": "text/html"}


@pytest.mark.parametrize(
    ("page", "reference", "expected"),
    [
        ("/d/page", "a//b", "/d/a//b"),
        ("/e//f/page", "near", "/e//f/near"),
        ("/e//f/page", "../up", "/e//up"),
        ("/d/page", "\\top", "/top"),
        ("/d/page", "sub\\c", "/d/sub/c"),
        ("/d/page", "\\\\site.test\\x", "/x"),
        ("/d/e/page", "%2e%2E/x", "/d/x"),
        ("/d/page?old=1", "?", "/d/page?"),
        ("/d/page", "HTTP://SITE.test:80/a b", "/a%20b"),
        ("/d/page", "http:near", "/d/near"),
        ("/d/page", "café?q=é", "/d/caf%C3%A9?q=%C3%A9"),
    ],
)
def test_links_markdown_extraction_and_redirects_agree(page, reference, expected):
    body = f'<p>See <a href="{reference}">this</a>.'.encode()
    read = read_page(body, HTML, SITE + page)
    moved = Response(SITE + page, status=301, headers={"Location": reference})

    assert [link.url for link in read.links] == [SITE + expected]
    assert f"[this]({SITE}{expected})" in read.markdown
    assert parse_document(body, HTML, SITE + page).absolute(reference) == SITE + expected
    assert redirect_target(moved) == SITE + expected


@pytest.mark.parametrize(
    ("encoding", "query", "sent"),
    [
        ("windows-1252", "café", "caf%E9"),
        ("windows-1252", "&#1078;", "%26%231078%3B"),
        ("shift_jis", "表", "%95%5C"),
        ("utf-16", "café", "caf%C3%A9"),
    ],
)
def test_a_query_is_sent_in_the_encoding_of_its_page(encoding, query, sent):
    body = f'<a href="/caf&eacute;?q={query}">x</a>'.encode(encoding)
    page = read_page(body, {"content-type": f"text/html; charset={encoding}"}, SITE)
    assert page.links[0].url == f"{SITE}/caf%C3%A9?q={sent}"


def test_a_link_has_the_key_of_its_unencoded_spelling():
    for character in [*map(chr, range(32, 127)), "é", "語"]:
        written = f"{SITE}/a{character}b?c{character}d"
        href = written.replace("&", "&amp;").replace('"', "&quot;")
        [link] = read_page(f'<a href="{href}">x</a>'.encode(), HTML, SITE).links
        assert url_key(link.url) == url_key(written), character


def test_a_label_that_is_its_own_address_is_written_once():
    page = read_page(b'<p>At <a href="https://a.test">https://a.test</a>.', HTML, SITE)
    assert page.markdown == "At <https://a.test>.\n"
