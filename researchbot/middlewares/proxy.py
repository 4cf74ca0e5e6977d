"""Proxies from the environment, with `no_proxy` as curl and requests read it."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass

from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Request, Response


class ProxyMiddleware(HttpProxyMiddleware):
    """Scrapy's own knows no entry with a port, such as wiki:8080, and no range of addresses."""

    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        if self.proxies and "proxy" not in request.meta and _is_exempt(request.url):
            request.meta["proxy"] = None
        return super().process_request(request)


def _is_exempt(url: str) -> bool:
    parts = urlsplit(url)
    for entry in getproxies_environment().get("no", "").split(","):
        with suppress(ValueError):
            if ip_address(parts.hostname or "") in ip_network(entry.strip(), strict=False):
                return True
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return bool(proxy_bypass(f"{parts.hostname}:{port}"))
