"""Proxies from the environment, with `no_proxy` as curl and requests read it."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import (  # type: ignore[attr-defined]
    getproxies_environment,
    proxy_bypass_environment,
)

from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Request, Response

from researchbot.urls import is_ip


class ProxyMiddleware(HttpProxyMiddleware):
    """Scrapy's own knows no entry with a port, such as wiki:8080, and no range of addresses."""

    def __init__(self, auth_encoding: str | None = "latin-1") -> None:
        super().__init__(auth_encoding)
        self._exempt = getproxies_environment().get("no", "")

    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        if self._exempt and "proxy" not in request.meta and self._is_exempt(request.url):
            request.meta["proxy"] = None
        return super().process_request(request)

    def _is_exempt(self, url: str) -> bool:
        parts = urlsplit(url)
        for entry in self._exempt.split(",") if is_ip(parts.hostname or "") else ():
            with suppress(ValueError):
                if ip_address(parts.hostname or "") in ip_network(entry.strip(), strict=False):
                    return True
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return proxy_bypass_environment(f"{parts.hostname}:{port}", {"no": self._exempt})
