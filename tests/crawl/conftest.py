from functools import partial

import pytest


@pytest.fixture(params=["sqlite", "redis"])
def crawl_on_both(request, crawl):
    """Crawl with each of the two ledgers."""
    if request.param == "sqlite":
        return crawl
    return partial(crawl, REDIS_URL=request.getfixturevalue("redis_server").url)
