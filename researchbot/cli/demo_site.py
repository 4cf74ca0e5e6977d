"""A small site on loopback that is crawled, edited and monitored, all for real."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from scrapy.crawler import AsyncCrawlerRunner

from researchbot.monitoring.findings import MonitorReport
from researchbot.notify.outbox import Outbox
from researchbot.runtime.launch import run_spider
from researchbot.sources.collection import Sources

_LAYOUT = """<!doctype html><html lang="en"><head><title>{title}</title></head><body>
<nav><a href="/">Fees</a> <a href="/hours">Hours</a> <a href="/rules">Rules</a></nav>
<main><h1>{title}</h1>{content}<p>Updated {age} hours ago</p><p>Views: {views}</p></main>
<footer>Wren Harbour Trust. {banner}</footer></body></html>"""
_PAGES = {
    "/": (
        "Mooring fees",
        "<p>Visiting boats are welcome all year. Call the harbour office before you arrive.</p>"
        "<h2>Berths</h2><p>A berth at the north quay costs {fee} euros a night, with water.</p>",
    ),
    "/hours": ("Opening hours", "<p>The harbour office is open from eight to six every day.</p>"),
    "/rules": ("Harbour rules", "<p>Keep to four knots, and give way to the ferry.</p>"),
}
_BEFORE = {"fee": 24, "age": 2, "views": 1204, "banner": "The regatta is in June."}
_NOISE = {"age": 8, "views": 1311, "banner": "Winter storage is open."}
_FACT = {"fee": 29, "age": 9, "views": 1340}


@contextmanager
def _serving(facts: dict[str, object]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path not in _PAGES:
                return self.send_error(404)
            title, content = _PAGES[self.path]
            html = _LAYOUT.format(title=title, content=content.format(**facts), **facts)
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(html.encode())
            return None

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


async def play(runner: AsyncCrawlerRunner, say: Callable[[str], None]) -> None:
    """Tell each step and its result as it happens."""
    facts = dict(_BEFORE)

    async def run(spider: str, **arguments: object) -> Any:
        ended = await run_spider(runner, spider, arguments)
        if ended.failure:
            raise ended.failure
        return ended

    async def monitor() -> MonitorReport:
        return (await run("monitor", force=True, url=url)).session.report

    with _serving(facts) as url:
        say(f"1. Crawling a small site at {url}")
        crawler = await run("site", url=url)
        Sources(crawler.archive).update(crawler.site.source, name="Wren Harbour fees")
        say(f"   {crawler.site.state.visited_count} pages are stored as Markdown.\n")

        say("2. A relative time, a counter and the footer change. Checking the page:")
        facts.update(_NOISE)
        [quiet] = (await monitor()).results
        reasons = ", ".join(noise.reason for noise in quiet.noise)
        say(f"   {quiet.verdict} ({reasons}). Issue: {quiet.issue or 'none'}.\n")

        say("3. The fee changes, and so does the noise. Checking the page:")
        facts.update(_FACT)
        [found] = (await monitor()).results
        say(f"   {found.verdict}. Issue: {found.issue or 'none'}.\n")
        if found.issue and (issue := Outbox(crawler.archive).get(found.issue)):
            say(issue.body)
