"""Why a request got no usable answer, in words for people."""

import os
import ssl
from datetime import timedelta
from email.utils import parsedate_to_datetime
from typing import Literal

from scrapy import exceptions
from scrapy.http import Response

from researchbot.times import as_utc, now

FailureKind = Literal[
    "dns",
    "connection",
    "certificate",
    "timeout",
    "busy",
    "server",
    "robots",
    "scope",
    "private",
    "redirects",
    "too-large",
    "not-a-page",
    "login",
    "signed-out",
    "ignored",
    "invalid",
    "stopped",
]
GONE_STATUSES = (404, 410)

_PASSING = (
    *("dns", "connection", "certificate", "timeout", "busy", "server", "stopped"),
    *("login", "signed-out"),
)
_LONGEST_WAIT = timedelta(days=365)


class FetchError(exceptions.IgnoreRequest):
    """A request that was refused by our own rules, or that got no response."""

    def __init__(self, kind: FailureKind, reason: str, wait: timedelta | None = None) -> None:
        super().__init__(reason)
        self.kind = kind
        self.reason = reason
        self.wait = wait
        """How long the server asked us to stay away."""

    @property
    def passing(self) -> bool:
        """Whether a later try may succeed with nothing changed on our side."""
        return self.kind in _PASSING


def too_large() -> FetchError:
    return FetchError("too-large", "the body is larger than the limit (DOWNLOAD_MAXSIZE)")


def as_fetch_error(error: BaseException) -> FetchError:
    """Name the cause. The libraries' own messages can hold a proxy's password, so none is kept."""
    if isinstance(error, FetchError):
        return error
    cause = error.__cause__
    if isinstance(cause, ssl.SSLCertVerificationError):
        fault = getattr(getattr(cause, "certificate_error", None), "verify_message", "")
        return FetchError("certificate", f"the certificate is not valid: {fault}")
    if isinstance(cause, ssl.SSLError):
        return FetchError("certificate", "the TLS handshake failed")
    if isinstance(error, (exceptions.DownloadTimeoutError, TimeoutError)):
        return FetchError("timeout", "timed out")
    if isinstance(error, exceptions.CannotResolveHostError):
        return FetchError("dns", "the host name was not found")
    if isinstance(error, exceptions.DownloadConnectionRefusedError):
        number = getattr(cause, "errno", None)
        whom = " to the proxy" if "Proxy" in type(cause).__name__ else ""
        why = f": {os.strerror(number).lower()}" if number else ""
        return FetchError("connection", f"could not connect{whom}{why}")
    if isinstance(error, exceptions.DownloadCancelledError):
        return too_large()
    if isinstance(error, exceptions.IgnoreRequest):
        return FetchError("ignored", f"ignored by a middleware: {error}".removesuffix(": "))
    if isinstance(error, exceptions.ResponseDataLossError):
        return FetchError("connection", "the response was cut short")
    if "Proxy" in type(cause).__name__:
        return FetchError("connection", f"the proxy answered HTTP {getattr(cause, 'status', '')}")
    if isinstance(error, exceptions.DownloadFailedError):
        return FetchError("connection", "the server closed the connection or did not speak HTTP")
    return FetchError("invalid", f"the URL or the response is malformed ({type(error).__name__})")


def retry_after(response: Response) -> timedelta | None:
    """Return the wait that the response asks for, in either of the header's two forms."""
    value = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    try:
        if value.isdecimal():
            return timedelta(seconds=min(int(value), _LONGEST_WAIT.total_seconds()))
        return max(as_utc(parsedate_to_datetime(value)) - now(), timedelta(0))
    except (ValueError, OverflowError):
        return None
