"""E-mail addresses that Cloudflare masks, put back as its script does in a browser."""

from selectolax.lexbor import LexborHTMLParser

_MASKED_LINK = "/cdn-cgi/l/email-protection"
_PLACEHOLDER = "[email\xa0protected]"


def unmask_addresses(tree: LexborHTMLParser) -> None:
    """Anything with an at sign is masked, such as `npm install tool@2.4.1`."""
    for node in tree.css("[data-cfemail]"):
        if text := _decoded(node.attrs.sget("data-cfemail")):
            node.replace_with(text)
    for node in tree.css(f'a[href*="{_MASKED_LINK}#"]'):
        if address := _decoded(node.attrs.sget("href").partition("#")[2]):
            node.attrs["href"] = f"mailto:{address}"
            if node.text().strip() == _PLACEHOLDER:
                node.inner_html = ""
                node.insert_child(address)


def _decoded(code: str) -> str:
    """The first byte, which is new in every response, is the key to the rest."""
    try:
        key, *masked = bytes.fromhex(code)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in masked).decode(errors="replace")
