import json

from tests.support.documents import DOCX, docx, link, pdf, text, zipped
from tests.support.site import Reply, page


async def test_documents_are_stored_and_a_bad_one_costs_no_other(site, crawl, cli):
    notice = pdf(text(50, 100, "Mooring notice"), annotations=[link(50, 100, 40, "/tides")])
    site.pages = {
        "/": page("Quay", "/a.pdf", "/hire.docx", "/cut.docx", "/huge.docx", "/all"),
        "/a.pdf": Reply(notice, type="application/pdf"),
        "/tides": page("Tides"),
        "/hire.docx": Reply(docx("The boathouse is for hire."), type="application/zip"),
        "/cut.docx": Reply(docx("Half of it")[:99], type=DOCX),
        "/huge.docx": Reply(zipped({"word/document.xml": bytes(9 * 2**20)}), type=DOCX),
        "/all": Reply(zipped({"a": "1"}), type="application/octet-stream"),
    }
    assert (await crawl(site.url())).exit_code == 0
    stored = {json.loads(line)["url"] for line in cli("export").stdout.splitlines()}
    assert stored == {site.url(path) for path in ("/", "/a.pdf", "/tides", "/hire.docx")}
    assert "hire.docx" in cli("search", "boathouse").stdout
    failed = cli("pages", site.url(), "--status", "failed").stdout
    assert "the DOCX file is damaged" in failed and "unpacks to 9 MiB" in failed
