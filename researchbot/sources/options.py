"""The options of a crawl that are remembered from run to run."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

from researchbot.sources.scope import ScopeKind


def _lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _split(value: Any) -> Any:
    if isinstance(value, str):
        return [glob.strip() for glob in value.split(",") if glob.strip()]
    return value


AnyCase = BeforeValidator(_lower)
ScopeName = Annotated[ScopeKind, AnyCase]
Globs = Annotated[list[str], BeforeValidator(_split)]
PageLimit = Annotated[int, Field(ge=1)]
DepthLimit = Annotated[int, Field(ge=0, le=100_000)]


class CrawlOptions(BaseModel):
    scope: ScopeName = "path"
    max_pages: PageLimit = 10_000
    max_depth: DepthLimit = 10
    include: Globs = []
    exclude: Globs = []
    sitemap: bool = True
    render: bool = False


class CrawlChoices(BaseModel):
    """The same options as a source or a command gives them: None where it doesn't say."""

    scope: ScopeName | None = None
    max_pages: PageLimit | None = None
    max_depth: DepthLimit | None = None
    include: Globs | None = None
    exclude: Globs | None = None
    sitemap: bool | None = None
    render: bool | None = None

    def chosen(self) -> dict[str, Any]:
        return self.model_dump(include=set(CrawlOptions.model_fields), exclude_none=True)
