"""A reader that finds more links than the last one raises no alarm by itself."""

import json
import shutil

from researchbot.monitoring.managing import add_source
from researchbot.notify.outbox import Outbox
from tests.support import stored
from tests.support.site import page

MENU = '<form action="/walk"><select name="id"><option>river</select></form>'


def age(archive):
    """Make the archive that of a reader that saw no drop-downs and dropped empty segments."""
    shutil.rmtree(archive.jobs)
    next(archive.checks.glob("*/pages.json")).unlink()
    for path in archive.crawls.glob("*/pages_*.json"):
        entries = []
        for entry in json.loads(path.read_text().replace("/d//fees", "/d/fees")):
            if "/walk" not in entry["url"]:
                entry["links"] = [link for link in entry["links"] if "/walk" not in link["url"]]
                entry["versions"][-1]["reader"] = "0-00000000"
                entries.append(entry)
        path.write_text(json.dumps(entries))
        state = path.with_name("state.yaml")
        state.write_text(state.read_text().replace("_count: 4", f"_count: {len(entries)}"))


async def test_pages_behind_overlooked_links_are_stored_quietly(site, archive, crawl, cycle):
    site.pages |= {
        "/": page("Home", "d//fees", text=MENU),
        "/d//fees": page("Fees"),
        "/d/fees": page("Fees"),
        "/walk?id=river": page("River", "/walk-map"),
        "/walk-map": page("Map"),
    }
    add_source(archive, {"url": site.url(), "sitemap": False, "crawlable": True})
    await cycle()
    age(archive)

    await crawl(site.url())
    await cycle(force=True)
    assert set(stored.pages(archive)) == {"/", "/d/fees", "/walk?id=river", "/walk-map"}
    assert Outbox(archive).scan()[0] == []

    site.pages |= {"/walk-map": page("Map", "/walk-new"), "/walk-new": page("New")}
    await crawl(site.url())
    await cycle(force=True)
    [issue] = Outbox(archive).scan()[0]
    assert f"added    {site.url('/walk-new')}" in issue.body
