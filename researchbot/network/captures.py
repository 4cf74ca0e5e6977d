"""A Scrapy response as it may be stored."""

from scrapy.http import Response

from researchbot.archive.evidence import Capture
from researchbot.times import now

_SECRET = ("set-cookie", "set-cookie2", "cookie", "authorization", "proxy-authorization")


def header(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return None if value is None else value.decode(errors="replace")


def capture_of(response: Response) -> Capture:
    """Return the response without cookies, or any echo of the source's own headers."""
    private: dict[str, str] = response.meta.get("private_headers", {})
    secret = {*_SECRET, *map(str.lower, private)}
    headers = {}
    for raw_name, values in response.headers.items():
        name = raw_name.decode(errors="replace").lower()
        value = b", ".join(values).decode(errors="replace")
        if name not in secret and not any(token in value for token in private.values()):
            headers[name] = value
    return Capture(
        url=response.url,
        fetched_at=now(),
        status=response.status,
        headers=headers,
        body=response.body,
        rendered="rendered" in response.flags,
    )
