import gzip

import pytest

from researchbot.crawl.admission import Admission
from researchbot.crawl.sitemaps import MAX_SITEMAP_BYTES, read_sitemap
from researchbot.errors import ResearchbotError
from researchbot.sources.options import CrawlOptions
from researchbot.sources.scope import Scope


@pytest.mark.parametrize(
    ("start", "kind", "inside", "outside"),
    [
        (
            "http://a.org/team/roster",
            "path",
            "https://a.org/team/roster/x",
            "http://a.org/team/roster-old",
        ),
        ("http://a.org/v2/index.php?p=1", "path", "http://a.org/v2/other", "http://a.org/v1/"),
        ("http://a.org/docs/", "path", "http://A.org:80/docs", "http://a.org/docs/../x"),
        ("http://a.org/docs/", "host", "https://a.org/blog", "http://a.org@b.org/"),
        ("http://ann.github.io/", "domain", "http://x.ann.github.io/", "http://bob.github.io/"),
    ],
)
def test_scopes(start, kind, inside, outside):
    assert inside in Scope(start, kind)
    assert outside not in Scope(start, kind)


@pytest.mark.parametrize(
    ("target", "scope"),
    [
        ("/manual/v3/intro.html", "/manual/v3/"),
        ("/manual/3.2", "/manual/3.2/"),
        ("/docs/en", "/docs/"),
    ],
)
def test_an_adopted_target_brings_its_folder(target, scope):
    around = Scope("http://a.org/docs/", "path")
    around.adopt(f"http://a.org{target}")
    assert str(around) == f"a.org{scope}"


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("/a/b/a/b/a/b/c", "repeats"),
        ("/" + "/".join(map(str, range(40))), "segments"),
        ("/?" + "&".join(f"k{n}=1" for n in range(40)), "parameters"),
        ("/law/1/1/1", None),
        ("/docs/api/docs/api", None),
        ("/wiki/File:Map.png", None),
        ("/report.pdf", None),
    ],
)
def test_endless_urls_are_refused_and_ordinary_ones_are_not(rest, reason):
    refusal = Admission(CrawlOptions()).refusal(f"http://a.org{rest}", 1)
    assert reason in refusal if reason else refusal is None


def test_a_link_with_a_password_is_refused():
    assert Admission(CrawlOptions()).refusal("http://ann:pw@a.org/", 1)


def test_a_sitemap_reads_no_entities_and_has_a_size_limit(tmp_path):
    (tmp_path / "local").write_text("secret")
    entity = f'<!DOCTYPE u [<!ENTITY e SYSTEM "{(tmp_path / "local").as_uri()}">]>'
    body = f"{entity}<urlset><url><loc>http://a.org/&e;</loc></url></urlset>"
    [(listed, _)] = read_sitemap(body.encode(), "http://a.org/").pages
    assert listed.startswith("http://a.org/&e")
    with pytest.raises(ResearchbotError, match="not XML"):
        read_sitemap(b"<", "http://a.org/")
    with pytest.raises(ResearchbotError, match="unpacks to more than"):
        read_sitemap(gzip.compress(bytes(MAX_SITEMAP_BYTES + 9), compresslevel=1), "http://a.org/")
