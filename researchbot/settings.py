"""Scrapy settings. docs/settings.md describes those that users change."""

import os

from researchbot import __version__

BOT_NAME = "researchbot"
USER_AGENT = f"researchbot/{__version__} (research archiver)"
SPIDER_LOADER_CLASS = "researchbot.spiders.loader.SpiderLoader"
COMMANDS_MODULE = "researchbot.commands"  # The stock `crawl` exits 0 whatever happens.

RESEARCHBOT_DATA = os.environ.get("RESEARCHBOT_DATA") or "data"
MARKDOWN_CONVERTER = os.environ.get("MARKDOWN_CONVERTER") or "markdownify"
CHROMIUM_PATH = os.environ.get("CHROMIUM_PATH") or None
RENDER_HOSTS: list[str] = []
REDIS_URL = os.environ.get("REDIS_URL") or None
REDIS_PATIENCE = 30
REDIS_LEASE = 10
READER_WORKERS = 0  # One for each core.
READER_TIMEOUT = 120
CHECKPOINT_INTERVAL = 30
PRINT_SUMMARY = True

# Politeness.
ROBOTSTXT_OBEY = True
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0
MAX_HOST_WAIT = 300
CONCURRENT_REQUESTS = 16
RETRY_TIMES = 2

# Limits.
DOWNLOAD_MAXSIZE = 64 * 1024 * 1024
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60
REDIRECT_MAX_TIMES = 10

# Scrapy's defaults trust any certificate and open two ports, one of which runs Python.
DOWNLOAD_VERIFY_CERTIFICATES = True
ALLOW_PRIVATE_ADDRESSES = True
COOKIES_ENABLED = False
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# No Accept-Language: an archive should hold what the site serves by default.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
LOG_LEVEL = "WARNING"
LOG_FORMATTER = "researchbot.runtime.logs.LogFormatter"
WARN_ON_GENERATOR_RETURN_VALUE = False  # The check parses each callback's source.
FEED_EXPORT_ENCODING = "utf-8"

# These need one of our spiders, so BaseSpider applies them. `scrapy shell` keeps Scrapy's own.
spider_components = {
    "DOWNLOADER": "researchbot.network.downloader.PoliteDownloader",
    # Ours has its own handler. The stock ones would also read file: URLs.
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "ftps", "http", "https", "s3")),
    # Each "_BASE" list replaces Scrapy's, leaving the plain setting for spiders and users.
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "researchbot.middlewares.scope.ScopeMiddleware": 50,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 100,
        "researchbot.middlewares.guard.AddressGuardMiddleware": 150,
        "researchbot.middlewares.robots.RobotsMiddleware": 200,
        "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware": 350,
        "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware": 400,
        "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware": 450,
        "researchbot.middlewares.headers.SourceHeadersMiddleware": 500,
        "researchbot.middlewares.redirects.RedirectMiddleware": 600,
        "researchbot.middlewares.render.RenderMiddleware": 610,
        "researchbot.middlewares.compression.CompressionMiddleware": 620,
        "researchbot.middlewares.assets.PagesOnlyMiddleware": 630,
        "researchbot.middlewares.backoff.BackoffMiddleware": 650,
        "scrapy.downloadermiddlewares.stats.DownloaderStats": 850,
    },
    "SPIDER_MIDDLEWARES_BASE": {},
    "EXTENSIONS_BASE": {
        "scrapy.extensions.corestats.CoreStats": 0,
        "scrapy.extensions.closespider.CloseSpider": 0,
        "scrapy.extensions.feedexport.FeedExporter": 0,
        "researchbot.extensions.report.RunReport": 900,
    },
}
