"""A website on loopback, whose pages a test can change and whose requests it can read."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str = "text/html; charset=utf-8"
    delay: float = 0


@dataclass
class Hit:
    method: str
    path: str
    headers: dict
    """Names are lower-case."""
    body: bytes
    time: float
    status: int | None = None


def page(title, *links, text=""):
    """Return a small HTML page with some prose and these links."""
    anchors = "".join(f'<li><a href="{link}">Link to {link[:40]}</a></li>' for link in links)
    return (
        f"<!doctype html><html><head><title>{title}</title></head><body><main><h1>{title}</h1>"
        f"<p>{text or f'These are the notes on {title}, written out as a whole sentence.'}</p>"
        f"<ul>{anchors}</ul></main></body></html>"
    )


def redirect(location, status=301):
    return Reply(status=status, headers={"Location": location})


def plain(text, type="text/plain"):
    return Reply(text, type=type)


class Site:
    """Serves `pages`: path -> HTML, Reply, or a function of the Hit that returns either.

    The key "*" stands for every other path. With `etags`, each 200 has an ETag that is honoured.
    Used as a proxy, the paths are whole URLs.
    """

    def __init__(self, pages=None, *, address="127.0.0.1", etags=False, tls=None):
        self.pages = dict(pages or {})
        self.etags = etags
        self.hits = []
        self._server = _Server((address, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.005,), daemon=True).start()

    def url(self, path="/"):
        return self.origin + path

    @property
    def page_hits(self):
        """The requests, less those for robots.txt and sitemaps."""
        return [h for h in self.hits if "robots.txt" not in h.path and "sitemap" not in h.path]

    @property
    def paths(self):
        return [hit.path for hit in self.page_hits]

    @property
    def gaps(self):
        """The seconds between the arrivals of all requests."""
        return [b - a for a, b in pairwise(sorted(hit.time for hit in self.hits))]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, hit):
        reply = self.pages.get(hit.path, self.pages.get("*"))
        reply = reply(hit) if callable(reply) else reply
        if reply is None:
            return Reply("Nothing here", 404)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        if self.etags and reply.status == 200:
            etag = f'"{sha256(_bytes(reply.body)).hexdigest()[:16]}"'
            if hit.headers.get("if-none-match") == etag:
                return Reply(status=304, headers={"ETag": etag})
            return Reply(reply.body, 200, {"ETag": etag} | reply.headers, reply.type, reply.delay)
        return reply


def _bytes(body):
    return body.encode() if isinstance(body, str) else body


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def server_bind(self):
        self.socket.bind(self.server_address)  # The stock method also looks the host name up.
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, request, client_address):
        pass  # Clients hang up on purpose.


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        arrived = time.monotonic()
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        hit = Hit(self.command, self.path, headers, sent, arrived)
        self.server.site.hits.append(hit)
        reply = self.server.site.answer(hit)
        time.sleep(reply.delay)
        hit.status, body = reply.status, _bytes(reply.body)
        self.send_response_only(reply.status)
        usual = {"Content-Type": reply.type, "Content-Length": str(len(body))}
        for name, value in (usual | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            with suppress(OSError):
                self.wfile.write(body)

    do_GET = do_HEAD = do_POST = do_CONNECT = respond

    def log_message(self, *args):
        pass
