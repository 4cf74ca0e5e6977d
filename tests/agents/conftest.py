import json
import threading
from dataclasses import dataclass
from itertools import count

import pytest

from researchbot.agents.memory.episodes import Episodes
from researchbot.agents.memory.models import Decision, Episode
from researchbot.agents.people import give_answer

_ARGUMENTS = ("strategy", "mode", "intervention", "memory", "render")


@dataclass
class Result:
    spider: object
    episode: Episode
    rows: list
    trace: list

    @property
    def summary(self):
        return "\n".join(self.spider.summary())

    def steps(self, action):
        return [step for step in self.trace if step.action == action]


@pytest.fixture
def episodes(archive):
    with Episodes(archive) as store:
        yield store


@pytest.fixture
def extract(run_spider, episodes, tmp_path):
    """Run a task given as keywords. Fields default to name and price."""
    numbers = count()

    async def run(urls=None, **given):
        outer = {k: given.pop(k) for k in list(given) if k.isupper() or k in _ARGUMENTS}
        path = tmp_path / f"task{next(numbers)}.json"
        path.write_text(json.dumps({"urls": urls, "fields": "name,price", "seed": 1} | given))
        spider = await run_spider("extract", task=path, **outer)
        name = spider.episode_id
        trace = [Decision(**event.data) for event in episodes.events(name, "decision", limit=-1)]
        return Result(spider, episodes.get(name), episodes.records(name), trace)

    return run


@pytest.fixture
def person(archive):
    """Answer pauses in turn with these texts or functions. Gives the pauses."""
    threads, stop = [], threading.Event()

    def start(*answers):
        met = []

        def watch():
            with Episodes(archive) as store:
                while len(met) < len(answers) and not stop.wait(0.01):
                    for episode in store.latest(statuses=["waiting"]):
                        pause = store.pending(episode.id)
                        if pause and pause.id not in [each.id for each in met]:
                            met.append(pause)
                            answer = answers[len(met) - 1]
                            text = answer(pause) if callable(answer) else answer
                            give_answer(store, episode.id, text, pause.id)

        threads.append(threading.Thread(target=watch))
        threads[-1].start()
        return met

    yield start
    stop.set()
    for thread in threads:
        thread.join()
