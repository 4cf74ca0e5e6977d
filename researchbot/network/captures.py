"""A Scrapy response as it may be stored."""

from datetime import UTC, datetime

from scrapy.http import Request, Response, TextResponse

from researchbot.archive.evidence import Capture
from researchbot.times import now

_SECRET = ("set-cookie", "set-cookie2", "cookie", "authorization", "proxy-authorization")


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return None if value is None else value.decode(errors="replace")


def is_secret(name: bytes, values: list[bytes], request: Request) -> bool:
    """Tell whether a header holds a cookie, or one of the source's own headers or an echo of it."""
    private: dict[str, str] = request.meta.get("private_headers", {})
    if name.decode(errors="replace").lower() in (*_SECRET, *map(str.lower, private)):
        return True
    tokens = (*private.values(), *request.meta.get("secrets", ()))
    return any(token.encode() in value for token in tokens for value in values)


def _without_secrets(response: Response) -> bytes:
    """Return the body, less any password or session cookie that a page repeats."""
    body = response.body
    for secret in response.meta.get("secrets", ()) if isinstance(response, TextResponse) else ():
        body = body.replace(secret.encode(), b"[secret]")
    return body


def capture_of(response: Response) -> Capture:
    """Return the response without its secrets. One from the HTTP cache keeps its true time."""
    assert response.request is not None
    headers = {
        name.decode(errors="replace").lower(): b", ".join(values).decode(errors="replace")
        for name, values in response.headers.items()
        if not is_secret(name, values, response.request)
    }
    cached_at = "cached" in response.flags and response.meta.get("cache_timestamp")
    return Capture(
        url=response.url,
        fetched_at=datetime.fromtimestamp(cached_at, UTC) if cached_at else now(),
        status=response.status,
        headers=headers,
        body=_without_secrets(response),
        rendered="rendered" in response.flags,
    )
