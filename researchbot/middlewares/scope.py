"""Keeps every request inside its scope."""

from scrapy.http import Request

from researchbot.network.failures import FetchError


class ScopeMiddleware:
    """Refuses what is not http(s) or not in `meta["scope"]`. Each redirect hop comes by again."""

    def process_request(self, request: Request) -> None:
        if not request.url.startswith(("http://", "https://")):
            raise FetchError("invalid", "only http and https are fetched")
        scope = request.meta.get("scope")
        if scope is not None and request.url not in scope:
            raise FetchError("scope", f"{request.url} is out of scope")
