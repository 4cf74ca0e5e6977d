"""Which group of a robots.txt applies."""

import pytest

from researchbot.network.robots_groups import rules_for

OTHERS = "\nUser-agent: *\nDisallow: /b"


@pytest.mark.parametrize(
    ("text", "forbidden", "delay"),
    [
        (f"User-agent: research\nDisallow: /a{OTHERS}", "b", None),
        (f"User-agent: bot\nDisallow: /a{OTHERS}", "b", None),
        (f"User-agent: researchbot-news\nDisallow: /a{OTHERS}", "b", None),
        (f"User-agent: ResearchBot/0.1.0\nDisallow: /a{OTHERS}", "a", None),
        (f"user agent: researchbot* # us\r\nDissallow: /a{OTHERS}", "a", None),
        (f"User-agent: researchbot\nDisallow:{OTHERS}", "", None),
        ("User-agent: researchbot\nCrawl-delay: 1\nUser-agent: other\nDisallow: /a", "a", 1),
        ("User-agent: researchbot\nSitemap: /s\nX: y\nUser-agent: other\nDisallow: /a", "a", None),
        (f"User-agent: other\nCrawl-delay: 9{OTHERS}", "b", None),
        (
            "User-agent: researchbot\nDisallow: /a\nUser-agent: researchbot\nDisallow: /b",
            "ab",
            None,
        ),
        ("Disallow: /a\nUser-agent: other\nDisallow: /b", "", None),
    ],
)
def test_the_group_is_chosen_as_the_rfc_says(text, forbidden, delay):
    rules = rules_for("researchbot", text)
    assert "".join(p for p in "ab" if not rules.can_fetch(f"http://h/{p}", "*")) == forbidden
    assert rules.crawl_delay("*") == delay


def test_sitemaps_belong_to_no_group():
    text = "Sitemap: /1\nUser-agent: other\nDisallow: /\nSitemap: /2"
    assert list(rules_for("researchbot", text).sitemaps) == ["/1", "/2"]
