"""Full-text search of the archive, as it is, as it was, or in every version.

    hits = search(archive, 'vacuum "free space"', limit=20)      # best first

Each search first takes in the pages that have changed, so the first one after a large crawl is
slow; `update_index` does that ahead of time.
"""

from researchbot.archive.search.finding import Hit, search
from researchbot.archive.search.texts import update_index

__all__ = ["Hit", "search", "update_index"]
