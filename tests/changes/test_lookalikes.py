"""Facts that look like noise, and noise that looks like a fact."""

import pytest

from researchbot.changes import Rules, compare
from researchbot.reading import ReadOptions, read_page
from tests.changes.test_comparison import PROSE, judge, page, read
from tests.reading.test_pdf import pdf

PLANS = "<table><tr><th>Plan<th>Basic<th>Pro<tr><td>Power{}</table>"


@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        ("Breakfast is served at {}.", "7:30", "8:00"),
        ("The notice was served on {}.", "3 March 2031", "4 March 2031"),
        ("Tickets are checked at {} at the gate.", "7:30", "8:00"),
        ("As of {} the ban applies.", "1 March 2031 00:00", "1 April 2031 00:00"),
        ("Next update: {}", "3 March 2031 10:00", "4 March 2031 10:00"),
        ("Reports are generated at {} every day.", "06:00", "07:00"),
        ("Lap {}", "1:02:03", "1:02:07"),
        ("Kick-off {}", "15:00:00", "17:30:00"),
        ("Logs made more than {} ago are deleted.", "24 hours", "48 hours"),
        ("For accounts added {} ago or earlier.", "30 days", "60 days"),
        ("Cable: {} m left", 30, 40),
        ("Session: {}", "2030-31", "2031-32"),
        ("Cost per session: {}", "120.00", "150.00"),
        ("Price per token: {}", "0.00002", "0.00003"),
        ("Build ID: {}", "22631.3155", "22631.3296"),
        ("{} shares", "1,000", "2,000"),
        ("{} page views / month", "10,000", "50,000"),
        ("Rule: {}", "dogs allowed", "<s>dogs allowed</s>"),
        (PLANS, "<td>yes<td>", "<td><td>yes"),
        ("<button>Book for ${}</button>", 10, 12),
        ("<button><h3>Can I stay {} nights?</h3></button>", 3, 4),
        ("<h2>Related</h2><p><a href=/a>Tides</a><p>" + "Moor with care. " * 15 + "Fee {}", 1, 2),
        ("<button>{}</button>", "Add to basket", "Sold out"),
        ('<div class="plan most-popular"><h3>Pro</h3><p>${} a month</p></div>', 10, 12),
        ('<section id="recommendations"><h2>Advice</h2><p>Use {} ropes.</p></section>', 2, 3),
        ('<section id="advertisements"><h2>Advertisements</h2><p>{} a year.</p></section>', 2, 3),
        ('See the <a href="/get?report={}-03-annual-report-final.pdf">report</a>.', 2031, 2032),
        ('See the <a href="/bills?session={}">bills</a>.', 2031, 2032),
        ('Now <a href="/call?phone={}">call</a>.', 1734567890, 1734567891),
        ('<p>Get <a href="/v{}.zip"><img src="/get.png" alt="it"></a></p>', 1, 2),
        ('Use <a href="/{0[0]}">this</a>, not <a href="/{0[1]}">that</a>.', "ab", "ba"),
    ],
)
def test_a_fact_that_looks_like_noise_is_reported(template, before, after):
    assert judge(template, before, after).verdict == "changed"


@pytest.mark.parametrize(
    ("template", "before", "after"),
    [
        ("This page was served at {}.", "7:31", "8:02"),
        ("Retrieved {}", "3 March 2031", "4 March 2031"),
        ("Prices as of {}.", "9:41", "10:02"),
        ("Time: {}", "10:00:00", "11:00:00"),
        ("Sale ends in {}", "02:10:05", "01:09:03"),
        ("Snapshot taken {}", "2031-03-01 10:00:00", "2031-03-01 11:00:00"),
        ("Map: https://port.example/map?Signature={}", "ab12", "cd34"),
        ("Users online: {}", 31, 44),
        ("Session: {}", "a81f0c77", "99be01d2"),
        ("12 likes · {} shares", 3, 4),
        ('<div class="clock">{}</div>', "9:41", "10:02"),
        ('<div class="ad">Buy {} now</div>', "socks", "hats"),
        ('<div class="trending">Now: {}</div>', "tides", "fuel"),
        ('<ul class="trending"><li><a href="/{0}">On {0}</a></ul>', "tides", "fuel"),
    ],
)
def test_noise_that_looks_like_a_fact_is_not(template, before, after):
    assert judge(template, before, after).verdict == "noise"


def test_an_ignore_pattern_covers_struck_words():
    assert not judge("Offer: {}", "tea", "<s>tea</s>", ignore=["^Offer.*"]).changed


def test_a_price_just_outside_the_main_element_counts_unless_it_is_furniture():
    for template, changed in [("<p>Fee: ${}</p>", True), ("<aside>Hats ${}</aside>", False)]:
        assert compare(*(page("", template.format(fee)) for fee in (10, 12))).changed is changed


def test_a_short_line_beside_the_text_counts_if_the_page_has_no_main_element():
    html = "<div>{} berths free</div><div><h1>Fees</h1>" + PROSE * 4 + "</div>"
    assert compare(read(html.format(3)), read(html.format(4))).changed


@pytest.mark.parametrize(("key", "changed"), [("took_ms", False), ("session", True)])
def test_a_json_member_ticks_only_if_its_name_says_so(key, changed):
    old, new = (read(f'{{"{key}": {value}}}', "application/json") for value in (118, 119))
    assert compare(old, new).changed is changed


def test_a_link_in_a_pdf_that_leads_elsewhere_is_a_change():
    body = pdf(["Apply online"])
    old, new = (
        read_page(one, {}, "https://farm.example/form.pdf", ReadOptions(), blocks=True)
        for one in (body, body.replace(b"example/a", b"example/b"))
    )
    [passage] = compare(old, new).passages
    assert passage.links_added == ("https://farm.example/b",)
    assert not compare(old, new, Rules(ignore=["farm.example"])).changed
