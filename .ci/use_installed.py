"""Uses each main command of an installed researchbot that has none of its extras."""

import json
import socket
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

PROGRAM = str(Path(sys.executable).with_name("researchbot"))
PAGE = "<title>Kettle</title><main><h1>Copper kettle</h1><p>Price: ${}</p></main>"


def run(*arguments: str, exit_code: int = 0) -> str:
    done = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == exit_code, done
    return done.stdout + done.stderr


def get(url: str) -> str:
    for _ in range(150):
        try:
            return build_opener(ProxyHandler({})).open(url).read().decode()
        except URLError:
            time.sleep(0.2)
    raise AssertionError(f"{url} did not answer")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments: object) -> None:
        pass


Path("site").mkdir()
index = Path("site/index.html")
index.write_text(PAGE.format("49.00"))
server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory="site"))
threading.Thread(target=server.serve_forever, daemon=True).start()
url = f"http://127.0.0.1:{server.server_port}/"

assert "Content Update" in run("demo")
assert "1 page fetched" in run("crawl", url)
index.write_text(PAGE.format("52.00"))
run("monitor", "--force")
assert "52.00" in "".join(path.read_text() for path in Path("data/issues").glob("*.md"))
run("extract", url, "--fields", "price", "-O", "records.jsonl")
assert json.loads(Path("records.jsonl").read_text())["price"] == "52.00"
run("mission", "run", "monitor_sources")
assert '".[browser]"' in run("crawl", url, "--render", exit_code=2)
assert '".[fast]"' in run("crawl", url, "-s", "MARKDOWN_CONVERTER=native", exit_code=2)

with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port = probe.getsockname()[1]
serving = subprocess.Popen([PROGRAM, "serve", "--port", str(port)], stdout=subprocess.DEVNULL)
try:
    assert "researchbot" in get(f"http://127.0.0.1:{port}/")
    assert "/api/agents/run" in json.loads(get(f"http://127.0.0.1:{port}/openapi.json"))["paths"]
finally:
    serving.terminate()
    serving.wait()
