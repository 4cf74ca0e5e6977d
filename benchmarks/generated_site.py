"""Serves a made-up site of any size on loopback: python -m benchmarks.generated_site PORT PAGES

Page n links to ten children and five pages at random. With --hosts, the pages are spread over
hosts under site.test, which the crawler reaches by using this server as its proxy.
"""

import argparse
import asyncio
import random

WORDS = "the river mill keeps grain for winter and every cart that comes is weighed twice".split()


def page(number: int, pages: int, hosts: int) -> bytes:
    chance = random.Random(number)
    targets = [
        *range(10 * number + 1, min(10 * number + 11, pages)),
        *chance.sample(range(pages), 5),
    ]
    hrefs = (f"http://h{n % hosts}.site.test/{n}" if hosts else f"/{n}" for n in targets)
    links = "".join(f'<li><a href="{href}">See {chance.choice(WORDS)}</a></li>' for href in hrefs)
    text = "".join(f"<p>{' '.join(chance.choices(WORDS, k=60))}.</p>" for _ in range(3))
    main = f"<main><h1>Page {number}</h1>{text}</main>"
    return f"<title>Page {number}</title>{main}<nav><ul>{links}</ul></nav>".encode()


async def serve(port: int, pages: int, hosts: int, latency: float) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                name = (await reader.readuntil(b"\r\n\r\n")).split()[1].rpartition(b"/")[2]
                status, body = (
                    (200, page(int(name), pages, hosts)) if name.isdigit() else (404, b"")
                )
                await asyncio.sleep(latency if status == 200 else 0)
                head = (
                    f"HTTP/1.1 {status} -\r\nContent-Type: text/html\r\nContent-Length: {len(body)}"
                )
                writer.write(f"{head}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    await (await asyncio.start_server(answer, "127.0.0.1", port, backlog=1024)).serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port", type=int)
    parser.add_argument("pages", type=int)
    parser.add_argument("--hosts", type=int, default=0)
    parser.add_argument("--latency", type=float, default=0)
    asyncio.run(serve(**vars(parser.parse_args())))
