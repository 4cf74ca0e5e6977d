"""Components as someone who knows Scrapy would write them. They note what they see in SEEN."""

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.exceptions import DropItem, IgnoreRequest

SEEN = []


class Pipeline:
    def process_item(self, item):
        SEEN.append(("pipeline", ItemAdapter(item).asdict()))
        return item


class DroppingPipeline:
    def process_item(self, item):
        raise DropItem("not wanted")


class BrokenPipeline:
    def process_item(self, item):
        raise KeyError("price")


class Extension:
    @classmethod
    def from_crawler(cls, crawler):
        extension = cls()
        crawler.signals.connect(extension.note, signals.item_scraped)
        return extension

    def note(self, item):
        SEEN.append(("extension", ItemAdapter(item).asdict()))


class HeaderMiddleware:
    def process_request(self, request):
        request.headers["X-Theirs"] = "yes"


class IgnoringMiddleware:
    def process_request(self, request):
        if request.url.endswith("/b"):
            raise IgnoreRequest("no b")


class BrokenMiddleware:
    def process_response(self, request, response):
        return response.nothing


class SpiderMiddleware:
    async def process_spider_output(self, response, result):
        async for item in result:
            SEEN.append(("spider middleware", response.url))
            if not response.url.endswith("/b"):
                yield item


class Requester:
    """Asks for the URLs in the setting ASK, both through the scheduler and past it."""

    def __init__(self, crawler):
        self.crawler = crawler
        self.urls = crawler.settings.getlist("ASK")

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    async def process_item(self, item):
        while self.urls:
            url = self.urls.pop()
            self.crawler.engine.crawl(Request(f"{url}?plain"))
            self.crawler.engine.crawl(Request(f"{url}?called", callback=lambda response: None))
            try:
                await self.crawler.engine.download_async(Request(url))
            except IgnoreRequest as error:
                SEEN.append(("refused", str(error)))
        return item
