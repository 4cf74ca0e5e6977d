"""Scrapy settings. docs/settings.md describes those that users change."""

import os

from researchbot import __version__

BOT_NAME = "researchbot"
USER_AGENT = f"researchbot/{__version__} (research archiver)"
SPIDER_LOADER_CLASS = "researchbot.spiders.loader.SpiderLoader"
COMMANDS_MODULE = "researchbot.commands"  # The stock `crawl` exits 0 whatever happens.

RESEARCHBOT_DATA = os.environ.get("RESEARCHBOT_DATA") or "data"
RESEARCHBOT_NOTIFY = os.environ.get("RESEARCHBOT_NOTIFY", "")
RESEARCHBOT_DIGEST = os.environ.get("RESEARCHBOT_DIGEST") or "run"
RESEARCHBOT_TSA = os.environ.get("RESEARCHBOT_TSA", "").strip()
MARKDOWN_CONVERTER = os.environ.get("MARKDOWN_CONVERTER") or "markdownify"
CHROMIUM_PATH = os.environ.get("CHROMIUM_PATH") or None
RENDER_HOSTS: list[str] = []
REDIS_URL = os.environ.get("REDIS_URL") or None
REDIS_PATIENCE = 30
REDIS_LEASE = 10
REDIS_START_URLS_KEY = "researchbot:start_urls"
MAX_IDLE_TIME_BEFORE_CLOSE = 0  # A worker with no URL of its own waits for ever.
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
CONCURRENT_REQUESTS_PER_DOMAIN = 64  # With any delay, a host gets one request at a time.
RETRY_TIMES = 2
RETRY_HTTP_CODES = [408, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524]

# Limits.
DOWNLOAD_MAXSIZE = 64 * 1024 * 1024
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_TIMEOUT = 60
REDIRECT_MAX_TIMES = 10

# Scrapy's defaults trust any certificate and open two ports, one of which runs Python.
DOWNLOAD_VERIFY_CERTIFICATES = True
ALLOW_PRIVATE_ADDRESSES = True
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

# No Accept-Language: an archive should hold what the site serves by default.
DEFAULT_REQUEST_HEADERS = {"Accept": "text/html,application/xhtml+xml,*/*;q=0.8"}
LOG_LEVEL = "WARNING"
LOG_FORMATTER = "researchbot.runtime.logs.LogFormatter"
WARN_ON_GENERATOR_RETURN_VALUE = False  # The check parses each callback's source.
FEED_EXPORT_ENCODING = "utf-8"
