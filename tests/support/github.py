"""A loopback stand-in for GitHub's issues API, which pages, limits and fails as its docs say."""

import json
import re
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlencode, urlsplit

REPOSITORY = "acme/archive"
TOKEN = "ghp_loopback0123456789"
MAX_TITLE, MAX_BODY, MAX_PAGE = 256, 65536, 100

_BY_ID = "/repositories/7"
_ROUTE = re.compile(rf"(?:/repos/{REPOSITORY}|{_BY_ID})(/issues(?:/(\d+)(/comments)?)?)?")
_SECONDARY = {"message": "You have exceeded a secondary rate limit. Please wait a few minutes."}


class GitHub:
    """Use as a context manager. `issues` is what it holds and `requests` what it was asked.

    `fail(...)` queues faults for the next writes:
      "timeout", "502-after"   the write happens, but the caller is not told
      "502", "422", "403"      nothing is written
      "secondary", "429"       a secondary rate limit, with and without `retry-after`
      (status, JSON)           nothing is written, and this is the answer
    `odd_reads` holds such answers for the next GETs. A `renamed` repository answers with redirects.
    `remaining` is the primary rate limit. `on_write` is called after each write, before the reply.
    """

    def __init__(self):
        self.issues = []
        self.requests = []
        self.remaining = 5000
        self.odd_reads = deque()
        self.renamed = False
        self._seconds = count()
        self.on_write = lambda: None
        self._faults = deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {
            "GITHUB_REPOSITORY": REPOSITORY,
            "GH_TOKEN": TOKEN,
            "GITHUB_API_URL": self.url,
        }

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def fail(self, *faults):
        self._faults.extend(faults)

    def forget_faults(self):
        """Tell whether any had yet to happen."""
        left = bool(self._faults or self.odd_reads)
        self._faults.clear()
        self.odd_reads.clear()
        return left

    def add(self, title, body, labels=(), pull_request=False):
        number = len(self.issues) + 1
        kind = "pull" if pull_request else "issues"
        issue = {
            "number": number,
            "title": title,
            "body": body,
            "labels": [{"name": name} for name in labels],
            "state": "open",
            "url": f"{self.url}/repos/{REPOSITORY}/issues/{number}",
            "html_url": f"{self.url}/{REPOSITORY}/{kind}/{number}",
            "created_at": self._now(),
            "thread": [],
            "deleted": False,
        }
        self.issues.append(issue | ({"pull_request": {}} if pull_request else {}))
        return self.issues[-1]

    def _now(self):
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(next(self._seconds)))

    def answer(self, method, target, headers, data):
        """The status, JSON and headers of the reply, or None for no reply at all."""
        with self._lock:
            self.requests.append((method, target))
            if headers.get("Authorization", "").split(" ")[-1] != TOKEN:
                return 401, {"message": "Bad credentials"}, {}
            if not self.remaining:
                reset = str(int(time.time()) + 1800)
                limit = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": reset}
                return 403, {"message": "API rate limit exceeded for user ID 1."}, limit
            self.remaining -= 1
            if self.renamed and target.startswith("/repos/"):
                moved = {"Location": self.url + target.replace(f"/repos/{REPOSITORY}", _BY_ID)}
                return 301 if method == "GET" else 307, {"message": "Moved Permanently"}, moved
            faults = self.odd_reads if method == "GET" else self._faults
            fault = faults.popleft() if faults else None
            if isinstance(fault, tuple):
                return (*fault, {})[:3]
            if fault in ("502", "422", "403"):
                return int(fault), {"message": "Refused"}, {}
            if fault == "secondary":
                return 403, _SECONDARY, {"retry-after": "0"}
            if fault == "429":
                return 429, _SECONDARY, {}
            reply = self._route(method, urlsplit(target), data)
        if method != "GET":
            self.on_write()
        if fault == "timeout":
            self._closing.wait(30)
            return None
        return (502, {"message": "Server Error"}, {}) if fault else reply

    def _route(self, method, target, data):
        match = _ROUTE.fullmatch(target.path)
        if not match or int(match[2] or 0) > len(self.issues):
            return 404, {"message": "Not Found"}, {}
        if len(data.get("title", "")) > MAX_TITLE or len(data.get("body", "")) > MAX_BODY:
            return 422, {"message": "Validation Failed"}, {}
        if not match[1]:
            return 200, {"full_name": REPOSITORY, "url": self.url + target.path}, {}
        if not match[2]:
            if method == "POST":
                return 201, self.add(data["title"], data.get("body"), data.get("labels", ())), {}
            query = dict(parse_qsl(target.query))
            state = query.get("state", "open")
            shown = [i for i in self.issues if not i["deleted"] and state in ("all", i["state"])]
            return self._page(shown if query.get("direction") == "asc" else shown[::-1], target)
        issue = self.issues[int(match[2]) - 1]
        if issue["deleted"]:
            return 410, {"message": "This issue was deleted"}, {}
        if not match[3]:
            issue.update(data)
            return 200, issue, {}
        if method == "POST":
            made = {"id": len(issue["thread"]) + 1, "created_at": self._now()}
            issue["thread"].append(made | {"body": data["body"]})
            return 201, issue["thread"][-1], {}
        return self._page(issue["thread"], target)

    def _page(self, items, target):
        query = dict(parse_qsl(target.query))
        size, page = min(int(query.get("per_page", 30)), MAX_PAGE), int(query.get("page", 1))
        following = f"{self.url}{target.path}?{urlencode(query | {'page': page + 1})}"
        links = {"Link": f'<{following}>; rel="next"'} if page * size < len(items) else {}
        return 200, items[(page - 1) * size : page * size], links


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        data = json.loads(sent or "{}")
        reply = self.server.github.answer(self.command, self.path, self.headers, data)
        if reply is None:
            return
        status, content, headers = reply
        body = json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = _serve

    def log_message(self, *_):
        pass
