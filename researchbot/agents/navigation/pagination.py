"""Finding a list's further pages, by its links or by counting."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from researchbot.agents.navigation.leads import Lead
from researchbot.agents.navigation.onward import NAMED_NUMBER, Onward
from researchbot.agents.pages import ParsedPage
from researchbot.agents.policy import Policy

MAX_GUESSES = 3

_NUMBER = re.compile(r"\d{1,7}")


class Pager:
    """`offer` queues a page if it may be read, and tells whether it now waits."""

    def __init__(self, policy: Policy, offer: Callable[[Lead], bool]) -> None:
        self._policy = policy
        self._offer = offer

    def turn(
        self,
        lead: Lead,
        page: ParsedPage,
        items: list[str],
        ways: Onward,
        fresh: bool,
    ) -> None:
        """Queue what follows a page that lists `items`. `fresh` is whether any of them was new."""
        before = lead.parent if lead.kind == "page" else None
        lead.listing = hash(tuple(items))
        repeats = before is not None and not fresh and lead.listing == before.listing
        lead.size = 0 if repeats else len(items)
        if before and not fresh and (lead.guesses or not (lead.size or before.size)):
            return
        prior = 0.96 if fresh else 0.1
        nexts, numbers = ways.nexts, ways.numbers
        onward = [lead.lead(url, "page", "the list's next page", prior) for url in nexts]
        onward += [lead.lead(url, "page", "a page of the list", prior - 0.01) for url in numbers]
        if sum(map(self._offer, onward)):
            return
        if nexts and fresh and not any(map(self._policy.bounds(lead.start).reaches, nexts)):
            self._policy.miss(page.url, f"the list goes on at {nexts[0]}, which is out of scope")
        if ways.selector:
            if not nexts and lead.kind == "listed":
                self._policy.doubts.add(page.url, f"`next` ({ways.selector}) matches no link")
            return
        after = page_after(page.url, before.url if before else None)
        control = ways.control()
        if not lead.size:
            self.recover(lead, "the page is empty, or repeats the one before")
        elif not fresh or control == "disabled":
            return
        elif nexts or control == "dead":
            first = None if before else second_page(page.url)
            self._guess(lead, after or first, 'its "next" control leads to no new page')
        elif before and lead.size >= before.size and (lead.guesses or not numbers):
            self._guess(lead, after, 'the page is full, yet has no "next" link')

    def recover(self, lead: Lead, why: str) -> None:
        """A page of a list gave nothing: try the one that should come after it."""
        last = lead.parent
        if lead.kind != "page" or last is None or lead.guesses >= MAX_GUESSES:
            return
        if lead.guesses and last.size:  # No link led here, so this is simply the list's end.
            return
        if not self._guess(lead, page_after(lead.url, last.url), why) and last.size:
            earlier = last.parent.url if last.parent else None
            first = None if last.kind == "page" else second_page(last.url)
            self._guess(last, page_after(last.url, earlier) or first, why)

    def _guess(self, lead: Lead, url: str | None, why: str) -> bool:
        if not url or not self._policy.plan.allows("recover-pagination"):
            return False
        guess = lead.lead(url, "page", f"counted on from {lead.url}", 0.9)
        guess.guesses = 1 if lead.size else lead.guesses + 1
        if offered := self._offer(guess):
            self._policy.decide(
                "navigator", "RECOVER_PAGINATION", 0.5, why, target=url, url=lead.url
            )
        return offered


def page_after(url: str, before: str | None) -> str | None:
    """Guess the next page's URL by counting on from this one's, and the one `before` it."""
    tail = len(url) - len(url.split("/", 3)[-1]) - 1
    if match := NAMED_NUMBER.search(url, tail):
        earlier = NAMED_NUMBER.search(before or "", tail)
        step = 1
        if re.search("offset|start|skip", match[0], re.IGNORECASE):
            step = int(match[1]) - (int(earlier[1]) if earlier else 0)
        return _renumbered(url, match.span(1), step)
    if before and _NUMBER.sub("", url) == _NUMBER.sub("", before):
        for own, earlier in zip(_NUMBER.finditer(url), _NUMBER.finditer(before), strict=False):
            if own[0] != earlier[0] and own.start() > tail:
                return _renumbered(url, own.span(), int(own[0]) - int(earlier[0]))
    return None


def second_page(url: str) -> str:
    return f"{url}{'&' if urlsplit(url).query else '?'}page=2"


def _renumbered(url: str, span: tuple[int, int], step: int) -> str | None:
    old = url[span[0] : span[1]]
    number = str(int(old) + step).zfill(len(old) if old[0] == "0" else 0)
    return url[: span[0]] + number + url[span[1] :] if step > 0 else None
