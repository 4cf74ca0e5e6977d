"""The names that sites give to what surrounds their content, in roles, ids and classes.

This is the one list. Reading, comparing, extracting and navigating each take the kinds that they
can afford to be wrong about, and judge for themselves whether a name is meant.
"""

import re
from collections.abc import Iterable


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


NAVIGATION = _names(
    "nav navbar navigation navheader navfooter docnav menubar megamenu breadcrumb breadcrumbs"
)
PAGING = _names("pagination pager")
FOOTERS = _names("footer contentinfo")
MASTHEADS = _names("banner masthead")
SIDEBARS = _names("sidebar complementary")
CONSENT = _names("cookie cookies consent")
ADVERTS = _names("ads advert")
APPEALS = _names("share social newsletter subscribe promo feedback modal popup")
OTHER_CONTENT = _names("related comments")

CHROME = NAVIGATION | FOOTERS | {"menu"}
"""The menus and the footer, which are the same on every page of a site."""
FURNITURE = CHROME | PAGING | MASTHEADS | SIDEBARS | CONSENT | ADVERTS | APPEALS | OTHER_CONTENT
DOUBTFUL = _names(
    "header aside toc dialog tooltip recommended sharing ad sponsored widget comment search login"
    " button select carousel ticker toolbar"
)
"""As often on a part of the content, so they only confirm what other evidence says."""


def any_of(names: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that finds the names, or patterns, as whole words in lower-case text."""
    return re.compile(rf"(?<![a-z])(?:{'|'.join(sorted(names))})(?![a-z])")


NEVER_CONTENT = {
    "cookie banner": any_of(
        [
            r"(?:cookies?|consent|gdpr)[-_]{0,2}(?:banner|bar|popup|modal|dialog|consent|overlay)",
            r"onetrust|cybotcookiebotdialog\w*|didomi|usercentrics|cc-window",
        ]
    ),
    "related links": any_of(
        [
            r"related[-_]{0,2}(?:articles?|posts?|content|links|products|stories|news)",
            r"recommendations|outbrain|taboola|trending|most[-_]?(?:read|popular)",
        ]
    ),
    "advertisement": any_of(
        [
            r"(?<!job[-_])advert(?:isement)?s?|adsbygoogle|ad[-_](?:slot|banner|container|unit|box)",
            r"(?<!\S)(?:ads?|sponsored)(?!\S)",
        ]
    ),
}
"""Names that leave no doubt, by what they name."""
IN_A_COMPOUND = re.compile("cookie|consent|footer|navbar|sidebar|breadcrumb|newsletter")
"""Names that mean the same inside a longer word, such as `sitefooter`."""
