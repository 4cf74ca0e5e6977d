"""Which URLs belong to a crawl."""

from typing import Literal
from urllib.parse import urlsplit

from researchbot.urls import host_of, registered_domain, url_key

ScopeKind = Literal["path", "host", "domain"]


class Scope:
    """The part of the web around a start URL. http and https count as the same site."""

    def __init__(self, url: str, kind: ScopeKind) -> None:
        self.kind = kind
        site, path = _site_and_path(url)
        folder, _, name = path.rpartition("/")
        self._domain = registered_domain(host_of(url_key(url)))
        self._bases = [(site, folder if name.startswith("index.") else path.rstrip("/"))]

    def __contains__(self, url: str) -> bool:
        if self.kind != "path":
            return self.has_host(url)
        site, path = _site_and_path(url)
        return any(site == known and _is_under(path, base) for known, base in self._bases)

    def __str__(self) -> str:
        site, path = self._bases[-1]
        return {"path": f"{site}{path}/", "host": site, "domain": self._domain}[self.kind]

    def has_host(self, url: str) -> bool:
        """Tell whether the URL is on one of the scope's hosts, whatever its path."""
        if self.kind == "domain":
            return self.has_domain(url)
        site = _site_and_path(url)[0]
        return any(site == known for known, _ in self._bases)

    def has_domain(self, url: str) -> bool:
        return registered_domain(host_of(url_key(url))) == self._domain

    def adopt(self, url: str) -> None:
        """Take in the place that the start URL redirects to."""
        if url in self:
            return
        site, path = _site_and_path(url)
        folder, _, name = path.rpartition("/")
        base = self._bases[-1][1]
        if not _is_under(path, base):
            base = folder if "." in name and not name[-1].isdigit() else path.rstrip("/")
        self._bases.append((site, base))


class ScopeHosts:
    """Everything on a scope's hosts, where its sitemaps and its sign-in page may be."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __contains__(self, url: str) -> bool:
        return self._scope.has_host(url)


def _site_and_path(url: str) -> tuple[str, str]:
    parts = urlsplit(url_key(url))
    return parts.netloc, parts.path


def _is_under(path: str, base: str) -> bool:
    return path == base or path.startswith(base + "/")
