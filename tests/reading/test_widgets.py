"""Formulas, tabs, icons, lazy images and drop-downs, as the common libraries write them."""

import pytest

SITE = "https://farm.example"
MATHML = "<mfrac><msup><mi>x</mi><mn>2</mn></msup><msqrt><mi>n</mi></msqrt></mfrac>"
TEX = r"\frac{x^2}{\sqrt{n}}"
ANNOTATED = f'<semantics>{MATHML}<annotation encoding="application/x-tex">{TEX}</annotation>'


@pytest.mark.parametrize(
    "formula",
    [
        f"<math>{MATHML}</math>",
        f'<span class="katex"><math>{ANNOTATED}</math><span class="katex-html">x2n</span></span>',
        f'<span class="MathJax_Preview">x2n</span><script type="math/tex">{TEX}</script>',
        f'<span class="MathJax_Preview"></span><span class="MathJax">x2n<math>{MATHML}</math>'
        f'</span><script type="math/tex">{TEX}</script>',
        f"<mjx-container><mjx-math>x</mjx-math><mjx-assistive-mml><math>{MATHML}</math>"
        "</mjx-assistive-mml></mjx-container>",
        f'<span class="mwe-math-element"><math>{ANNOTATED}</math><img src="f" alt="{TEX}"></span>',
        rf'<span class="math notranslate">\({TEX}\)</span>',
        f'<img class="math" src="f.png" alt="{TEX}">',
    ],
)
def test_a_formula_comes_out_once_as_tex(convert, formula):
    assert convert(f"<p>So {formula} holds.") == f"So `{TEX}` holds.\n"


@pytest.mark.parametrize(
    "formula",
    [
        f'<script type="math/tex; mode=display">{TEX}</script>',
        f'<math display="block">{MATHML}</math>',
        rf'<div class="arithmatex">\[{TEX}\]</div>',
    ],
)
def test_a_formula_set_apart_is_a_block(convert, formula):
    assert convert(f"<p>So:</p>{formula}") == f"So:\n\n```math\n{TEX}\n```\n"


def test_what_is_only_named_like_a_formula_keeps_its_text(convert):
    html = '<p class=math>Algebra</p><span class=katex><span class="katex-html">x2</span></span>'
    assert convert(html) == "Algebra\n\nx2\n"


@pytest.mark.parametrize(
    "tabs",
    [
        '<div role=tablist><button role=tab aria-controls="r">Rye</button>'
        '<button role=tab aria-controls="o">Oats</button></div>'
        '<div id="r">Autumn</div><div id="o" hidden>Spring</div>',
        '<div><b role=tab id="r">Rye</b><b role=tab id="o">Oats</b></div><p></p>'
        "<p role=tabpanel aria-labelledby=r>Autumn<p role=tabpanel aria-labelledby=o>Spring",
        "<ul role=tablist><li role=tab>Rye<li role=tab>Oats</ul>"
        "<div><div role=tabpanel>Autumn</div><div role=tabpanel hidden>Spring</div></div>",
        '<ul><li><a data-toggle=tab href="#r">Rye</a><li><a data-toggle=tab href="#o">Oats</a></ul>'
        "<div><div id=r>Autumn</div><div id=o>Spring</div></div>",
        '<div id=tabs><ul><li><a href="#r">Rye</a><li><a href="#o">Oats</a></ul>'
        "<div id=r>Autumn</div><div id=o>Spring</div></div>",
        "<div class=tabs><input type=radio><label>Rye</label><input type=radio><label>Oats</label>"
        '</div><div class="blocks"><div>Autumn</div><div>Spring</div></div>',
        '<div class="tab"><button>Rye</button><button>Oats</button></div>'
        '<div class="tabcontent">Autumn</div><div class="tabcontent">Spring</div>',
    ],
)
def test_each_tab_label_stands_before_its_panel(convert, tabs):
    assert convert(tabs) == "**Rye**\n\nAutumn\n\n**Oats**\n\nSpring\n"


def test_the_parts_of_one_open_panel_are_not_labelled(convert):
    html = """<div role=tablist><b role=tab>Rye</b> <b role=tab>Oats</b></div>
        <div role=tabpanel><div class=card>Sow</div><div class=card>Reap</div></div>"""
    assert convert(html).split() == ["**Rye", "Oats**", "Sow", "Reap"]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<td><svg aria-label="Enthalten"></svg>', "Enthalten"),
        ("<td><svg><title>Not offered</title></svg>", "Not offered"),
        ('<td><span title="Soon"><svg></svg></span>', "Soon"),
        ('<td><i class="fa fa-check fa-2x"></i>', "✓"),
        ('<td><div><i class="bi bi-x-circle"></i></div>', "✗"),
        ('<td><svg><use href="/icons.svg#icon-tick"></use></svg>', "✓"),
        ('<td><svg data-testid="CloseIcon"></svg>', "✗"),
        ('<td class="yes"></td>', "✓"),
        ('<td><img src="/i/cross.png" width="16">', "✗"),
        ('<td><svg aria-label="Yes"></svg><span class="sr-only">Yes</span>', "Yes"),
        ('<td>Rye <i class="fa fa-times"></i>', "Rye"),
    ],
)
def test_an_icon_in_a_cell_says_what_it_shows(read, cell, text):
    page = read(f"<table><tr><th>Crop<th>Sold<tr><td>Oats{cell}</table>", content="full")
    assert page.blocks[-1].text == f"Oats | {text}"
    assert text in page.markdown.splitlines()[-1]


def test_drawings_with_no_name_are_told_apart(read):
    def row(path):
        html = f'<table><tr><th>Crop<th>Sold<tr><td>Oats<td><svg><path d="{path}"/></svg></table>'
        return read(html).blocks[-1].text

    assert row("M4 13l5 5L20 6") == row("M4 13l5 5L20 6") != row("M5 5l14 14M19 5L5 19")


def test_items_keep_their_ticks_and_buttons_say_nothing(convert):
    html = """<ul><li><i class="icon-check"></i>Seed<li><svg class="lucide-x"></svg>Delivery
        <button><svg aria-label="Close"></svg></button></ul>"""
    assert convert(html) == "- ✓ Seed\n- ✗ Delivery\n"


@pytest.mark.parametrize(
    "image",
    [
        '<img src="/thumb.jpg" data-lazy="/rye.jpg">',
        '<img src="/blank.gif" data-bigpicture="/rye.jpg" width="1" height="1">',
        '<img class="lazyload" src="/tiny.jpg" data-sizes="auto" data-srcset="/rye.jpg 1x, /b 2x">',
        '<img src="/spacer.png" srcset="/rye.jpg 800w">',
        '<picture><source data-srcset="/rye.jpg"><img src="data:,"></picture>',
        '<img src="/a1.gif"><noscript><img src="/rye.jpg"></noscript>',
        '<img src="/blank.gif" data-src="/rye.jpg"> <noscript><img src="/rye.jpg"></noscript>',
        '<img src="/rye.jpg" data-lazy="true" data-zoom="/huge.jpg">',
    ],
)
def test_a_lazy_image_has_its_real_address_once(convert, image):
    assert convert(image) == f"![]({SITE}/rye.jpg)\n"


CROPS = (
    '<select name="crop"><option value="">Choose<option value="rye">Rye<option>Red oats</select>'
)


@pytest.mark.parametrize(
    ("html", "targets"),
    [
        (f'<form action="/c?old=1">{CROPS}</form>', ["/c?crop=rye", "/c?crop=Red+oats"]),
        (
            "<form><input type=hidden name=in value=de><input type=hidden name=t value=1799999999>"
            "<select name=y><option>2024<option disabled>2025</select><button name=go value=1>",
            ["/guide/page.html?in=de&y=2024&go=1"],
        ),
        (
            '<select onchange="location=value"><option>Go<option value=/a>A<option value=b.html>',
            ["/a", "/guide/b.html"],
        ),
        (f'<form method="POST" action="/c">{CROPS}</form>', []),
        (f'<form action="/c"><input name="q">{CROPS}</form>', []),
        (f'<form action="/c">{CROPS}{CROPS}</form>', []),
        (f'<form action="/cart/add">{CROPS}</form>', []),
        ("<form><select name=sort_by><option>price</select></form>", []),
    ],
)
def test_where_a_drop_down_leads(read, html, targets):
    assert [link.url for link in read(html).links] == [SITE + target for target in targets]
