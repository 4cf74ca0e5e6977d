from types import SimpleNamespace

import pytest_twisted

from researchbot.times import now
from tests.support.site import page

SCRIPT = "<script>document.title = 'ran'; document.write('It ran.')</script>"


@pytest_twisted.async_fixture()
async def terms(site, crawl):
    """A site whose terms lost a sentence between two crawls."""
    first = page("Terms", text="Bookings are final. Cancellation is free.") + SCRIPT
    site.pages = {"/": page("Home", "/terms"), "/terms": first}
    await crawl(site.url("/"), sitemap=False)
    between = now().isoformat()
    site.pages["/terms"] = page("Terms", text="Bookings are final.")
    await crawl(site.url("/"))
    return SimpleNamespace(url=site.url("/terms"), first=first, between=between)
