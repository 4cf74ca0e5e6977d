"""Signs a source in before its first request, and again when its session ends."""

from typing import Literal, Self
from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from scrapy.http import Request, Response

from researchbot.middlewares.redirects import redirect_target
from researchbot.network.downloader import downloader_of
from researchbot.network.failures import FetchError
from researchbot.network.sessions import signs
from researchbot.network.sessions.jars import Jars
from researchbot.network.sessions.visitor import Visitor
from researchbot.protocols import Running, spider_of
from researchbot.urls import url_key

MAX_IN_VAIN = 3
"""After this many, we sign in again only if the source's own page asks for it too."""
_PASSING_REDIRECTS = (302, 303, 307)

Doubt = Literal["signed out", "perhaps"]


class LoginMiddleware:
    """No sign-in page gets past it. It leaves requests with `meta["dont_sign_in"]` alone."""

    def __init__(self, spider: Running) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler, Running))

    def _visitor(self, request: Request) -> Visitor | None:
        source = request.meta.get("source")
        if not (source and source.signs_in):
            return None
        if not self._spider.settings.getbool("COOKIES_ENABLED"):
            raise FetchError("login", "signing in needs cookies, and COOKIES_ENABLED is off")
        request.meta["dont_cache"] = True
        visitor = downloader_of(self._spider.crawler).visitor_of(request)
        request.meta["secrets"] = visitor.secrets() | request.meta.get("secrets", set())
        ours = visitor.jars.is_own(request.url) and not request.meta.get("dont_sign_in")
        return visitor if ours else None

    async def process_request(self, request: Request) -> None:
        if (visitor := self._visitor(request)) is None:
            return
        if signs.signs_out(request.url) and request.url != visitor.source.url:
            raise FetchError("scope", "it would sign us out")
        async with visitor.turn:
            if visitor.source.login and not visitor.is_signed_in:
                await visitor.sign_in()
        if visitor.is_sign_in_page(request.url):
            raise FetchError("scope", "it is the sign-in page")
        request.meta["jars"] = visitor.jars
        request.meta["secrets"] |= visitor.secrets()

    async def process_response(self, request: Request, response: Response) -> Response:
        if (visitor := self._visitor(request)) is None:
            return response
        if visitor.source.login and response.status in _PASSING_REDIRECTS:
            await self._examine_redirect(visitor, request, response)
        if not (doubt := _doubt(visitor, request, response)):
            return response
        if visitor.source.login and request.method != "POST":
            async with visitor.turn:
                response = await self._repeat(visitor, request, response)
            request.meta["secrets"] |= visitor.secrets()
            doubt = _doubt(visitor, request, response)
        if doubt != "signed out":
            return response
        if visitor.may_be_sign_in_page(request.url):
            raise FetchError("scope", "it is the sign-in page")
        if visitor.source.login:
            raise FetchError("signed-out", "the site asks to sign in, even just after we have")
        raise FetchError("signed-out", "the site asks to sign in; export cookies_file again")

    async def _examine_redirect(
        self, visitor: Visitor, request: Request, response: Response
    ) -> None:
        """If the source's own page now leads there too, it is where strangers are sent."""
        target, source = redirect_target(response), visitor.source
        if not target or url_key(request.url) == url_key(source.url):
            return
        path = urlsplit(target).path
        if path in visitor.usual_paths or _doubt(visitor, request, response):
            return
        # With the request's own cookies, as another may have signed in since.
        home = self._spider.request(source.url, source)
        answer = await self._fetch(request.meta["jars"], home)
        if (other := redirect_target(answer)) and urlsplit(other).path == path:
            visitor.note_sign_in_page(target)
        else:
            visitor.usual_paths.add(path)

    async def _repeat(self, visitor: Visitor, request: Request, response: Response) -> Response:
        """Other requests wait meanwhile, so that none of them can end the new session first."""
        if request.meta["jars"] is not visitor.jars:  # Another request has signed in since.
            response = await self._fetch(visitor.jars, request)
            if not _doubt(visitor, request, response):
                return response
        if visitor.in_vain >= MAX_IN_VAIN:
            home = self._spider.request(visitor.source.url, visitor.source)
            if not _doubt(visitor, home, await self._fetch(visitor.jars, home)):
                return response
        await visitor.sign_in()
        response = await self._fetch(visitor.jars, request)
        visitor.in_vain = visitor.in_vain + 1 if _doubt(visitor, request, response) else 0
        return response

    async def _fetch(self, jars: Jars, request: Request) -> Response:
        """The answer takes the first one's place, and so is rendered or redirected only then."""
        once = {"jars": jars, "dont_sign_in": True, "dont_redirect": True, "render": False}
        response = await self._spider.fetch(request.replace(meta=request.meta | once))
        return response.replace(request=None)


def _doubt(visitor: Visitor, request: Request, response: Response) -> Doubt | None:
    """Tell whether the answer is that of a site that doesn't know us."""
    login = visitor.source.login
    # A login can put a doubt to the test. A file of cookies can't.
    likely: Doubt = "perhaps" if login else "signed out"
    if target := redirect_target(response):
        if visitor.is_sign_in_page(target):
            return "signed out"
        is_suspect = visitor.may_be_sign_in_page(target) or signs.leads_back(target, request.url)
        return likely if is_suspect else None
    if login and signs.sign_in_form(response, login.values) is not None:
        return "signed out"
    was_led_here = request.meta.get("redirect_urls") or getattr(
        request.meta.get("entry"), "hops", 0
    )
    if not login and was_led_here and signs.password_forms(response):
        return "signed out"
    if not login and signs.is_bare_sign_in(response):
        return "signed out"
    if response.status == 401:
        return likely
    return "perhaps" if response.status == 403 else None
