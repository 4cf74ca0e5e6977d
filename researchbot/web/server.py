"""Listening on a port."""

import socket
from contextlib import suppress
from types import FrameType

import uvicorn

from researchbot.errors import ResearchbotError, UsageError
from researchbot.store.folder import Archive
from researchbot.web.app import make_app
from researchbot.web.context import Context
from researchbot.web.options import ServerOptions


class Server(uvicorn.Server):
    """Making one takes the archive and the port, so that failing to is a plain error."""

    def __init__(self, archive: Archive, options: ServerOptions) -> None:
        self.context = Context(archive, options)
        # Two servers would start each other's episodes, under the wrong --allow-private.
        self._lock = archive.lock("serve")
        if not self._lock.acquire(timeout=2):
            raise ResearchbotError(f"another `researchbot serve` is running on {archive.root}")
        try:
            self._socket = _listen(options.host, options.port)
        except ResearchbotError:
            self._lock.release()
            raise
        host = f"[{options.host}]" if ":" in options.host else options.host
        self.url = f"http://{host}:{self._socket.getsockname()[1]}"
        config = uvicorn.Config(
            make_app(self.context),
            loop="asyncio",
            ws="none",
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=10,
        )
        super().__init__(config)

    def serve_until_stopped(self) -> None:
        try:
            with suppress(KeyboardInterrupt):
                self.run([self._socket])
        finally:
            self._lock.release()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Always stop in order. uvicorn's own prints a traceback at a second Ctrl-C."""
        self.should_exit = True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.context.stopping.set()  # Streams never end by themselves, and uvicorn waits for them.
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except (UnicodeError, TypeError):
        raise UsageError(f"--host: {host!r} is not a host name or address") from None
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise ResearchbotError(
            f"can't listen on {host}, port {port}: {cause}; choose another with --host or --port"
        ) from None
    # Connections inherit it. Without it, each answer on a kept connection waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
