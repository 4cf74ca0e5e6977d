"""A client, and pages for the server's tests."""

import json
from html import escape

import requests

from tests.support.services import wait_until

MARKUP = [
    "<script>alert(1)</script>",
    "<img src=SITE/pixel onerror=alert(1)>",
    "<iframe src=SITE/frame></iframe>",
    "<em>not emphasis</em> [click](javascript:alert(1)) ![x](SITE/pixel)",
]
HOSTILE = f"""<!doctype html><html><head><title>{escape(MARKUP[1])}</title></head><body><main>
<h1>Notes on markup</h1><script>alert(3)</script>
{"".join(f"<p>An attacker may well write {escape(text)} in a comment.</p>" for text in MARKUP)}
<p>Here is <a href="javascript:alert(4)">a script link</a>,
and here the <a href="/hours">hours</a>.</p>
<p>A plan of the quay is shown here. <img src="SITE/plan.png" alt="Plan of the quay"></p>
<pre><code>{escape("</code></pre><svg onload=alert(5)>")}</code></pre></main></body></html>"""


def kettle(name, price):
    """A product page on which the price is in doubt: the first amount is the postage."""
    return (
        f"<html><head><title>{name}</title></head><body><main><h1>{name}</h1>"
        "<p>A kettle for every day, made to last for years.</p>"
        f'<div><i class="a">€12.00</i> <b class="b">€{price}.00</b></div></main></body></html>'
    )


class Client:
    def __init__(self, url, stop=None):
        self.url = url
        self.stop = stop

    def send(self, method, path, **options):
        return requests.request(method, self.url + path, timeout=60, **options)

    def get(self, path, **query):
        return self.send("GET", path, params=query)

    def post(self, path, **body):
        return self.send("POST", path, json=body)

    def view(self, name, **query):
        return _body(self.get(f"/api/ui/{name}", **query))

    def run(self, **task):
        return _body(self.post("/api/agents/run", **task))["episode_id"]

    def answer(self, episode, action, **rest):
        return self.post("/api/agents/override", episode_id=episode, action=action, **rest)

    def state(self, episode, **query):
        return _body(self.get(f"/api/agents/state/{episode}", **query))

    def settled(self, episode):
        """Wait until the episode has ended or wants an answer, and give its state."""

        def state():
            found = self.state(episode)
            return found["status"] not in ("queued", "running") and found

        return wait_until(state)

    def events(self, episode, **options):
        """Yield the stream's events as (id, kind, data)."""
        with self.send("GET", f"/api/agents/stream/{episode}", stream=True, **options) as response:
            assert response.headers["content-type"].startswith("text/event-stream")
            event = {}
            for line in response.iter_lines(decode_unicode=True):
                name, _, value = line.partition(": ")
                event[name] = value
                if name == "data":
                    yield event.get("id"), event["event"], json.loads(value)
                    event = {}


def _body(response):
    assert response.status_code == 200, response.text
    return response.json()


def refusal(response, status):
    """Give the cause that an error names."""
    assert response.status_code == status, response.text
    return response.json()["detail"]
