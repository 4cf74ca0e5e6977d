"""The dashboard's own routes. They are not public, and change with the front end."""

from fastapi import APIRouter

from researchbot.web.failures import PROBLEMS
from researchbot.web.views import changes, crawls, episodes, overview, pages, sources

router = APIRouter(prefix="/api/ui", responses=PROBLEMS)
for _module in (overview, sources, changes, crawls, pages, episodes):
    router.include_router(_module.router)
