"""Proxies, certificates, a source's own headers, and the private-address guard."""

import base64
import ssl

import pytest
import trustme
from scrapy.utils.defer import deferred_from_coro

from researchbot.errors import UsageError
from researchbot.network import addresses
from researchbot.network.failures import FetchError
from researchbot.spiders.fetch import FetchSpider
from tests.support import stored
from tests.support.services import free_port
from tests.support.site import Reply, page, redirect


def everything_in(archive):
    return b"".join(path.read_bytes() for path in archive.root.rglob("*") if path.is_file())


@pytest.fixture
def secure(make_site, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    return make_site({"/": page("Home")}, tls=context)


async def test_certificates_are_verified(secure, crawl, tmp_path, monkeypatch):
    spider = await crawl(secure.url("/"))
    assert "the certificate is not valid: unable to get local issuer" in str(spider.failure)
    assert (await crawl(secure.url("/"), DOWNLOAD_VERIFY_CERTIFICATES=False)).exit_code == 0
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "missing.pem"))
    assert "REQUESTS_CA_BUNDLE" in str((await crawl(secure.url("/"))).failure)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    assert (await crawl(secure.url("/"))).exit_code == 0


async def test_the_wrong_protocol_is_named(site, secure, crawl):
    assert "TLS handshake" in str((await crawl(f"https://127.0.0.1:{site.port}/")).failure)
    assert "did not speak HTTP" in str((await crawl(f"http://127.0.0.1:{secure.port}/")).failure)


async def test_a_proxys_password_goes_to_the_proxy_only(web, crawl, archive, monkeypatch, caplog):
    monkeypatch.setenv("http_proxy", f"http://ann:hunter2@127.0.0.1:{web.port}")
    monkeypatch.setenv("https_proxy", f"http://ann:hunter2@127.0.0.1:{web.port}")
    web.pages = {
        "http://example.org/": page("Home", "https://example.org/"),
        "example.org:443": Reply(status=407),
    }
    await crawl("http://example.org/")
    expected = "Basic " + base64.b64encode(b"ann:hunter2").decode()
    assert {hit.headers["proxy-authorization"] for hit in web.hits} == {expected}
    assert stored.entries(archive)[1]["reason"] == "the proxy answered HTTP 407"
    monkeypatch.setenv("http_proxy", f"http://ann:hunter2@127.0.0.1:{free_port()}")
    assert "connect to the proxy" in str((await crawl("http://example.org/")).failure)
    assert b"hunter2" not in everything_in(archive) + caplog.text.encode()


async def test_a_sources_headers_go_to_its_origin_only(
    web, crawl, run_spider, archive, monkeypatch
):
    archive.create()
    (archive.sources / "wiki.yaml").write_text(
        "url: http://example.org/\n"
        "headers: {Authorization: 'Bearer ${WIKI_TOKEN}', X-Key: WIKI_TOKEN}"
    )
    with pytest.raises(UsageError, match="WIKI_TOKEN, which is not set"):
        await crawl("http://example.org/")
    monkeypatch.setenv("WIKI_TOKEN", "s3cret")
    echo = Reply(page("Home", "http://b.example.org/"), headers={"X-Echo": "Bearer s3cret"})
    web.pages = {"http://example.org/": echo, "http://b.example.org/": page("B")}
    await crawl("http://example.org/", scope="domain")
    web.pages["http://example.org/"] = redirect("http://b.example.org/")
    await run_spider(FetchSpider, url="http://example.org/")
    for hit in web.hits:
        own = hit.path.startswith("http://example.org/")
        assert hit.headers.get("authorization") == ("Bearer s3cret" if own else None)
        assert hit.headers.get("x-key") == ("s3cret" if own else None)
    assert b"s3cret" not in everything_in(archive)
    assert [path.name for path in archive.sources.iterdir()] == ["wiki.yaml"]


async def test_a_public_site_cant_lead_to_a_private_address(
    web, site, resolver, crawl, run_spider, archive, monkeypatch
):
    monkeypatch.setenv("no_proxy", "inner.example.org,127.0.0.1")
    resolver["inner.example.org"] = "127.0.0.1"
    web.pages = {
        "http://example.org/": page("Home", f"http://inner.example.org:{site.port}/"),
        "http://example.org/go": redirect(site.url("/")),
    }
    await crawl("http://example.org/", scope="domain")
    entry = stored.entries(archive)[1]
    assert entry["status"] == "skipped" and "private address" in entry["reason"]
    spider = await run_spider(FetchSpider, url="http://example.org/go")
    assert "127.0.0.1 is a private address" in str(spider.failure)
    assert site.hits == []


async def test_the_hosts_in_a_private_sites_scope_may_be_private(site, resolver, crawl, archive):
    resolver.update({"wiki.corp.test": "127.0.0.1", "docs.corp.test": "127.0.0.1"})
    site.pages = {"/": page("Home", f"http://docs.corp.test:{site.port}/a"), "/a": page("A")}
    await crawl(f"http://wiki.corp.test:{site.port}/", scope="domain")
    assert stored.state(archive)["visited_count"] == 2


async def test_private_addresses_can_be_refused_altogether(site, crawl):
    spider = await crawl(site.url("/"), ALLOW_PRIVATE_ADDRESSES=False)
    assert "--allow-private" in str(spider.failure)
    assert site.hits == []


async def test_a_public_only_source_is_refused_once_its_name_turns_private(
    site, resolver, crawl, archive
):
    archive.create()
    url, resolver["moved.example.org"] = f"http://moved.example.org:{site.port}/", "127.0.0.1"
    (archive.sources / "moved.yaml").write_text(f"url: {url}\npublic_only: true")
    assert "public_only" in str((await crawl(url)).failure)
    assert site.hits == []


async def test_a_public_name_cant_turn_private_during_a_run(resolver, monkeypatch):
    monkeypatch.setattr(addresses, "_KEEP_SECONDS", -1)
    known = addresses.Addresses()
    resolver["example.org"] = "93.184.215.14"  # Only looked up, never connected to.
    assert await deferred_from_coro(known.reach("example.org")) == "public"
    resolver["example.org"] = "127.0.0.1"
    with pytest.raises(FetchError, match="moved to a private address"):
        await deferred_from_coro(known.lookup("example.org"))


@pytest.mark.parametrize(
    ("found", "reach"),
    [
        (["93.184.215.14", "2606:4700::1"], "public"),
        (["93.184.215.14", "10.0.0.1"], "private"),
        (["::ffff:127.0.0.1"], "private"),
        (["64:ff9b::a00:1"], "private"),
        (["100.64.0.1"], "private"),
        (["0.0.0.0"], "private"),
        (["169.254.0.7"], "link-local"),
    ],
)
def test_addresses_are_classified_by_the_least_public(found, reach):
    assert addresses.reach_of(found) == reach


@pytest.mark.parametrize("entry", ["127.0.0.1:{port}", "10.0.0.0/8, 127.0.0.0/8", "*"])
async def test_no_proxy_takes_a_port_or_a_range(web, site, crawl, monkeypatch, entry):
    site.pages = {"/": page("Home")}
    monkeypatch.setenv("no_proxy", entry.format(port=site.port))
    await crawl(site.url("/"))
    assert (site.paths, web.hits) == (["/"], [])
