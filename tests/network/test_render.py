import gzip

import pytest

from tests.support import stored
from tests.support.services import require_chromium
from tests.support.site import Reply, page, plain, redirect

SHELL = '<title>App</title><main id="app"></main><script src="/static/app.js"></script>'
APP = """fetch("/api/text").then(reply => reply.text()).then(text => setTimeout(() => {
  app.innerHTML = `<h1>Prices</h1><p>${text}</p><a href="/app/second">More prices</a>`;
}, 500));"""


@pytest.fixture(autouse=True)
def chromium():
    require_chromium()


async def test_a_rendered_crawl_keeps_scope_and_robots(make_site, crawl, archive):
    other = make_site({"*": plain("", "text/javascript")})
    leaks = f"""<img src="{other.url("/pixel")}"><iframe src="{other.url("/frame")}"></iframe>
        <link rel="preconnect" href="{other.origin}"><script src="{other.url("/x.js")}"></script>
        <script src="/static/hop.js"></script><script>fetch("/private/data");
        navigator.sendBeacon("{other.url("/beacon")}"); new WebSocket("ws://127.0.0.1:{other.port}");
        window.open("{other.url("/popup")}");</script>"""
    site = make_site(
        {
            "/robots.txt": plain("User-agent: *\nDisallow: /private"),
            "/app/": SHELL + leaks + '<a href="/app/old">Old</a> <a href="/app/away">Away</a>',
            "/app/second": SHELL,
            "/app/old": "<script>location.replace('/app/second')</script>",
            "/app/away": f"<script>location = '{other.url('/')}'</script>",
            "/static/app.js": plain(APP, "text/javascript"),
            "/static/hop.js": redirect(other.url("/y.js")),
            "/api/text": plain("A kettle costs 49 €.", "text/plain; charset=utf-8"),
        }
    )
    spider = await crawl(site.url("/app/"), render="true")
    pages = stored.pages(archive)
    assert "A kettle costs 49 €." in stored.content(archive, "/app/second")
    original = gzip.decompress((archive.root / pages["/app/"]["path"] / "original.gz").read_bytes())
    assert "<h1>Prices</h1>" in original.decode()
    assert pages["/app/old"]["redirects_to"] == site.url("/app/second")
    assert pages["/app/away"]["reason"].startswith("out of scope")
    assert other.hits == [] and "/private/data" not in site.paths
    assert site.paths.count("/static/app.js") == site.paths.count("/app/") == 1
    assert "RENDER_HOSTS=127.0.0.1" in " ".join(spider.summary())
    assert stored.source(archive)["render"] is True


async def test_a_script_that_never_ends_fails_its_page_alone(make_site, crawl, archive):
    library = make_site({"/lib.js": plain("document.write('Made elsewhere.')", "text/javascript")})
    site = make_site(
        {
            "/": Reply(
                page(
                    "Home",
                    "/stuck",
                    "/notes.txt",
                    text=f'<script src="{library.url("/lib.js")}"></script>',
                )
            ),
            "/stuck": "<script>while (true) {}</script>",
            "/notes.txt": plain("Plain notes."),
        }
    )
    await crawl(site.url("/"), render=True, READER_TIMEOUT=6, RENDER_HOSTS="127.0.0.1")
    assert "Made elsewhere." in stored.content(archive, "/")
    assert "rendering took longer" in stored.pages(archive)["/stuck"]["reason"]
    assert stored.pages(archive)["/notes.txt"]["status"] == "fetched"


async def test_a_browser_that_wont_start_ends_the_run(site, crawl):
    site.pages = {"/": page("Home")}
    spider = await crawl(site.url("/"), render=True, CHROMIUM_PATH="false")
    assert spider.exit_code == 1 and "did not start" in str(spider.failure)
