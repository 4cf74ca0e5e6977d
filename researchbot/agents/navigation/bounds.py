"""How far from a start URL an episode may go."""

from urllib.parse import urlsplit

from researchbot.extraction import Task
from researchbot.sources.scope import Scope
from researchbot.urls import resolve


class Bounds:
    """Links are explored within `area`. A list's records and pages may be anywhere in `reach`."""

    def __init__(self, task: Task, start: str) -> None:
        is_file = "." in urlsplit(start).path.rpartition("/")[2]
        folder = resolve(start, ".") if is_file else start
        self.area = Scope(folder, task.scope or "path")
        self.reach = Scope(folder, task.scope or "host")

    def adopt(self, url: str) -> None:
        """Take in the place that the start URL redirects to."""
        self.area.adopt(url)
        self.reach.adopt(url)

    def reaches(self, url: str) -> bool:
        try:
            return url in self.reach and "@" not in urlsplit(url).netloc
        except ValueError:
            return False
