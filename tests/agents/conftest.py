import json
from dataclasses import dataclass
from itertools import count

import pytest

from researchbot.agents.memory.episodes import Episodes
from researchbot.agents.memory.models import Decision, Episode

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
