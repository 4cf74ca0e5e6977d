import json

import pytest

from tests.support.documents import DOCX, XLSX, docx, pdf, table, xlsx
from tests.support.site import Reply

HEAD = ["Name", "Price"]
ROWS = [["Copper kettle", "49.00"], ["Steel kettle", "35.00"], ["Glass kettle", "28.50"]]
ITEMS = "".join(f"<item><s:name>{a}</s:name><s:price>{b}</s:price></item>" for a, b in ROWS)
KINDS = {
    "pdf": lambda: Reply(
        pdf(table([HEAD, ROWS[0]], 700), table(ROWS[1:], bold_head=False)), type="application/pdf"
    ),
    "xlsx": lambda: Reply(xlsx([["Our kettles"], [], HEAD, *ROWS]), type=XLSX),
    "docx": lambda: Reply(docx("Our kettles", [HEAD, *ROWS]), type=DOCX),
    "json": lambda: Reply(
        json.dumps({"data": [{"name": a, "price": b} for a, b in ROWS]}), type="application/json"
    ),
    "feed": lambda: Reply(f'<rss xmlns:s="urn:shop">{ITEMS}</rss>', type="application/rss+xml"),
}


@pytest.mark.parametrize("kind", KINDS)
async def test_a_documents_table_comes_out_as_rows(site, extract, kind):
    site.pages["/kettles"] = KINDS[kind]()
    run = await extract(site.url("/kettles"), records="many")
    assert [[row["name"], str(row["price"])] for row in run.rows] == ROWS
