"""Searching the archive and reading a page. A request names a URL and a version, never a file."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from researchbot.archive.checks import Versions
from researchbot.archive.history import page_history
from researchbot.archive.search import Hit, search
from researchbot.web.context import Shared
from researchbot.web.element_tree import Node, links_in, markdown_tree
from researchbot.web.views.versions import VersionName, version_of

MAX_RENDERED_CHARS = 300_000

router = APIRouter()


class Results(BaseModel):
    items: list[Hit]
    more: bool


class VersionRow(BaseModel):
    id: str
    first_seen: datetime
    last_seen: datetime


class StoredPage(BaseModel):
    url: str
    title: str
    source_hash: str
    source_name: str
    gone_at: datetime | None
    version: int
    versions: list[VersionRow]
    path: str
    content_hash: str
    content: Node
    cut_short: bool


@router.get("/search")
def search_pages(
    q: str,
    context: Shared,
    source: Annotated[str | None, Query(pattern="^[0-9a-f]{16}$")] = None,
    offset: Annotated[int, Query(ge=0, le=10_000)] = 0,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> Results:
    sources = [source] if source else None
    hits = search(context.archive, q, limit=limit + 1, offset=offset, sources=sources)
    return Results(items=hits[:limit], more=len(hits) > limit)


@router.get("/page", response_model_exclude_defaults=True)
def read_page(url: str, context: Shared, version: VersionName = None) -> StoredPage:
    history, store = page_history(context.archive, url), Versions(context.archive)
    period = version_of(history, version)
    path = period.reading.path
    metadata, markdown = store.metadata(path), store.markdown(path)
    content = markdown_tree(markdown[:MAX_RENDERED_CHARS], metadata.url)
    links = list(links_in(content))
    stored = context.catalogue.stored({key for key, _ in links})
    for key, link in links:
        link.stored = key in stored
    return StoredPage(
        url=history.url,
        title=metadata.title,
        source_hash=history.source.source_hash,
        source_name=history.source.name,
        gone_at=history.gone_at,
        version=history.number(period),
        versions=[
            VersionRow(id=p.id, first_seen=p.seen[0], last_seen=p.seen[-1]) for p in history.periods
        ],
        path=path,
        content_hash=metadata.content_hash,
        content=content,
        cut_short=len(markdown) > MAX_RENDERED_CHARS,
    )


@router.get("/page.md", response_class=Response)
def download_page(url: str, context: Shared, version: VersionName = None) -> Response:
    path = version_of(page_history(context.archive, url), version).reading.path
    return Response(
        Versions(context.archive).read(path, "content.md"),
        media_type="text/plain",
        headers={"Content-Disposition": 'attachment; filename="content.md"'},
    )
