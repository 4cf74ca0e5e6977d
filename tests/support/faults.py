"""A site that changes at random while runs meet faults, and the audit of what people were told."""

import json
import random
import re
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from contextlib import contextmanager
from itertools import count, pairwise
from pathlib import Path

from researchbot.monitoring.managing import add_source
from researchbot.store.folder import Archive
from tests.support.channels import Webhook
from tests.support.github import GitHub
from tests.support.site import Site, page

KINDS = ("kill", "rollback", "clock jump", "full disk", "odd answer")
INNER = ("/docs/a", "/docs/b", "/docs/c")
PATHS = ("/docs/", "/single", *INNER)
GONE = "gone"
DAY = 25 * 3600
JUMPS = [sign * days * DAY for sign in (1, -1) for days in (0.1, 2.5, 3650.5)]
ODD_READS = [(200, {"message": "ok"}), (202, None), (200, [{}]), (500, None), (307, {})]
ODD_WRITES = [(201, {}), (200, []), (202, None), "502", "502-after", "429", "secondary"]

_PRICE = re.compile(r"^(?:\+|Now:|New:) A berth at (\S+) costs £(\d+)", re.MULTILINE)
_REMOVED = re.compile(r"^[Rr]emoved:? +http://[^/]+(\S+)", re.MULTILINE)


@contextmanager
def runner():
    """Give a function that carries out an order of `faulty_runs`."""
    command = [sys.executable, "-m", "tests.support.faulty_runs"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], **pipes) as process:

        def run(order):
            print(json.dumps(order), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield run


def play(run, folder, seed, faults):
    """Watch one new site through that many faults. Return the finished trial."""
    site, hook_site = Site(etags=True), Site()
    try:
        with GitHub() as github:
            trial = Trial(run, folder, random.Random(seed), site, github, Webhook(hook_site))
            trial.play(faults)
            return trial
    finally:
        site.close()
        hook_site.close()


class Trial:
    """`struck` counts the faults that took effect, and `wrongs` says what should not have been."""

    def __init__(self, run, folder, chance, site, github, hook):
        self._run, self._chance = run, chance
        self._site, self._github, self._hook = site, github, hook
        self._data, self._commit = folder / "data", folder / "commit"
        self._prices = count(100)
        self._days = count()
        self._writes = []
        self._history = {path: [] for path in PATHS}
        self._committed = 0
        """The first price that the commit can't know of."""
        self._cut_short = set()
        """Alerts whose run was stopped, so that they may come again."""
        self.struck, self.wrongs, self.log = Counter(), [], []
        for path in PATHS:
            self._serve(path, next(self._prices))

    def play(self, faults):
        for path, crawlable in (("/docs/", True), ("/single", False)):
            values = {"url": self._site.url(path), "crawlable": crawlable, "sitemap": False}
            add_source(Archive(self._data), values | {"update_frequency": "frequent"})
        self._calm_run()
        self._make_commit()
        kinds = []
        while self.struck.total() < faults and not self.wrongs:
            kinds = kinds or self._chance.sample(KINDS, len(KINDS))
            self._change_site()
            if self._strike(kinds[-1]):
                self.struck[kinds.pop()] += 1
            if self._chance.random() < 0.2:
                self._make_commit()
            if self._chance.random() < 0.1:
                self._calm_run()
        self._calm_run()
        self._audit()

    @property
    def reports(self):
        return sum(map(len, _heard(self._on_github()).values()))

    def _serve(self, path, price):
        self._history[path].append(str(price))
        links = INNER if path == "/docs/" else ()
        text = f"A berth at {path} costs £{price} a night."
        self._site.pages[path] = None if price == GONE else page(path, *links, text=text)
        self.log.append(f"{path} says {price}")

    def _change_site(self):
        for path in self._chance.sample(PATHS, self._chance.choice((0, 1, 1, 2, 3))):
            history, roll = self._history[path], self._chance.random()
            earlier = (
                history[-2] if len(history) > 1 and len(set(history)) == len(history) else GONE
            )
            if path in INNER and roll < 0.1 and GONE not in history:
                self._serve(path, GONE)
            # Nobody could notice a return to what the archive says after a rollback.
            elif roll < 0.4 and earlier != GONE and int(earlier) > self._committed:
                self._serve(path, earlier)
            else:
                self._serve(path, next(self._prices))

    def _make_commit(self):
        shutil.rmtree(self._commit, ignore_errors=True)
        shutil.copytree(self._data, self._commit, ignore=shutil.ignore_patterns("jobs", "cache"))
        self._committed = next(self._prices)
        self.log.append("commit")

    def _strike(self, kind):
        """Tell whether the fault took effect."""
        chance, github = self._chance, self._github
        if kind == "rollback":  # As `git reset --hard; git clean -fd` does it.
            for name in ("knowledge-graph", "evidence", "issues"):
                shutil.rmtree(self._data / name, ignore_errors=True)
            shutil.copytree(self._commit, self._data, dirs_exist_ok=True)
            self.log.append("rollback")
            return True
        if kind == "clock jump":
            return bool(self._command("run", jump=chance.choice(JUMPS)))
        if kind == "odd answer":
            github.renamed ^= chance.random() < 0.2
            if chance.random() < 0.3:
                github.odd_reads.extend([None] * chance.randrange(2) + [chance.choice(ODD_READS)])
            else:
                github.fail(*[None] * chance.randrange(2), chance.choice(ODD_WRITES))
            self._command("run", fault=kind)
            return not github.forget_faults()
        sent = len(self._hook.posts)
        end = self._command(
            "run", fault=kind, at_write=chance.randint(1, chance.choice(self._writes))
        )
        if not end["struck"]:
            self._require_all_told(end)
        if end["code"]:
            self._cut_short.update(range(sent, len(self._hook.posts)))
        return end["struck"] and bool(end["code"])

    def _command(self, name, fault=None, at_write=0, jump=0):
        notify = f"RESEARCHBOT_NOTIFY={self._hook.url}"
        order = {
            "command": [name, "--delay", "0.001", "-s", notify] if name == "run" else [name],
            "data": str(self._data),
            "environment": self._github.environment,
            "clock": next(self._days) * DAY + jump,
            "fault": fault,
            "at_write": at_write,
            "room": self._chance.choice((0, 100, 600)),
        }
        end = self._run(order)
        self._writes += [] if end["code"] else [end["writes"]]
        self.log.append(f"{name} ({fault}, write {at_write}, jump {jump}): {end}")
        if "Traceback" in end["output"] or end["code"] not in ((0, 1, -9) if fault else (0,)):
            self.wrongs.append(f"{name} ended with {end['code']}: {end['output']}")
        return end

    def _calm_run(self):
        self._require_all_told(self._command("run"))

    def _require_all_told(self, end):
        """After a run that met no fault, each channel's last word on a page is what it says."""
        if "paused" in end["output"]:
            self._command("run")  # The first only ended a pass that had read some pages before.
        for channel, texts in (("GitHub", self._on_github()), ("alerts", self._hook.texts)):
            heard = _heard(texts)
            for path, history in self._history.items():
                if (last := [history[0], *heard[path]][-1]) != history[-1]:
                    self.wrongs.append(f"lost: {channel} has {last} for {path}, not {history[-1]}")

    def _audit(self):
        certain = [text for n, text in enumerate(self._hook.texts) if n not in self._cut_short]
        on_github = _heard(self._on_github())
        for channel, heard in (("GitHub", on_github), ("alerts", _heard(certain))):
            for path, prices in heard.items():
                history = iter(self._history[path][1:])
                repeats = heard is on_github and any(a == b for a, b in pairwise(prices))
                if repeats or not all(price in history for price in prices):
                    self.wrongs.append(f"doubled or out of order: {channel}, {path}: {prices}")
        self._command("verify")

    def _on_github(self):
        posts = [post for issue in self._github.issues for post in (issue, *issue["thread"])]
        return [post["body"] for post in sorted(posts, key=lambda post: post["created_at"])]


def _heard(texts):
    """For each page, the prices that the texts give as new, in their order."""
    heard = defaultdict(list)
    for text in texts:
        found = [(m.start(), m[1], m[2]) for m in _PRICE.finditer(text)]
        found += [(m.start(), m[1], GONE) for m in _REMOVED.finditer(text)]
        for _, path, price in sorted(found):
            heard[path].append(price)
    return heard
