"""Random pages, converted and rendered back, still say the same thing."""

import random
from html import escape

from selectolax.lexbor import LexborHTMLParser

ROUNDS = 400
ATOMS = [
    *"*_`~[]()<>&#!|\\-+=:.\"'",
    *["a", "oak", "é", "字", "7", "1.", "2)", " ", " ", " ", "\n", "**", "__", "---", "```", "~~~"],
    *["<b>", "&amp;", "&#38;", "](1)", "[x]: y", "[ ]", "![", "<!--", ":-", "$"],
]
MARKS = {"b": "strong", "i": "em", "del": "s", "code": "code", "sup": "sup", "span": None}


def text(rng):
    return escape("".join(rng.choices(ATOMS, k=rng.randint(1, 4))))


def inline(rng, depth=0):
    parts = []
    for _ in range(rng.randint(1, 3)):
        roll = rng.random()
        if roll < 0.55 or depth > 2:
            parts.append(text(rng))
        elif roll < 0.6:
            parts.append("<br>")
        elif roll < 0.7:
            parts.append(f'<a href="/{text(rng)}">{text(rng)}z{text(rng)}</a>')
        else:
            tag = rng.choice(list(MARKS))
            parts.append(f"<{tag}>{inline(rng, depth + 1)}</{tag}>")
    return "".join(parts)


def blocks(rng, depth=0):
    return "".join(block(rng, depth) for _ in range(rng.randint(1, 3)))


def block(rng, depth):
    kind = rng.choice(["p", "h2", "pre", "ul", "ol", "dl", "blockquote", "table"][: 8 - depth * 2])
    if kind == "pre":
        lines = [rng.choice(["", "  ", "\t"]) + text(rng) for _ in range(3)]
        return "<pre>x" + "\n".join(lines) + "x</pre>"
    if kind in ("ul", "ol"):
        items = "".join(f"<li>{blocks(rng, depth + 1)}</li>" for _ in range(rng.randint(1, 2)))
        return f'<{kind} start="{rng.choice([1, 9])}">{items}</{kind}>'
    if kind == "dl":
        return f"<dl><dt><i>t</i></dt><dd>{blocks(rng, 0 if rng.random() < 0.3 else 2)}</dd></dl>"
    if kind == "blockquote":
        return f"<blockquote>{blocks(rng, 0 if rng.random() < 0.3 else 1)}</blockquote>"
    if kind == "table":
        cells = f"<td>x{inline(rng)}<td>{blocks(rng, 1)}x"
        return f"<table><tr><th>x{inline(rng)}<th>y<tr>{cells}</table>"
    return f"<{kind}>{inline(rng)}</{kind}>"


def letters(node):
    return "".join(node.text().split())


def styled(body, tags):
    """Each visible character, with the tags around it."""
    found = []
    for node in body.traverse(include_text=True):
        if node.is_text_node:
            around, parent = set(), node.parent
            while parent is not None:
                around.add(tags.get(parent.tag))
                parent = parent.parent
            around -= {None, "sup"} if "a" in around else {None}
            found += [(char, around) for char in "".join(node.text().split())]
    return found


def test_every_character_keeps_its_style(convert, render):
    rng = random.Random(1)
    rendered = {tag: tag for tag in [*MARKS.values(), "a"]} | {"del": "s"}
    for _ in range(ROUNDS):
        html = f"<p>{inline(rng)}</p>"
        markdown = convert(html)
        back = render(markdown)
        wanted = styled(LexborHTMLParser(html).body, MARKS | {"a": "a"})
        assert styled(back, rendered) == wanted, (html, markdown)
        assert {node.tag for node in back.iter()} <= {"p"}, (html, markdown)


def test_text_code_and_cells_survive_any_nesting(convert, render):
    rng = random.Random(2)
    for _ in range(ROUNDS // 4):
        html = blocks(rng)
        markdown = convert(html)
        page, back = LexborHTMLParser(html).body, render(markdown)
        assert letters(back) == letters(page), (html, markdown)
        code = [pre.text().removesuffix("\n") for pre in back.css("pre")]
        assert code == [pre.text() for pre in page.css("pre")], (html, markdown)
        cells = list(map(letters, back.css("td, th")))
        assert cells == list(map(letters, page.css("td, th"))), (html, markdown)


SOUP = (
    "p div span a b code pre ul ol li dl dt dd table tr td th caption thead h1 h2 br hr img main"
    " nav form button select option blockquote math x-y details summary noscript sup"
).split()


def test_tag_soup_loses_no_word(read, convert, render):
    rng = random.Random(3)
    for _ in range(ROUNDS // 2):
        parts, words = [], set()
        for number in range(rng.randint(1, 30)):
            tag = rng.choice(SOUP)
            extra = rng.choice(["", ' href="/a" src="/b"', ' colspan="2" rowspan="3"', " start=0"])
            parts.append(f"</{tag}>" if rng.random() < 0.2 else f"<{tag}{extra}>")
            if rng.random() < 0.5 and "button" not in "".join(parts).partition("<pre")[2]:
                parts.append(f" w{number}w ")
                words.add(f"w{number}w")
        html = "".join(parts)
        text = render(convert(html)).text()
        assert all(word in text for word in words), html
        page = read(html)
        assert page.markdown or not words, html
        assert all(word in " ".join(block.text for block in page.blocks) for word in words), html
        read(html, keep=(rng.choice(SOUP),), drop=(rng.choice(SOUP),))
