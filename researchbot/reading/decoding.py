"""Bytes to text as in a browser, except that a few stray bytes don't spoil a page in UTF-8."""

import re
from collections.abc import Mapping

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

_STRAY_BYTES = range(0x80, 0x100)
_ESCAPED = 0xDC00
"""Python's `surrogateescape` adds this to a byte that is not valid."""
_CUT_SHORT = re.compile("[\udce0-\udcf4][\udc80-\udcbf]{1,2}(?![\udc80-\udcff])")


def decode_with_name(body: bytes, headers: Mapping[str, str]) -> tuple[str, str]:
    """Return the name of the Python codec that the response is written in, and its text."""
    content_type = headers.get("content-type")
    encoding, text = html_to_unicode(content_type, body)
    if encoding == "utf-8":
        return encoding, _mended(body) if "\ufffd" in text else text
    declared = http_content_type_encoding(content_type) or html_body_declared_encoding(body)
    if declared or encoding.startswith("utf") or not _is_mostly_utf8(body):
        return encoding, text
    return "utf-8", _mended(body)


def _is_mostly_utf8(body: bytes) -> bool:
    """In any other encoding, few of the bytes beyond ASCII happen to form valid UTF-8."""
    valid = body.decode("utf-8", "ignore")
    characters = len(valid) - len(valid.encode("ascii", "ignore"))
    strays = len(body) - len(valid.encode())
    return characters >= max(strays, 1)


def _mended(body: bytes) -> str:
    """Read UTF-8, with stray bytes as Windows-1252, from which they were most likely pasted.

    A byte that also opens valid characters on the page is one of those, cut short.
    """
    text = _CUT_SHORT.sub("\ufffd", body.decode("utf-8-sig", "surrogateescape"))
    valid = text.encode("utf-8", "ignore")
    meanings = {
        _ESCAPED + byte: "\ufffd" if byte >= 0xC2 and byte in valid else _windows(byte)
        for byte in _STRAY_BYTES
    }
    return text.translate(meanings)


def _windows(byte: int) -> str:
    return bytes([byte]).decode("cp1252", "replace")
