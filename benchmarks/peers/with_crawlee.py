"""Crawlee's ParselCrawler with markdownify: python with_crawlee.py URL FOLDER"""

import asyncio
import hashlib
import logging
import sys
from pathlib import Path

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient
from markdownify import markdownify

url, folder = sys.argv[1:]
logging.disable(logging.ERROR)


async def main():
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(desired_concurrency=16, max_concurrency=16),
    )

    @crawler.router.default_handler
    async def store(context):
        if "html" in context.http_response.headers.get("content-type", ""):
            html = (await context.http_response.read()).decode()
            name = hashlib.sha256(context.request.url.encode()).hexdigest()
            Path(folder, f"{name}.md").write_text(markdownify(html))
            await context.enqueue_links(strategy="same-origin")

    await crawler.run([url])


asyncio.run(main())
