"""Cookies as browsers and curl export them: the Netscape format."""

import time
from http.cookiejar import Cookie
from pathlib import Path

from researchbot.errors import describe_os_error
from researchbot.network.failures import FetchError
from researchbot.sources.spelling import decode_text

MAX_FILE_BYTES = 16 * 2**20


def read_cookies(path: Path) -> list[Cookie]:
    """Return those that have not expired.

    MozillaCookieJar insists on a first line that many exports lack, drops a session's cookies, and
    quotes a bad line, secret and all, in its error.
    """
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise FetchError("login", f"cookies_file: {describe_os_error(error)}") from None
    if len(content) > MAX_FILE_BYTES:
        raise FetchError("login", f"cookies_file: {path} is over {MAX_FILE_BYTES >> 20} MiB")
    cookies = []
    for number, written in enumerate(decode_text(content).splitlines(), 1):
        line = written.strip().removeprefix("#HttpOnly_")
        if line and not line.startswith("#"):
            try:
                cookies.append(_cookie(line))
            except (ValueError, OverflowError):
                fault = f"line {number} of {path} is not in the Netscape format (cookies.txt)"
                raise FetchError("login", f"cookies_file: {fault}") from None
    return [cookie for cookie in cookies if not cookie.is_expired(int(time.time()))]


def _cookie(line: str) -> Cookie:
    fields = line.split("\t") if "\t" in line else line.split(maxsplit=6)
    domain, subdomains, path, secure, expires, name, *value = fields
    domain = domain.lower()
    # http.cookiejar files a host without a dot, such as localhost, under this name.
    domain = domain if "." in domain.lstrip(".") else f"{domain.lstrip('.')}.local"
    return Cookie(
        version=0,
        name=name,
        value="".join(value[:1]),
        port=None,
        port_specified=False,
        domain=domain,
        domain_specified=subdomains.upper() == "TRUE",
        domain_initial_dot=domain.startswith("."),
        path=path,
        path_specified=True,
        secure=secure.upper() == "TRUE",
        expires=max(int(float(expires or 0)), 0) or None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
