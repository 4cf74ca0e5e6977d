"""Huge, wide and deep pages are read whole, or refused with a reason."""

import pytest

from researchbot.reading import UnreadableError

TALL = "<tr><td>x" * 200


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        pytest.param("<div>" * 600, "nested more than 512 deep", id="deep"),
        pytest.param("<div>" * 500_000, "nested more than 512 deep", id="very deep"),
        pytest.param("<" * 2_000_001, "over 2,000,000 tags", id="tags"),
        pytest.param(f"<table><tr><th colspan=9999>x{TALL * 2}", "merged or missing", id="spans"),
        pytest.param(f"<table><tr><th colspan=999>x{TALL}</table>" * 2, "merged or", id="tables"),
        pytest.param(
            f"<table><tr><th colspan=999 rowspan=0>{'oats ' * 300}{TALL}",
            "would be over",
            id="cell",
        ),
    ],
)
def test_refused(read, html, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(html, content="full")


def test_an_oversized_document_is_refused(read):
    with pytest.raises(UnreadableError, match="over 64 MiB"):
        read(b"a" * (64 * 2**20 + 1), "text/plain")


@pytest.mark.parametrize(
    ("opening", "times"),
    [
        ("<div>", 500),
        ("<b>", 500),
        ("<ul><li>a", 250),
        ("<blockquote>a", 500),
        ("<table><tr><th>a<th>", 120),
    ],
)
def test_the_deepest_nesting_is_read(convert, render, opening, times):
    assert "oats" in render(convert(opening * times + "oats")).text()


def test_many_unclosed_tags_that_do_not_nest_are_read(read):
    markdown = read("<ol>" + "<li><b>x</b>" * 6000, converter="native").markdown
    assert markdown.endswith("\n6000. **x**\n")


def test_an_absurd_address_is_not_repeated(read):
    assert read(f'<a href="/{"a" * 9000}"><p>x<p>y').markdown == "x\n\ny\n"


def test_an_absurd_base_is_ignored(read):
    page = read(f'<base href="/{"a" * 3000}/"><a href="b">B</a>')
    assert page.links[0].url == "https://farm.example/guide/b"
