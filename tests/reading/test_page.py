"""Links, metadata, blocks and encodings of an HTML page."""

import json
import pickle
import subprocess
import sys

import pytest
from pydantic import ValidationError

from researchbot.errors import UsageError
from researchbot.reading import Link, ReadOptions, read_page, require_converter

SITE = "https://farm.example"


def test_links_come_from_the_whole_page_once_each(read):
    page = read(
        '<meta http-equiv="Refresh" content="0; URL=\'/new\'"><nav><a href="/wren/#a"></a></nav>'
        '<a href="/wren/"> The\n wren </a><a href="b?z=1&a"><img alt="B"></a><a href="#top">x</a>'
        '<a href="mailto:a@b.example">m</a><a href="http://x:port/">bad</a><a href="http://">no</a>'
        '<iframe src="//other.example/f"></iframe><a href="http://[">bad</a>',
        drop=("nav",),
    )
    assert page.links == [
        Link(f"{SITE}/new", ""),
        Link(f"{SITE}/wren/", "The wren"),
        Link(f"{SITE}/guide/b?z=1&a", "B"),
        Link("https://other.example/f", ""),
    ]


def test_a_frameset_has_links_and_no_text(read):
    page = read('<frameset><frame src="/menu"></frameset>')
    assert (page.markdown, page.links) == ("", [Link(f"{SITE}/menu", "")])


def test_metadata_from_meta_elements(read):
    page = read(
        '<html lang="en_GB"><title> Oats &amp;\n rye </title>'
        '<meta name="Description" content="All">'
        '<meta name="author" content="A. Field"><link rel="canonical" href="/oats#x">'
        '<meta property="article:published_time" content="2024-03-09T23:00:00-05:00"><p>Oats'
    )
    assert (page.title, page.language, page.description) == ("Oats & rye", "en-GB", "All")
    assert (page.author, page.date, page.canonical_url) == (
        "A. Field",
        "2024-03-09",
        f"{SITE}/oats",
    )


def test_metadata_from_linked_data(read):
    graph = [
        {"@type": "Comment", "author": "Passer-by"},
        {
            "@type": "Article",
            "author": [{"@id": "#a"}, "B \ud800"],
            "datePublished": "9 March 2024",
        },
        {"@type": "Person", "@id": "#a", "name": "A. Field"},
    ]
    scripts = ["{broken", json.dumps({"@graph": graph})]
    page = read("".join(f'<script type="application/ld+json">{s}</script>' for s in scripts))
    assert (page.author, page.date) == ("A. Field, B ?", "2024-03-09")


def test_metadata_from_the_body_and_headers():
    body = b'<article><h1>Oats</h1><a rel="author">Ann</a><time datetime="2024-03-09"></time>'
    page = read_page(body, {"content-type": "text/html", "content-language": "de, en"}, SITE)
    assert (page.title, page.author, page.date, page.language) == (
        "Oats",
        "Ann",
        "2024-03-09",
        "de",
    )
    assert page.description is page.canonical_url is None


@pytest.mark.parametrize("text", ["03/04/2024", "March 2024", "2024", "2024-13-40", "maybe"])
def test_a_doubtful_date_is_left_out(read, text):
    assert read(f'<meta name="date" content="{text}">').date is None


@pytest.mark.parametrize(
    ("head", "content_type", "encoding", "text"),
    [
        ("", "text/html; charset=ISO-8859-1", "cp1252", "“café” €5"),
        ('<meta charset="shift_jis">', "text/html", "shift_jis", "日本語"),
        (
            '<?xml version="1.0" encoding="koi8-r"?><html>',
            "application/xhtml+xml",
            "koi8-r",
            "Овёс",
        ),
        ("", "text/html", "utf-16", "Овёс"),
        ("<!DOCTYPE html><!-- a > b --><html>", "", "utf-8", "Овёс"),
    ],
)
def test_encodings(read, head, content_type, encoding, text):
    assert read(f"{head}<p>{text}</p>".encode(encoding), content_type).markdown == text + "\n"


def test_self_closed_xhtml_elements_do_not_swallow_the_page(read):
    page = read(
        '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>'
        '<script src="a.js"/></head><body><p><a href="/a"/>Oats<br/>rye</p></body></html>',
        "application/xhtml+xml",
    )
    assert page.markdown == "Oats  \nrye\n"


def test_blocks_hold_all_text_in_order(read):
    page = read(
        '<nav class="Top"><a href="/">Home</a></nav><main id="m"><h1>Oats</h1>Loose <b>text</b>'
        '<ul><li><p><a href="/a#b">A</a></ul><pre> x\n  y</pre><p><img src="/i">'
        '<table><tr><th>K<th>V<tr><td><p>a<p>b<td><img src="/t" alt="Yes"></table></main>'
    )
    assert [(block.tag, block.text, block.main) for block in page.blocks] == [
        ("p", "Home", False),
        ("h1", "Oats", True),
        ("p", "Loose text", True),
        ("li", "A", True),
        ("pre", " x\n  y", True),
        ("tr", "K | V", True),
        ("tr", "a b | Yes", True),
    ]
    assert page.blocks[0].context == "body nav top"
    assert page.blocks[3][2:5] == ((f"{SITE}/a#b",), "li", "body main m ul li p")


def test_blocks_are_made_only_on_request():
    assert read_page(b"<p>Oats", {}, SITE).blocks == []


def test_another_process_reads_alike_and_imports_lazily():
    body = b"<form></form>" * 5 + b"".join(b"<p class=c%d>Oats, %d." % (n, n**9) for n in range(60))
    program = (
        "import pickle, sys; from researchbot.reading import read_page;"
        "assert not {'bs4', 'pypdfium2', 'markdown_it', 'html_to_markdown'} & set(sys.modules);"
        f"pickle.dump(read_page({body!r}, {{'content-type': 'text/html'}}, {SITE!r}, blocks=True),"
        " sys.stdout.buffer)"
    )
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    assert pickle.loads(output) == read_page(body, {"content-type": "text/html"}, SITE, blocks=True)


def test_bad_options_are_named():
    with pytest.raises(ValidationError, match=r"'p\[' is not a valid CSS selector"):
        ReadOptions(keep=("p[",))
    with pytest.raises(UsageError, match="markdownify or native, not 'pandoc'"):
        require_converter("pandoc")


def test_a_missing_converter_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "html_to_markdown", None)
    with pytest.raises(UsageError, match="needs html-to-markdown"):
        require_converter("native")
