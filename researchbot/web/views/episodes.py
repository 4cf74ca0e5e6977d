"""What the dashboard shows of the agents, beyond the public API."""

from datetime import datetime
from typing import Annotated, Self

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from researchbot.agents.memory.lessons import ANY_SITE, open_memory
from researchbot.agents.memory.models import STRATEGIES, Episode, Stint
from researchbot.exporters import csv_text
from researchbot.extraction.models import METHODS, SCORING_MODELS
from researchbot.web.context import EpisodeStore, Limit, Offset, Paged, Shared

router = APIRouter()


class EpisodeRow(BaseModel):
    id: str
    title: str
    status: str
    error: str | None
    created_at: datetime
    fields: list[str]
    strategy: str
    pages: int
    records: int

    @classmethod
    def of(cls, episode: Episode) -> Self:
        return cls(
            **episode.model_dump(
                include={"id", "title", "status", "error", "created_at", "fields"}
            ),
            strategy=(episode.plan or episode).strategy,
            pages=episode.progress.pages,
            records=episode.progress.records,
        )


class Performance(BaseModel):
    strategy: str
    episodes: int
    successes: int
    reward: float


@router.get("/episodes")
def list_episodes(
    episodes: EpisodeStore, offset: Offset = 0, limit: Limit = 50
) -> Paged[EpisodeRow]:
    rows = [EpisodeRow.of(episode) for episode in episodes.latest(limit, offset)]
    return Paged(items=rows, total=episodes.count())


@router.get("/episodes/{episode_id}/timeline")
def read_timeline(
    episode_id: str,
    episodes: EpisodeStore,
    after: Annotated[int, Query(ge=0, lt=2**62)] = 0,
    limit: Limit = 1_000,
) -> list[Stint]:
    episodes.get(episode_id)
    return episodes.timeline(episode_id, after=after, limit=limit)


@router.get("/episodes/{episode_id}/records.csv", response_class=Response)
def download_records(episode_id: str, episodes: EpisodeStore) -> Response:
    name = episodes.get(episode_id).id
    # Without the byte order mark, Excel reads the file in the system's code page.
    return Response(
        csv_text(episodes.records(episode_id)).encode("utf-8-sig", "replace"),
        media_type="text/csv",
        headers={"Content-Disposition": f'attachment; filename="{name}.csv"'},
    )


@router.get("/strategies")
def list_strategies(context: Shared, episodes: EpisodeStore) -> list[Performance]:
    """Each strategy over every site and kind of task."""
    table = open_memory(episodes.database, context.settings).strategies()
    performances = []
    for strategy in STRATEGIES:
        rows = [row for row in table if row.site == ANY_SITE and row.strategy == strategy]
        count = sum(row.episodes for row in rows)
        performances.append(
            Performance(
                strategy=strategy,
                episodes=count,
                successes=sum(row.successes for row in rows),
                reward=sum(row.reward * row.episodes for row in rows) / max(count, 1),
            )
        )
    return performances


@router.get("/choices")
async def list_choices() -> dict[str, tuple[str, ...]]:
    """What the forms offer."""
    return {"strategy": STRATEGIES, "tool": METHODS, "scoring": SCORING_MODELS}
