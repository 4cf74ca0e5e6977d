"""What a browser shows or does, but the text of the elements alone does not say."""

import pytest

from researchbot.reading import read_page

CODE = "if ripe:\n    pick()"


@pytest.mark.parametrize(
    "html",
    [
        f"<div><code>{CODE}\n</code></div>",
        f'<div style="white-space: pre">{CODE}</div>',
        f'<ul><li>Run <code class="language-py">{CODE}</code></li></ul>',
        "<div><code>\n  if ripe:\n      pick()\n</code></div>",
        "<p><code>\n if ripe:<br>\n &nbsp;&nbsp;&nbsp;&nbsp;<b>pick</b>()</code></p>",
    ],
)
def test_lines_of_code_without_a_pre_are_fenced(convert, render, html):
    assert [pre.text() for pre in render(convert(html)).css("pre")] == [CODE + "\n"]


@pytest.mark.parametrize(
    "html",
    [
        "<div>Call <code>pick(fig,\n lime)</code> now</div>",
        "<ul><li><code>pick(fig,\n lime)</code></li></ul>",
        "<div><code>pick()<br></code></div>",
        '<div style="white-space: pre-wrap">Dear all,\nthe figs are ripe.</div>',
    ],
)
def test_wrapped_text_is_not_a_code_block(convert, html):
    assert "```" not in convert(html)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>She said <q>no</q>.</p>", "She said “no”."),
        ("<p><ruby>麦<rp>(</rp><rt>むぎ</rt><rp>)</rp></ruby></p>", "麦(むぎ)"),
        ("<ul><li><input type=checkbox checked disabled>Sow</li></ul>", "- ☑ Sow"),
        ("<div role=row><span role=cell>1</span><span role=cell>2</span></div>", "1 2"),
    ],
)
def test_marks_that_the_browser_adds(convert, html, text):
    assert convert(html).strip() == text


@pytest.mark.parametrize(
    ("refresh", "paths"),
    [("0; url=next#top", ["next", "old"]), ("5;URL='/old'", ["old"]), ("30", ["old"])],
)
def test_a_refresh_header_is_a_link(refresh, paths):
    headers = {"content-type": "text/html", "refresh": refresh}
    page = read_page(b'<a href="/old">Old</a>', headers, "https://farm.example/")
    assert [link.url for link in page.links] == [f"https://farm.example/{p}" for p in paths]


def test_a_page_about_loading_is_no_shell(read):
    assert read("<p>Loading dock hours: 9 to 5</p><script src=a.js></script>").flags == []
