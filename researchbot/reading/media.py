"""Which kind of document a response is."""

_PAGE_TYPES = frozenset(
    {
        "",
        "application/octet-stream",
        "binary/octet-stream",
        "application/download",
        "application/force-download",
        "application/x-download",
        "application/pdf",
        "application/x-pdf",
        "application/json",
        "application/xml",
    }
)
_ASSET_TYPES = frozenset(
    {
        "text/css",
        "text/javascript",
        "text/ecmascript",
        "text/x-javascript",
        "text/cache-manifest",
        "text/event-stream",
        "application/manifest+json",
        "application/x-web-app-manifest+json",
    }
)


def _media_type(content_type: str) -> str:
    return content_type.partition(";")[0].partition(",")[0].strip().lower()


def is_page_type(content_type: str) -> bool:
    """Tell whether a response of this Content-Type may be worth downloading."""
    media = _media_type(content_type)
    if media in _ASSET_TYPES:
        return False
    return (
        media in _PAGE_TYPES
        or "/" not in media
        or media.startswith("text/")
        or (media.startswith("application/") and media.endswith(("+xml", "+json")))
    )
