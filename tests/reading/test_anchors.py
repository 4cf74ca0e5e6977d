import pytest

from researchbot.reading import ReadOptions, read_page
from researchbot.reading.anchors import locate_anchors

HTML = {"content-type": "text/html"}
URL = "https://farm.example/guide"
PAGE = b"""<nav id="menu"><a href="/">Home</a></nav><main>
<p id="lead">Before any heading.</p>
<section id="fees"><span id="index-0"></span><h2>Fees<a class="headerlink" href="#fees">#</a></h2>
<p>Ten <b id="bold">pounds</b>.</p>
<ul><li>One<li id="second">Two<blockquote><pre>a\n<span id="line-2">b</span></pre></blockquote></ul>
<table><tr><th>Crop<th>Fee<tr id="rye"><td><h3>Rye</h3><td>4</table></section>
Loose text <a name="old"></a> <h2>Fees</h2>
<div id="wrap"><h3 id="own"><a name="inner"></a>Late fees</h3></div><p id="own">Doubled.</p>
</main><footer id="foot">The end</footer>"""


@pytest.mark.parametrize("converter", ["markdownify", "native"])
def test_each_name_leads_to_its_line_of_the_unchanged_markdown(converter):
    options = ReadOptions(converter=converter)
    found = locate_anchors(PAGE, HTML, URL, options)
    lines = found.markdown.split("\n")

    assert found.markdown == read_page(PAGE, HTML, URL, options).markdown
    assert {name: lines[anchor.line].strip() for name, anchor in found.anchors.items()} == {
        "menu": "Before any heading.",
        "lead": "Before any heading.",
        "fees": "## Fees",
        "index-0": "## Fees",
        "bold": "Ten **pounds**.",
        "second": "- Two",
        "line-2": "> ```",
        "rye": "| Rye | 4 |",
        "old": "## Fees",
        "wrap": "### Late fees",
        "own": "### Late fees",
        "inner": "### Late fees",
    }


def test_anchors_know_their_heading_and_headings_their_best_name():
    _, anchors, sections = locate_anchors(PAGE, HTML, URL)

    assert anchors["lead"].heading is None
    assert anchors["rye"].heading == anchors["bold"].heading == anchors["fees"].line
    assert sections == {anchors[name].line: name for name in ("fees", "old", "own")}


def test_the_options_apply():
    found = locate_anchors(PAGE, HTML, URL, ReadOptions(keep=("#wrap",), drop=("#fees",)))
    assert found.markdown == "### Late fees\n"
    assert found.anchors["own"] == (0, 0)
    assert "rye" not in found.anchors


def test_other_documents_have_none():
    assert locate_anchors(b"{}", {"content-type": "application/json"}, URL) is None
