"""Crawl4AI in HTTP mode, level by level: python with_crawl4ai.py URL FOLDER"""

import asyncio
import hashlib
import sys
from pathlib import Path

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig, SemaphoreDispatcher
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy

url, folder = sys.argv[1:]
base = url.rpartition("/")[0]


async def main():
    config = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, verbose=False, stream=False)
    seen, level = {url}, [url]
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy()) as crawler:
        while level:
            dispatcher = SemaphoreDispatcher(semaphore_count=16)
            results, level = await crawler.arun_many(level, config, dispatcher), []
            for result in filter(lambda result: result.success, results):
                name = hashlib.sha256(result.url.encode()).hexdigest()
                Path(folder, f"{name}.md").write_text(str(result.markdown))
                for link in result.links["internal"]:
                    target = link["href"].partition("#")[0]
                    if target.startswith(base) and target.endswith(".html") and target not in seen:
                        seen.add(target)
                        level.append(target)


asyncio.run(main())
