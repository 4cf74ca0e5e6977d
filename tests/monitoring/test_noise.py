"""Noise and outages as the monitor and a crawl meet them, and `researchbot ignore`."""

import json
from itertools import count

import pytest
from click.testing import CliRunner

from researchbot.archive.registry import Registry
from researchbot.cli import main
from researchbot.monitoring.ignoring import dismissed_noise, known_noise
from researchbot.notify.outbox import Outbox
from researchbot.sources.collection import Source, Sources
from tests.support.site import Reply, page, plain

GNOMES = "<h1>Shop</h1><p>Our gnomes are polishing the shelves. Pop round again after tea</p>"
GOODS = ("oars", "sails", "ropes", "buoys")


def ignore(watched, *arguments):
    given = ["ignore", watched.url, *arguments, "--data", str(watched.archive.root)]
    return CliRunner().invoke(main, given)


def shop(site, notice="Call the quay", last=""):
    for name in GOODS:
        text = f"All about {name}, which chandlers have stocked for sailors since the old days."
        more = last if name == "ropes" else ""
        site.pages[f"/{name}"] = f"<div>{notice}</div><h1>{name}</h1><p>{text}</p><p>{more}</p>"
    site.pages["/"] = page("Chandlery", *(f"/{name}" for name in GOODS), text="We sell gear here.")


def versions(archive, site):
    source = Sources(archive).find(site.url("/"))
    return sum(len(entry.versions) for entry in Registry(archive, source.source_hash))


async def test_what_differs_between_two_fetches_is_learned_and_then_costs_no_second_one(watched):
    numbers = count(4096, 977)
    watched.site.etags = False
    watched.serve(lambda _: page("Fees", text=f"Fee 10. Solmu {next(numbers):x}a7f"))
    await watched.acquire()
    assert (await watched.check(), watched.methods) == ("noise", ["GET", "GET"])
    assert (await watched.check(), watched.methods) == ("noise", ["GET"])
    assert [one.reason for one in known_noise(watched.archive, watched.source)] == [
        "differs between two fetches"
    ]
    watched.serve(lambda _: page("Fees", text=f"Fee 12. Solmu {next(numbers):x}a7f"))
    assert await watched.check() == "changed"


async def test_a_change_that_only_one_of_two_fetches_had_is_looked_for_again(watched):
    await watched.acquire("Open")
    texts = iter(["Shut", "Shut", "Open"])
    watched.serve(lambda _: page("Fees", text=next(texts, "Shut")))
    assert [await watched.check(), await watched.check()] == ["noise", "changed"]


async def test_a_failed_second_fetch_hides_no_change(watched):
    watched.site.etags = False
    await watched.acquire("Open")
    replies = iter([page("Fees", text="Shut")])
    watched.serve(lambda _: next(replies, Reply(status=500)))
    assert await watched.check() == "changed"


async def test_a_learned_counter_is_listed_and_once_undone_is_not_learned_again(watched):
    await watched.acquire("Katsottu 214")
    assert [await watched.check(f"Katsottu {n}") for n in (231, 260, 299)][2] == "noise"
    listed = ignore(watched, "--list").output
    assert "moves on check after check: Katsottu [-260-]{+299+}" in listed
    assert ignore(watched, "--undo", listed.splitlines()[1].split()[0]).exit_code == 0
    verdicts = [await watched.check(f"Katsottu {n}") for n in (299, 340, 377)]
    assert verdicts == ["changed"] * 3


async def test_an_example_is_ignored_until_it_is_taken_back(watched):
    await watched.acquire("Wind 5 knots. Fee 10")
    assert "Wind {} knots" in ignore(watched, "Wind 5 knots").output
    assert await watched.check("Wind 9 knots. Fee 10") == "noise"
    listed = json.loads(ignore(watched, "--list", "--json").output)
    assert listed["known"][0]["example"] == "Wind 5 knots"
    assert listed["dismissed"][0]["noise"][0]["reason"] == "like an ignored example"
    assert ignore(watched, "--undo").exit_code == 0
    assert await watched.check() == "changed"
    for arguments, said in [(["Waves"], "no stored page"), (["--undo"], "nothing"), ([], "one of")]:
        result = ignore(watched, *arguments)
        assert (result.exit_code, said in result.output) == (2, True)


async def test_an_error_page_in_any_wording_gets_a_second_look(watched):
    await watched.acquire("Boats may moor at the north quay on working days. " * 50)
    watched.serve("<title>Hups</title><p>Jokin meni pieleen.</p>")
    assert [await watched.check(), await watched.check()] == ["failed", "changed"]


async def test_one_selector_of_two_that_stops_matching_is_an_access_problem(watched):
    watched.serve(plain('{"fee": 10, "wind": 5, "at": 1}', "application/json"))
    await watched.acquire(keep=["$.fee", "$.wind"])
    watched.serve(plain('{"fee": 10, "wind": 5, "at": 2}', "application/json"))
    assert await watched.check() == "unchanged"
    watched.serve(plain('{"price": 10, "wind": 5}', "application/json"))
    assert [await watched.check(), await watched.check()] == ["failed"] * 2
    assert "nothing matches $.fee" in watched.issues[0].body


@pytest.mark.parametrize("by_hand", [True, False])
async def test_one_page_at_every_url_is_an_outage(archive, make_site, crawl, cycle, by_hand):
    site = make_site(etags=True)
    shop(site)
    await crawl(site.url("/"), sitemap=False)
    site.pages.update(dict.fromkeys(site.pages, GNOMES))
    for _ in range(2):
        await (crawl(site.url("/")) if by_hand else cycle(force=True))
    assert versions(archive, site) == 5
    shop(site)
    await cycle(force=True)
    assert (versions(archive, site), Outbox(archive).scan()[0]) == (5, [])


async def test_inner_pages_learn_their_noise_and_share_their_frame(archive, make_site, crawl):
    site = make_site(etags=True)
    shop(site, last="Laskuri 214")
    await crawl(site.url("/"), sitemap=False)
    stored = []
    for number in (231, 260, 299):
        shop(site, last=f"Laskuri {number}")
        await crawl(site.url("/"))
        stored.append(versions(archive, site))
    shop(site, notice="Ring the office", last="Laskuri 320")
    await crawl(site.url("/"))
    assert [*stored, versions(archive, site)] == [6, 7, 7, 7]
    dismissed = dismissed_noise(archive, Sources(archive).find(site.url("/")))
    assert [page.noise[0].reason for page in dismissed] == ["the same on many pages"] * 4


async def test_sources_on_one_site_are_held_against_each_other(archive, make_site, cycle):
    site = make_site(etags=True)
    shop(site)
    for name in GOODS:
        Sources(archive).add(Source(url=site.url(f"/{name}")))
    await cycle()

    async def verdicts():
        return sorted(one.verdict for one in (await cycle(force=True)).results)

    site.pages.update(dict.fromkeys(site.pages, GNOMES))
    assert await verdicts() == ["failed"] * 4
    shop(site, notice="Ring the office", last="Hemp is back.")
    assert await verdicts() == ["changed", "noise", "noise", "noise"]
