"""What a page's behaviour shows: between two fetches, and over successive checks."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from researchbot.changes import Rules
from researchbot.changes.comparison import Contrast
from researchbot.changes.entries import entries_of
from researchbot.changes.examples import lessons_by_example
from researchbot.changes.experience import Experience
from researchbot.changes.sifting import sift
from tests.changes.test_comparison import judge, page

START = datetime(2031, 3, 3, tzinfo=UTC)
CELL = "<table><tr><th>Quay<th>Boats<tr><td>North<td>{}</table>"


def reports(template, values, step=timedelta(seconds=5), **given):
    """A mark for each check after the first. A pair is what two fetches of one check bring."""
    template = template if template.startswith("<") else f"<p>{template}</p>"
    experience, marks = Experience(), ""
    baseline, since, previous = page(template.format(values[0])), START, None
    for number, value in enumerate(values[1:], 1):
        first, second = value if isinstance(value, tuple) else (value, value)
        first, second = page(template.format(first)), page(template.format(second))
        rules, moment = Rules(lessons=experience.lessons, **given), START + number * step
        contrast = Contrast(baseline, first, rules, (since, moment))
        is_previous = previous is not None and previous.markdown == first.markdown
        sift(contrast, Contrast(first, second, rules, (moment, moment)), experience, is_previous)
        marks += "!" if contrast.changed else "."
        if contrast.changed:
            previous, baseline, since = baseline, first, moment
    return marks


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("Katsottu {} kertaa", [214, 231, 260, 261, 307]),
        ("{} kettles boiled so far", ["1,041", "1,042", "1,043", "1,044", "1,045"]),
        ("Nyt paikalla: {}", [14, 9, 22, 17, 11]),
        ("Ref {}", ["x8Kq2Z", "P0a7Lm", "9zzT4b", "c3Vb81", "Qq1w2E"]),
        ("Tilanne {}", [f"{day}.1.2020" for day in range(1, 6)]),
        ("Kello {}", ["14:32", "15:47", "09:03", "11:11", "23:08"]),
        ("<p>{0} Äänet</p><p>{0}1 Sydämet</p>", [214, 231, 260, 261, 307]),
        ('<p>Our <a href="/go/{}">partner</a></p>', [f"{n}f3a{n}c21" for n in range(5)]),
        ("Tip: {}", ["Tie up.", "Bail out.", "Row on.", "Tie up.", "Bail out."]),
        ("Run by {}.", ["Ann", "Bob", "Ann", "Bob", "Bob"]),
    ],
)
def test_unknown_noise_is_quiet_by_the_third_check(template, values):
    assert reports(template, values) == "!!.."


@pytest.mark.parametrize(
    ("template", "values", "given"),
    [
        ("Oil £{}", [71, 74, 79, 85, 92], {}),
        ("Öljy {} €", [710, 740, 710, 740, 710], {}),
        ("Fee {}", [10, 12, 15, 17, 22], {}),
        ("Interest {}%", [4, 5, 4, 5, 4], {}),
        ("Level {} cm", [110, 125, 131, 150, 166], {}),
        ("Index {}", [1.08, 1.09, 1.12, 1.13, 1.2], {}),
        ("Berths free: {}", [40, 31, 22, 12, 4], {}),
        ("Notice {}", [1, 2, 3, 4, 5], {}),
        ("Runs on {}", ["2.0.1", "2.0.2", "2.0.3", "2.0.4", "2.0.5"], {}),
        ("{}", ["In stock", "Sold out"] * 2 + ["In stock"], {}),
        ("<p><button {}>Book</button></p>", ["", "disabled"] * 2 + [""], {}),
        ("Next is {}.", ["Ann", "Bob", "Cy", "Di", "Ed"], {}),
        (CELL, [214, 231, 260, 261, 307], {}),
        (CELL, ["some", "none"] * 2 + ["some"], {}),
        ("Boats {}", [214, 231, 260, 261, 307], {"selected": True}),
        ("Run by {}.", ["Ann", "Bob"] * 2 + ["Ann"], {"selected": True}),
        ("Gold ${}", [10, (11, 12), (13, 14), (15, 16), (17, 18)], {}),
        (CELL, [10, (11, 12), (13, 14), (15, 16), (17, 18)], {}),
    ],
)
def test_history_never_silences_a_fact(template, values, given):
    assert reports(template, values, **given) == "!!!!"


@pytest.mark.parametrize(
    ("template", "values", "marks"),
    [
        ("Boats {}", [214, 231, 260, 299, 320, 0], "!!..!"),
        ("Boats {}", [214, 231, 260, 299, 320, 150], "!!..!"),
        ("Boats {}", [214, 231, 231, 260, 260, 299], "!.!.!"),
        ("Boats {}", [214, 231, 260, 299, "320, all late"], "!!.!"),
        ("Boats {}", [10, (12, 15), 15], ".!"),
        ("Boats {}", [10, (12, 10), 12], ".!"),
        ("Boats {}", [10, (11, 12), (13, 14), 15], "..."),
        ("Node {}", ["a1b2c3", ("d4e5f6", "0a9b8c"), "7d6e5f"], ".."),
        (
            "{}",
            ["Tie up.", ("Bail out.", "Row on."), ("Look up.", "Sit down."), "We close."],
            "..!",
        ),
        ("{}", ["Fee due. Tie up.", ("Fee waived. Bail out.", "Fee waived. Row on.")], "!"),
        ("Run by {}.", ["Ann", "Bob", "Ann"] + ["Bob"] * 12, "!!" + "." * 10 + "!."),
    ],
)
def test_what_stops_behaving_as_noise_is_reported(template, values, marks):
    assert reports(template, values) == marks


def test_a_flip_is_reported_once_it_has_stood_for_days_or_after_weeks_of_calm():
    names = ["Ann", "Bob", "Ann", "Bob", "Bob", "Bob"]
    assert reports("Run by {}.", names, timedelta(days=2)) == "!!..!"
    assert reports("Run by {}.", names[:4], timedelta(days=30)) == "!!!"


def test_a_paragraph_that_is_edited_again_after_a_calm_is_reported_until_it_is_seen_to_flip():
    terms = "These terms are an agreement between you and {}, who runs the harbour."
    names = ["Ann", "Bob"] + ["Ann"] * 5 + ["Bob", "Ann", "Bob"] + ["Ann"] * 5 + ["Bob"]
    assert reports(terms, names) == "!!....!!......."
    assert reports("Run by {}.", names) == "!!............."


def test_an_order_that_is_new_in_every_fetch_is_noise():
    orders = ["Fig<li>Lime<li>Pear", ("Pear<li>Fig<li>Lime", "Lime<li>Pear<li>Fig")]
    assert reports("<ul><li>{}</ul>", [*orders, "Fig<li>Pear<li>Lime"]) == ".!"


def test_every_new_wording_is_reported_among_any_noise():
    rng = random.Random(2)
    for _ in range(8):
        values, expected, count, rule = [], "", 500, "a"
        for _ in range(12):
            count += rng.randrange(1, 50)
            is_edited = rng.random() < 0.3
            rule += "a" * is_edited
            noise = f"Laskuri {count}</p><p>{rng.choice(['Tie up.', 'Row on.'])}"
            values.append(f"Rule {rule}</p><p>{noise}")
            expected += "!" if is_edited else "?"
        marks = reports("{}", values)
        assert all(mark == "!" for mark, e in zip(marks, expected[1:], strict=True) if e == "!")


def taught(template, example, shown):
    pages = [page(f"<div>{template.format(value)}</div>") for value in shown]
    entries = entries_of(pages[-1], pages[-1], Rules(), None)
    last = Contrast(*pages, Rules(), (None, None)) if len(pages) > 1 else None
    return lessons_by_example(example, entries, last)


@pytest.mark.parametrize(
    ("template", "example", "shown", "noise", "news"),
    [
        ("Wind {}", "Wind 7 knots", ["5 knots. Fee 10"], "9 knots. Fee 10", "5 knots. Fee 12"),
        ("Wind {}", "5", ["5, boats 10"], "9, boats 10", "5, boats 12"),
        ("{}", "Tip of the day", ["Tip of the day: tie up"], "Tip of the day: row", "We close"),
        ("{}", "Tip: tie up", ["Open. Tip: tie up"], "Open. Tip: row on", "Shut. Tip: tie up"),
        ("Sky: {}", "rain, 14°C", ["sun, 21°C", "rain, 14°C"], "fog, 3°C", "fog</div><div>Shut"),
        ("<p class=q>{}", "Time and tide.", ["Time and tide."], "Any port.", "Any port.<p>Shut"),
        ("{}", "Oil £71", ["Oil £71 | Gas £20"], "Oil £75 | Gas £20", "Oil £71 | Gas £25"),
        ("<a href={}>Map</a>", "Map", ["/m/1", "/m/2"], "/m/3", "/shop"),
    ],
)
def test_an_example_silences_its_kind_and_no_more(template, example, shown, noise, news):
    lessons = taught(template, example, shown)
    verdicts = [
        judge(f"<div>{template}</div>", shown[-1], one, lessons=lessons) for one in (noise, news)
    ]
    assert [comparison.verdict for comparison in verdicts] == ["noise", "changed"]
    assert verdicts[0].noise[0].reason == "like an ignored example"


def test_an_example_that_is_not_on_the_page_teaches_nothing():
    assert taught("Wind {} knots", "Waves 2 m", [5]) == []
