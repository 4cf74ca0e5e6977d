import pytest

from researchbot.reading import Link, UnreadableError

LINK = (
    "/Annots [<< /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (https://farm.example/a) >> >>]"
)
FONT = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"


def pdf(*sheets, trailer="", info=""):
    """A small PDF with the given lines on each page."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(sheets)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(sheets)} >>",
        f"<< {info} >>",
    ]
    for lines in sheets:
        text = "BT /F 10 Tf 14 TL 50 750 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] {FONT} {LINK}"
            f" /Contents {len(objects) + 2} 0 R >>",
            f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
        ]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    end = f"trailer << /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {trailer} >>"
    return f"{body}{table}{end}\nstartxref\n{len(body)}\n%%EOF".encode()


@pytest.mark.parametrize(
    "content_type", ["application/pdf", "application/octet-stream", "text/html"]
)
def test_text_under_page_markers(read, content_type):
    first = ["Harvest report", "The oats came in early this year, and the rye", "came in late."]
    info = "/Author (Ann) /CreationDate (D:20240309101500Z)"
    page = read(pdf(first, [], ["# 1 *best* field"], info=info), content_type)
    assert page.markdown == (
        f"<!-- page 1 -->\n\nHarvest report\n\n{first[1]}\n{first[2]}\n\n"
        "<!-- page 2: no text -->\n\n<!-- page 3 -->\n\n\\# 1 \\*best\\* field\n"
    )
    assert [b.text for b in page.blocks] == [first[0], " ".join(first[1:]), "# 1 *best* field"]
    assert (page.kind, page.title, page.author, page.date) == ("pdf", first[0], "Ann", "2024-03-09")
    assert (page.links, page.flags) == ([Link("https://farm.example/a", "")], [])


def test_rows_of_figures_stay_apart(read):
    rows = [f"Winter barley, lower field, tonnes {n}" for n in (40, 15)]
    assert [block.text for block in read(pdf(rows), "application/pdf").blocks] == rows


def test_a_pdf_with_no_text_is_flagged(read):
    page = read(pdf([], [], info="/Title (Deed)"), "application/pdf")
    assert (page.flags, page.markdown, page.blocks, page.title) == (["scanned"], "", [], "Deed")


def test_a_locked_pdf_is_flagged(read):
    key = "ab" * 32
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >> /ID [<01> <01>]"
    page = read(pdf(["Secret"], trailer=lock), "application/pdf")
    assert (page.flags, page.markdown) == (["locked"], "")


@pytest.mark.parametrize("body", [b"%PDF-1.4\nnothing more", b""])
def test_a_damaged_pdf_is_refused(read, body):
    with pytest.raises(UnreadableError, match="damaged"):
        read(body, "application/pdf")


def test_too_many_pages_are_refused(read):
    with pytest.raises(UnreadableError, match="over 10,000 pages"):
        read(pdf(*[[]] * 10_001), "application/pdf")
