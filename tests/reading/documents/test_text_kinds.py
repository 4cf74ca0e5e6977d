"""Text, Markdown, JSON and feeds, and telling the kinds apart."""

import json

import pytest

from researchbot.reading import Link, NotAPageError, UnreadableError, is_page_type

SITE = "https://farm.example"
PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256))
RSS = """
<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>Farm news</title>
<language>en</language><description>Weekly</description>
<lastBuildDate>Sat, 09 Mar 2024 10:00:00 GMT</lastBuildDate>
<item><title>Oats & rye&nbsp;&lt;3</title><link>/oats?a=1&amp;b=2</link><dc:creator>Ann</dc:creator>
<pubDate>8 Mar 2024</pubDate><description><![CDATA[<b>Sown &amp; rolled]]></description></item>
<item><guid>https://farm.example/2</guid><category>Hay</category><enclosure url="/2.mp3"/></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="fr" xml:base="/blog/">
<title type="html">&lt;i>Ferme&lt;/i></title><author><name>Luc</name></author>
<entry><title>Blé</title><link rel="edit" href="e"/><link href="ble"/><summary>a &lt;b> c</summary>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><pre> x</pre></div></content>
</entry></feed>"""


def texts(page):
    return [block.text for block in page.blocks]


@pytest.mark.parametrize(
    ("body", "content_type", "name", "kind"),
    [
        ("<!doctype html><p>a", "application/octet-stream", "a", "html"),
        ("<html><p>Moved", "application/pdf", "a.pdf", "html"),
        ("<html><p>a", "text/plain", "a", "text"),
        ("# A", "text/plain", "a.MD?raw", "markdown"),
        ("[1]", "text/plain", "a", "json"),
        ("[core]\na = 1", "text/plain", "a", "text"),
        ('{"a": 1}\n{"a": 2}', "application/json", "a", "text"),
        ("<stock><item/></stock>", "application/xml", "a", "text"),
        (RSS, "text/xml", "a", "feed"),
        (ATOM, "text/html", "a", "feed"),
        ("", "", "a", "text"),
    ],
)
def test_kinds(read, body, content_type, name, kind):
    assert read(body, content_type, f"{SITE}/{name}").kind == kind


@pytest.mark.parametrize(
    ("body", "content_type", "name"),
    [(PNG, kind, "a") for kind in ("image/png", "application/octet-stream", "", "text/html")]
    + [("a {}", "text/css", "a"), ("a {}", "text/plain", "a.css"), ("<svg/>", "text/xml", "a")],
)
def test_not_pages(read, body, content_type, name):
    with pytest.raises(NotAPageError, match="not a page"):
        read(body, content_type, f"{SITE}/{name}")


def test_page_types():
    assert all(map(is_page_type, ["Text/HTML; charset=x", "application/ld+json", "", "html"]))
    assert not any(map(is_page_type, ["application/manifest+json", "image/svg+xml"]))


@pytest.mark.parametrize(
    "media", ["application/yaml", "application/x-ndjson", "application/unknown", "*/*"]
)
def test_types_that_servers_send_for_text_are_pages(read, media):
    assert is_page_type(media)
    assert "oats: 40" in read("oats: 40", media).markdown


def test_a_feeds_extension_fields_are_read_whole(read):
    feed = """<rss xmlns:s="urn:shop" xmlns:slash="http://purl.org/rss/1.0/modules/slash/">
    <channel><item><title>Rake</title><guid>7</guid><s:price unit="EUR">9</s:price>
    <s:colour>red</s:colour><s:colour>blue</s:colour><s:post><s:price>3</s:price></s:post>
    <slash:comments>4</slash:comments><stock>2</stock><x:size>L</x:size></item></channel></rss>"""
    assert texts(read(feed, "application/rss+xml")) == [
        *("Rake", "price: 9 (unit: EUR)", "colour: red", "colour: blue", "post price: 3"),
        *("stock: 2", "size: L"),
    ]


def test_text_keeps_its_spacing(read):
    page = read(b"  # Caf\xe9\r\nmenu\r\n \r\n```\r\n", "text/plain; charset=latin-1")
    assert page.markdown == "````text\n  # Café\nmenu\n \n```\n````\n"
    assert texts(page) == ["# Café menu", "```"]


def test_records_and_long_lists_are_a_block_a_line(read):
    assert texts(read("a: 1\nb: 2", "application/yaml")) == ["a: 1", "b: 2"]
    assert texts(read("a\n" * 20, "text/plain")) == ["a"] * 20


def test_markdown_is_kept_as_written(read):
    source = (
        '---\nauthor: "Ann"\ndate: 2024-03-09\n---\n# Oats\n\nSee *the*\n[rake](../rake#a).\n\n'
        "- one\n\n```\n[no](link)\n```\n\n| a | b |\n|-|-|\n"
    )
    page = read(source, "text/markdown")
    assert (page.markdown, page.title, page.author, page.date) == (
        source,
        "Oats",
        "Ann",
        "2024-03-09",
    )
    assert page.links == [Link(f"{SITE}/rake", "rake")]
    assert [(block.tag, block.text) for block in page.blocks[2:]] == [
        ("h1", "Oats"),
        ("p", "See the rake."),
        ("li", "one"),
        ("pre", "[no](link)"),
        ("tr", "a | b"),
    ]


def test_json_keeps_every_value_as_written(read):
    source = '{"fee":1.10,"crops":[{"id":7,"name":"Blé\\ud800"},[null]],"none":{},"all":[]}'
    page = read(source, "application/json")
    assert page.markdown.startswith('```json\n{\n  "fee": 1.10,\n  "crops": [\n    {\n')
    assert json.loads(page.markdown.encode()[7:-4]) == json.loads(source)
    assert texts(page) == [
        "fee: 1.10",
        "crops[id=7].id: 7",
        'crops[id=7].name: "Blé\\ud800"',
        "crops[][]: null",
        "none: {}",
        "all: []",
    ]


@pytest.mark.parametrize("depth", [101, 100_000])
def test_deep_json_is_refused(read, depth):
    with pytest.raises(UnreadableError, match="nested more than 100 deep"):
        read("[" * depth + "1" + "]" * depth, "application/json")


def test_rss(read):
    page = read(RSS, "application/rss+xml")
    assert (page.title, page.language, page.date) == ("Farm news", "en", "2024-03-09")
    assert texts(page) == [
        *("Farm news", "Weekly", "Oats & rye <3", "8 Mar 2024", "Ann", "Sown & rolled"),
        *(f"{SITE}/2", "Hay", "/2.mp3"),
    ]
    assert [link.url for link in page.links] == [
        f"{SITE}/{x}" for x in ("oats?a=1&b=2", 2, "2.mp3")
    ]
    assert f"**Sown & rolled**\n\n## <{SITE}/2>\n\nHay\n" in page.markdown


def test_atom(read):
    page = read(ATOM, "application/atom+xml")
    assert (page.author, page.language) == ("Luc", "fr")
    assert page.markdown == f"# Ferme\n\n## [Blé]({SITE}/blog/ble)\n\na \\<b> c\n\n```\n x\n```\n"


def test_a_feed_cannot_read_files_through_entities(read, tmp_path):
    (path := tmp_path / "private").write_text("hidden words")
    feed = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{path.as_uri()}">]><rss><title>&x;</title></rss>'
    page = read(feed, "application/rss+xml")
    assert (page.kind, page.title) == ("feed", "&x;")
