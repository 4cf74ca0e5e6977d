"""The server's Atom feed."""

from urllib.request import urlopen

import feedparser


def test_the_feed_has_every_reported_change_with_its_words(harbour, serve):
    with urlopen(f"{serve().url.rstrip('/')}/feed.atom") as response:
        kind, feed = response.headers.get_content_type(), feedparser.parse(response.read())
    assert (kind, feed.bozo) == ("application/atom+xml", False)
    inner, start = (entry.content[0].value for entry in feed.entries)
    assert "eight to five" in inner and "costs 29 euros" in start
