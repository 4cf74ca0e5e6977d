"""Small PDF and office files, built from what a test wants in them."""

import zipfile
from io import BytesIO

OFFICE = "application/vnd.openxmlformats-officedocument."
XLSX, DOCX = f"{OFFICE}spreadsheetml.sheet", f"{OFFICE}wordprocessingml.document"
_FONTS = " ".join(
    f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>"
    for key, name in {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier"}.items()
)


def text(x, y, words, size=10, font="F"):
    """Draw words with their baseline `y` points from the top of a page of 600 by 800."""
    return f"BT /{font} {size} Tf {x} {800 - y} Td ({words}) Tj ET\n"


def lines(x, y, *texts):
    return "".join(text(x, y + 13 * number, one) for number, one in enumerate(texts))


def table(rows, y=100, *, ruled=True, bold_head=True, step=18):
    """Draw rows in columns of 120 points. None joins the cell above, and "<" the one before."""
    drawn = ""
    for number, row in enumerate(rows):
        top, font = y + step * number, "B" if bold_head and not number else "F"
        for column, cell in enumerate(row):
            left = 50 + 120 * column
            if cell not in (None, "<"):
                drawn += text(left + 4, top + 13, cell, font=font)
            if ruled and cell is not None:
                drawn += _line(left, top, left + 120, top)
            if ruled and cell != "<":
                drawn += _line(left, top, left, top + step)
    right, bottom = 50 + 120 * len(rows[0]), y + step * len(rows)
    return drawn + (_line(50, bottom, right, bottom) + _line(right, y, right, bottom)) * ruled


def _line(x1, y1, x2, y2):
    return f"{x1} {800 - y1} m {x2} {800 - y2} l S\n"


def picture(pixels=b"\x80", width=1):
    """Cover the page with a grey picture, as a scanner does."""
    size = f"/W {width} /H {len(pixels) // width}"
    return f"q 600 0 0 800 0 0 cm BI {size} /BPC 8 /CS /G /F /AHx ID {pixels.hex()}> EI Q\n"


def annotation(x, y, width, entries):
    return f"<< /Type /Annot /Rect [{x} {797 - y} {x + width} {811 - y}] {entries} >>"


def link(x, y, width, target):
    return annotation(x, y, width, f"/Subtype /Link /A << /S /URI /URI ({target}) >>")


def pdf(*pages, annotations=(), info="", trailer=""):
    """A PDF with these drawings, a page each. The annotations are on the first, and its form."""
    notes = " ".join(f"{4 + number} 0 R" for number in range(len(annotations)))
    first = 4 + len(annotations)
    kids = " ".join(f"{first + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [{notes}] >> >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 800]"
        f" /Resources << /Font << {_FONTS} >> >> >>",
        f"<< {info} >>",
        *annotations,
    ]
    for drawing in pages:
        own = f"/Annots [{notes if len(objects) < first else ''}] /Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R {own} >>")
        objects.append(f"<< /Length {len(drawing)} >>\nstream\n{drawing}\nendstream")
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    end = f"trailer << /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {trailer} >>"
    return f"{body}{index}{end}\nstartxref\n{len(body)}\n%%EOF".encode("cp1252")


def zipped(members):
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else None)
    return file.getvalue()


def xlsx(rows, name="Fees", prepare=None):
    from openpyxl import Workbook

    book, file = Workbook(), BytesIO()
    book.active.title = name
    for row in rows:
        book.active.append(row)
    if prepare:
        prepare(book.active)
    book.save(file)
    return file.getvalue()


def docx(sentence, rows=()):
    def paragraph(words):
        return f"<w:p><w:r><w:t>{words}</w:t></w:r></w:p>"

    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    grid = "".join(f"<w:tr>{row}</w:tr>" for row in cells)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f"<w:body>{paragraph(sentence)}<w:tbl>{grid}</w:tbl></w:body>"
    return zipped({"word/document.xml": f'<w:document xmlns:w="{space}">{body}</w:document>'})
