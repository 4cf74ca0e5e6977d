"""Alert channels on loopback: a real SMTP server, and a webhook."""

import json
import socket
from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.support.site import Reply

SECRET = "s3cr3tpath"


class Mailbox:
    """Use as a context manager. `mails` holds a subject and a text for each."""

    def __init__(self):
        self.mails = []
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self._server = Controller(self, "127.0.0.1", port, server_hostname="localhost")
        self.url = f"mailto://127.0.0.1:{port}?from=bot@example.org&to=me@example.org"

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *_):
        self._server.stop()

    async def handle_DATA(self, _server, _session, envelope):
        mail = message_from_bytes(envelope.content, policy=policy.default)
        self.mails.append((mail["Subject"], mail.get_body().get_content().replace("\r\n", "\n")))
        return "250 OK"


class Webhook:
    """`posts` is what it took while `status` was 200. `on_post` is called before each reply."""

    def __init__(self, site):
        self.posts = []
        self.status = 200
        self.on_post = lambda: None
        self.url = f"json://127.0.0.1:{site.port}/{SECRET}"
        site.pages["*"] = self._take

    @property
    def texts(self):
        return [post["message"] for post in self.posts]

    def _take(self, hit):
        if self.status == 200:
            self.posts.append(json.loads(hit.body))
        self.on_post()
        return Reply("", self.status)
