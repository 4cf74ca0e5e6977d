"""Host names to addresses. The guard and the connection see the same answer."""

import asyncio
import socket
import time
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Literal

from researchbot.network.failures import FetchError
from researchbot.urls import is_ip

Reach = Literal["public", "private", "link-local"]

_KEEP_SECONDS = 300
_RETRY_SECONDS = 5
_NAT64 = ip_network("64:ff9b::/96")


def reach_of(addresses: list[str]) -> Reach:
    """Classify a host by the least public of its addresses."""
    parsed = [_unwrap(ip_address(address)) for address in addresses]
    if any(address.is_link_local for address in parsed):
        return "link-local"
    public = all(address.is_global and not address.is_multicast for address in parsed)
    return "public" if public else "private"


def _unwrap(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(int(address) & 0xFFFFFFFF)
    return address.ipv4_mapped or address.sixtofour or address


class Addresses:
    """Looks hosts up. One that was public at first may not turn private later in the run."""

    def __init__(self) -> None:
        self._lookups: dict[str, tuple[float, asyncio.Task[list[str]]]] = {}
        self._reach: dict[str, Reach] = {}

    async def reach(self, host: str) -> Reach:
        if host not in self._reach:
            await self.lookup(host)
        return self._reach[host]

    async def lookup(self, host: str) -> list[str]:
        asked_at, task = self._lookups.get(host, (0.0, None))
        failed = task is not None and task.done() and not task.result()
        keep = _RETRY_SECONDS if failed else _KEEP_SECONDS
        if task is None or time.monotonic() - asked_at > keep:
            task = asyncio.create_task(_resolve(host))
            self._lookups[host] = (time.monotonic(), task)
        addresses = await asyncio.shield(task)
        if not addresses:
            raise FetchError("dns", f"the host name {host} was not found")
        reach = reach_of(addresses)
        if self._reach.setdefault(host, reach) != reach and reach != "public":
            raise FetchError("private", f"{host} has moved to a private address")
        return addresses


async def _resolve(host: str) -> list[str]:
    if is_ip(host):
        return [host]
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(str(info[4][0]) for info in found))
