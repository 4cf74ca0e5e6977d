"""What alerts say, and which changes make one."""

import pytest

from researchbot.changes import Passage
from researchbot.notify.events import FieldChange, Occurrence, PageChange, RowChange
from researchbot.notify.listing import reported_changes
from researchbot.notify.matching import apply_conditions
from researchbot.notify.messages import compose
from researchbot.notify.outbox import Outbox
from researchbot.notify.reporting import report_rows
from researchbot.sources.conditions import as_mapping, parse_conditions
from researchbot.sources.model import Source


def change(before, after, name="Fees", **more):
    source = Source(url=f"https://a.example/{name}", name=name)
    passage = Passage(kind="edited", before=before, after=after, **more)
    page = PageChange(url=source.url, change="changed", state="s", passages=[passage])
    return Occurrence.about(source, "changed", "page-1", pages=[page])


@pytest.mark.parametrize(
    ("condition", "before", "after", "met"),
    [
        ("added: in stock", "Out of stock", "In stock", True),
        ("added: in stock", "Fee 10. In stock", "Fee 12. In stock", False),
        ("added: tickets available", "Tickets not available", "Tickets available", True),
        (r"added: £\d+", "Only £10", "Only £12", True),
        ("added: sold out", "Sold out", "In stock", False),
        ("removed: sold out", "Sold out", "In stock", True),
        ("removed: x*", "Fee 10", "Fee 12", False),
        (r"added: \.pdf$", "Forms", "Forms", True),
    ],
)
def test_text_conditions_look_at_the_words_that_changed(condition, before, after, met):
    event = change(before, after, links_added=("https://a.example/new.pdf",))
    apply_conditions(event, parse_conditions(as_mapping(condition)))
    assert event.muted is not met


def test_a_change_deep_in_a_long_passage_is_shown_with_a_little_context():
    words = "The harbour master decides. " * 200
    event = change(f"{words}Fee 10. {words}", f"{words}Fee 12. {words}").abridged()
    was, is_now = compose([event], 4000).body.splitlines()[1:3]
    assert "decides. Fee 10. The" in was and "Fee 12" in is_now and len(is_now) < 160


@pytest.mark.parametrize("room", [200, 1600, 8000])
def test_a_digest_fits_its_channel_and_counts_what_it_leaves_out(room):
    body = compose([change("Fee 10", "Fee 12", f"p{n}") for n in range(100)], room).body
    named = body.count(" changed\n")
    assert len(body) <= room and "Now: Fee 12" in body
    assert named == 100 or f"and {100 - named} more" in body


def test_rows_are_reported_with_their_values_and_recorded_in_one_step(archive):
    archive.create()
    outbox, state = Outbox(archive), archive.checks / "rows.json"
    source = Source(url="https://a.example/", name="Kettles")
    cells = [FieldChange(field="price", old="£41", new="£39")]
    report_rows(
        outbox, source, [RowChange(key="Tin", change="changed", fields=cells)], {state: "1"}
    )
    [listed], [issue] = reported_changes(archive)[0], outbox.scan()[0]
    assert (listed.title, listed.summary) == (
        "Kettles: 1 row changed",
        "Changed: Tin\nprice: £41 → £39",
    )
    assert ("- price: £41\n+ price: £39" in issue.body, state.read_text()) == (True, "1")
