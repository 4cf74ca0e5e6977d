import json
import struct
import zlib
from base64 import b64encode
from zipfile import ZipFile

from warcio.archiveiterator import ArchiveIterator

from researchbot.archive.attached.offline import self_contained
from researchbot.archive.evidence import Capture
from researchbot.sources.collection import Source, Sources
from researchbot.times import now
from tests.support.services import require_chromium
from tests.support.site import Reply, page, plain, redirect

LOGO = b"\x89PNG, as far as its name says"


def dressed(title, *links, more=""):
    head = '<link rel="Stylesheet" href="/css/site.css"></head>'
    html = page(title, *links).replace("</head>", head)
    return html.replace("</main>", f'<img src="/logo.png">{more}</main>')


async def test_assets_keep_to_the_rules_and_are_stored_once(
    site, make_site, crawl, run_spider, cli, archive, tmp_path, caplog
):
    other = make_site(address="127.0.0.2")
    images = ["/same.png", "/private/x.png", "/away.png", other.url("/x.png")]
    site.pages = {
        "/robots.txt": plain("User-agent: *\nDisallow: /private/"),
        "/": dressed("Home", "/b", more="".join(f'<img srcset="{i} 2x">' for i in images)),
        "/b": dressed("B"),
        "/css/site.css": plain(
            "@import 'site.css'; /* url(no.png) */ p{background:url(../bg.png)}", "text/css"
        ),
        "/away.png": redirect(other.url("/y.png")),
        "*": lambda hit: Reply(LOGO, type="image/png") if "png" in hit.path else None,
    }
    source = Sources(archive).add(Source(url=site.url("/")))
    await crawl(site.url("/"))
    assert sorted(site.paths) == ["/", "/b"]
    Sources(archive).update(source, assets=True)
    await crawl(site.url("/"))
    asked = sorted(path for path in site.paths if "." in path)
    assert asked == ["/away.png", "/bg.png", "/css/site.css", "/logo.png", "/same.png"]
    assert other.hits == [] and "3 assets not kept" in caplog.text
    stored = sorted(archive.root.glob("evidence/assets/*/*"), key=lambda path: path.suffix)
    assert [path.suffix for path in stored] == [".css", ".png"]

    site.pages["/"] = dressed("Home", "/b", more="<p>The office has closed for good.</p>")
    await run_spider("monitor", force=True)
    cli("bundle", site.url("/"), "-o", tmp_path / "b.zip")
    with ZipFile(tmp_path / "b.zip") as bundle:
        views = [bundle.read(name) for name in bundle.namelist() if name.endswith("view.html")]
    assert [b64encode(LOGO) in view for view in views] == [True, True]
    cli("export", "-o", tmp_path / "a.warc.gz")
    with (tmp_path / "a.warc.gz").open("rb") as file:
        urls = [record.rec_headers["WARC-Target-URI"] for record in ArchiveIterator(file)]
    assert urls.count(site.url("/logo.png")) == 1
    assert json.loads(cli("verify", "--json").stdout)["seals"]["unsealed"] == 0
    stored[1].write_bytes(b"another logo")
    assert stored[1].name in cli("verify").stdout


async def test_a_screenshot_shows_the_stored_page_in_its_styles(site, crawl, archive):
    require_chromium()
    script = "<script>document.documentElement.style.background = 'blue'</script>"
    site.pages = {
        "/": dressed("Home", more=script),
        "/css/site.css": plain("html { background: red }", "text/css"),
    }
    Sources(archive).add(Source(url=site.url("/"), screenshot=True))
    await crawl(site.url("/"))
    [picture] = archive.root.glob("evidence/assets/*/*")
    png = picture.read_bytes()
    first_row = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4 :], 4)
    assert struct.unpack(">I", png[16:20]) == (1280,) and first_row[1:] == b"\xff\0\0"


def test_a_copy_to_look_at_keeps_its_styles_and_loses_what_acts():
    html = (
        "<style>a > b { content: '&' }</style><meta http-equiv=refresh content='0;url=/x'>"
        "<p onclick='go()'>Text<svg><script>go()</script></svg><iframe src=/x></iframe>"
    )
    capture = Capture(url="http://a.test/", fetched_at=now(), status=200, headers={}, body=html)
    copy = self_contained(capture, lambda url: None)
    assert "a > b { content: '&' }" in copy and "Text" in copy
    assert "go()" not in copy and "/x" not in copy
