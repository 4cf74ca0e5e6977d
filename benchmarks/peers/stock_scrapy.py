"""Stock Scrapy with LinkExtractor and markdownify: python stock_scrapy.py URL FOLDER"""

import hashlib
import sys
from pathlib import Path

from markdownify import markdownify
from scrapy import Spider
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

url, folder = sys.argv[1:]


class Docs(Spider):
    name = "docs"
    start_urls = [url]
    links = LinkExtractor(allow="^" + url.rpartition("/")[0])

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            name = hashlib.sha256(response.url.encode()).hexdigest()
            Path(folder, f"{name}.md").write_text(markdownify(response.text))
            yield from response.follow_all(self.links.extract_links(response))


process = CrawlerProcess(
    {
        "LOG_LEVEL": "ERROR",
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl(Docs)
process.start()
