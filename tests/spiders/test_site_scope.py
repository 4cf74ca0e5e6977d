from tests.support import stored
from tests.support.site import page


async def test_path_scope_takes_what_is_under_the_start(site, crawl, archive):
    site.pages = {
        "/docs/": page("Docs", "/docs/guide", "/docs/api", "/blog/post"),
        "/docs/guide": page("Guide"),
        "/docs/api": page("API"),
        "/blog/post": page("Post"),
    }
    spider = await crawl(site.url("/docs/"), scope="path")
    state = stored.state(archive)
    assert (state["visited_count"], state["out_of_scope_count"]) == (3, 1)
    assert "/blog/post" not in site.paths
    assert (spider.exit_code, state["status"]) == (0, "completed")
