"""Page text stays text, as judged by a real Markdown parser."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from researchbot.changes import Passage
from researchbot.notify import quoting
from researchbot.notify.diffs import diff_lines

PIECES = ["@octocat", "#12", "GH-3", "```", "`", "~~~", "\n", "\r", "<!-- x -->", "<b>", "|", "\\"]
PIECES += ["![a](b)", "**", "_", " ", "&#64;me", "https://github.com/a/b/issues/1", "\x1b", "é"]
awkward = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)
quick = settings(derandomize=True, max_examples=150, deadline=None)
parse = MarkdownIt().enable(["table", "strikethrough"]).parse


@quick
@given(awkward)
def test_prose_has_no_markup_mention_or_reference(text):
    _, inline, _ = parse(f"Name: {quoting.prose(text)}")
    assert {child.type for child in inline.children} == {"text"}
    shown = "".join(child.content for child in inline.children)
    assert not re.search(r"@\w|#\d|GH-\d|github\.com|<!--", shown)


@quick
@given(awkward)
def test_code_stays_in_its_table_cell(text):
    tokens = parse(f"| a | b |\n|---|---|\n| {quoting.code('x' + text)} | end |")
    first, second = [token for token in tokens if token.type == "inline"][2:]
    assert [child.type for child in first.children] == ["code_inline"]
    assert second.content == "end"


@quick
@given(st.lists(awkward, min_size=1, max_size=4))
def test_a_block_cannot_be_closed_or_carry_a_marker(lines):
    text = quoting.block(lines)
    assert [token.type for token in parse(text)] == ["fence"]
    assert "<!--" not in text


def test_a_link_cannot_end_early_or_refer_to_an_issue():
    assert quoting.link("https://a.example/x> @me") == "<https://a.example/x%3E%20@me>"
    assert quoting.link("https://github.com/a/b/issues/1") == "`https://github.com/a/b/issues/1`"


def test_sizes_stay_within_githubs_limits():
    text = quoting.block(["😀" * 90_000, "`" * 90_000] * 50)
    assert len(text.encode()) < 60_000
    assert text.endswith("more lines are not shown.")
    assert len(quoting.title("@a" * 5000)) <= 256


def test_a_diff_names_the_section_the_words_and_the_links():
    start = "A berth at the north quay, with water and power, costs"
    passages = [
        Passage(kind="edited", section="Fees", before=f"{start} 10.", after=f"{start} 12."),
        Passage(kind="added", section="Fees", after="Map", links_added=("https://a.example/m",)),
        Passage(kind="moved", section="Fees", before="Fuel", after="Fuel"),
    ]
    assert list(diff_lines(passages)) == [
        "@@ Fees @@",
        f"- {start} 10.",
        f"+ {start} 12.",
        "#   [-10-]{+12+}",
        "+ Map",
        "+   link: https://a.example/m",
        "! moved: Fuel",
    ]
