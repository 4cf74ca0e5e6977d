"""Pauses, answered through the store or at a terminal."""

import json
import os
import pty
import signal
import time

import pytest

from researchbot.agents.memory.models import Choices
from researchbot.agents.people import give_answer
from researchbot.errors import UsageError
from researchbot.extraction import make_task
from tests.support.shop import KETTLES, cards, prices_of, product, products

EXTRA = '<i class="lot">L-{}</i>'
ASK_ALWAYS = {"intervention": "review", "REVIEW_CONFIDENCE": 1}


def lots(site):
    site.pages = {f"/{n}": product(f"Kettle {n}", "9.00", EXTRA.format(n)) for n in range(3)}
    return [site.url(path) for path in site.pages]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


@pytest.mark.parametrize("answer", ["selector i.lot", "value L-0"])
async def test_an_override_corrects_the_record_and_teaches(site, extract, person, answer):
    urls, met = lots(site), person(answer)
    task = {"fields": "price,batch", "INTERVENTION_TIMEOUT": 10}
    run = await extract(urls[:2], intervention="review", **task)
    assert [row["batch"] for row in run.rows] == ["L-0", "L-1"]
    assert [(p.field, p.values) for p in met] == [("batch", {"price": "9.00", "batch": None})]
    assert not run.steps("NO_ANSWER") and run.episode.outcome.reward.corrections < 0
    assert (await extract(urls[2], **task)).rows[0]["batch"] == "L-2"


async def test_a_selector_that_finds_nothing_is_asked_about_again(site, extract, person):
    met = person("selector .nowhere", "approve")
    run = await extract(
        lots(site), fields="price,batch", intervention="review", INTERVENTION_TIMEOUT=10
    )
    assert ".nowhere finds no batch" in met[1].decision.rationale
    assert [row["batch"] for row in run.rows] == [None] * 3 and not run.steps("NO_ANSWER")


async def test_a_selector_applies_to_each_card(site, extract, person):
    site.pages["/"] = cards(KETTLES).replace("</h2>", "</h2>" + EXTRA.format(1))
    person("batch: selector .lot")
    run = await extract(
        site.url(),
        fields="name,price,batch",
        records="many",
        intervention="review",
        INTERVENTION_TIMEOUT=10,
    )
    assert [row["batch"] for row in run.rows] == ["L-1"] * 3


@pytest.mark.parametrize(
    ("answers", "price"),
    [
        (["tool json-ld", "approve"], "47.00"),
        (["tool microdata", "tool pattern", "approve"], "49.00"),
        (["verify", "scoring vote", "reject"], None),
    ],
)
async def test_tools_and_scoring_can_be_overridden(site, extract, person, answers, price):
    data = '{"@type": "Product", "offers": {"price": "47.00"}}'
    site.pages["/"] = product(
        "Kettle", "49.00", f'<script type="application/ld+json">{data}</script>'
    )
    person(*answers)
    run = await extract(site.url(), fields="price", INTERVENTION_TIMEOUT=10, **ASK_ALWAYS)
    assert [row["price"] for row in run.rows] == ([price] if price else [])
    assert not run.steps("NO_ANSWER")


async def test_strict_asks_before_each_fetch_and_record(site, extract, person):
    met = person("approve", "approve", "reject", "y", "n")
    run = await extract(lots(site), intervention="strict", INTERVENTION_TIMEOUT=10)
    assert [pause.kind for pause in met] == ["fetch", "verify", "fetch", "fetch", "verify"]
    assert site.paths == ["/0", "/2"]
    assert prices_of(run.rows) == {"Kettle 0": "9.00"}


async def test_an_unanswered_pause_is_a_rejection_and_keeps_the_records(site, extract, person):
    person("approve", "approve")
    run = await extract(lots(site), intervention="strict", INTERVENTION_TIMEOUT=1.5)
    assert (site.paths, len(run.rows), run.episode.status) == (["/0"], 1, "completed")
    assert "went unanswered" in run.summary


async def test_cancelling_keeps_the_records(site, extract, person):
    person("approve", "approve", "cancel")
    run = await extract(lots(site), intervention="strict", INTERVENTION_TIMEOUT=10)
    assert (len(run.rows), run.episode.status, run.spider.exit_code) == (1, "cancelled", 1)


@pytest.mark.parametrize(
    ("answers", "task"),
    [(["approve", "cancel"], {"intervention": "strict"}), (["cancel"], ASK_ALWAYS)],
)
async def test_cancelling_leaves_memory_as_it_was(site, extract, person, cli, answers, task):
    *known, new = lots(site)
    await extract(known)
    before = cli("memory", "export").output
    assert json.loads(before)["sites"][0]["rules"]
    person(*answers)
    run = await extract(new, INTERVENTION_TIMEOUT=10, **task)
    assert cli("memory", "export").output == before
    assert len(run.steps("CANCEL")) == 1 and not run.steps("NO_ANSWER") and not run.rows


async def test_ctrl_c_at_a_pause_is_a_cancel(site, extract, episodes, cli):
    *known, new = lots(site)
    await extract(known)
    before = cli("memory", "export").output
    task = make_task({"urls": new, "fields": "name,price"})
    name = episodes.create(task, Choices(intervention="strict")).id
    process = episodes.launch(name, {"DOWNLOAD_DELAY": 0})
    try:
        wait_for(lambda: episodes.pending(name))
        give_answer(episodes, name, "approve")
        wait_for(lambda: episodes.pending(name))
        process.send_signal(signal.SIGINT)
        process.wait(60)
    finally:
        process.kill()
    assert episodes.get(name).status == "cancelled"
    assert "Action: CANCEL" in cli("trace", name).output
    assert cli("memory", "export").output == before


def test_a_launched_episode_is_steered_from_here_and_its_death_is_seen(site, episodes, cli):
    site.pages = products()
    task = make_task({"urls": [site.url(path) for path in site.pages], "fields": "name,price"})
    name = episodes.create(task, Choices(intervention="strict")).id
    process = episodes.launch(name, {"DOWNLOAD_DELAY": 0})
    try:
        wait_for(lambda: episodes.pending(name))
        with pytest.raises(UsageError, match="only be approved or rejected"):
            give_answer(episodes, name, "value 3")
        assert "Waiting until" in cli("trace", name).output
        assert cli("trace", name, "--answer", "approve").exit_code == 0
        assert wait_for(lambda: episodes.pending(name)).values["price"] == "49.00"
        for wrong in ("price: value cheap", "selector a[", "colour: value red", "tool axe", "hm"):
            assert cli("trace", name, "--answer", wrong).exit_code == 2
        give_answer(episodes, name, "approve")
        wait_for(lambda: episodes.pending(name))
    finally:
        process.kill()
        process.wait()
    episode = episodes.get(name)
    assert episode.status == "failed" and "died" in episode.error
    assert len(episodes.records(name)) == 1 and episodes.pending(name) is None


def test_a_terminal_prompt(site, spawn):
    ours, theirs = pty.openpty()
    os.write(ours, b"what\nselector .lot\n")
    arguments = "-f", "price,batch", "--intervention=review", "--delay=0"
    out, err = spawn("researchbot", "extract", lots(site)[0], *arguments, stdin=theirs).communicate(
        timeout=60
    )
    os.close(ours)
    os.close(theirs)
    assert json.loads(out)["batch"] == "L-0"
    assert "EXTRACT_FIELD(batch)" in err and "answer with approve" in err
