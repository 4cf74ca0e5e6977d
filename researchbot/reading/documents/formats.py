"""The kinds of document that are read. A new kind is a reader in this package and a line here."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import NamedTuple

from researchbot.reading.documents import signs
from researchbot.reading.documents.served import Served
from researchbot.reading.page import Kind, Page


class Format(NamedTuple):
    kind: Kind
    reader: str
    """`module:function`, from Served to Page. It is imported when a document needs it."""
    shows: Callable[[Served], bool] = lambda _: False
    """Whether the content is of this kind, whatever it is called."""
    endings: str = ""
    types: str = ""
    """Media types, or their beginnings, without `application/`."""
    rows: str = ""
    """Likewise, from Served to rows by column name, if its records are no tables in the text."""

    def read(self, served: Served) -> Page:
        page: Page = resolve_name(f"{__package__}.{self.reader}")(served)
        return page

    def read_rows(self, served: Served) -> list[dict[str, str]]:
        return resolve_name(f"{__package__}.{self.rows}")(served) if self.rows else []

    def has_type(self, media: str) -> bool:
        return media.removeprefix("application/").startswith(tuple(self.types.split()))

    def has_ending(self, ending: str) -> bool:
        return ending in self.endings.split()


_OOXML = "vnd.openxmlformats-officedocument."
_ODF = "vnd.oasis.opendocument."

# fmt: off
BINARY_FORMATS = (
    Format("pdf", "pdf.pdf_file:read_pdf", signs.is_pdf, "pdf", "pdf x-pdf acrobat text/pdf"),
    Format("office", "office.package:read_locked", signs.is_locked_office),
    Format("docx", "office.word:read_docx", signs.has_part("word/document"), "docx docm dotx",
           f"{_OOXML}wordprocessingml vnd.ms-word."),
    Format("xlsx", "sheets.xlsx:read_xlsx", signs.has_part("xl/workbook"), "xlsx xlsm xltx",
           f"{_OOXML}spreadsheetml vnd.ms-excel.sheet.macroenabled"),
    Format("pptx", "office.slides:read_pptx", signs.has_part("ppt/presentation"), "pptx pptm ppsx",
           f"{_OOXML}presentationml vnd.ms-powerpoint."),
    Format("odt", "office.odf:read_odt", signs.is_odf("text"), "odt ott", f"{_ODF}text"),
    Format("odp", "office.odf:read_odp", signs.is_odf("presentation"), "odp",
           f"{_ODF}presentation"),
    Format("ods", "sheets.ods:read_ods", signs.is_odf("spreadsheet"), "ods", f"{_ODF}spreadsheet"),
    Format("xls", "sheets.xls:read_xls", signs.is_xls, "xls"),
)
"""Known by their content. One that is only called so is damaged, and its reader says that."""

TEXT_FORMATS = (
    Format("feed", "feed:read_feed", signs.is_feed, "rss atom", rows="feed:entry_rows"),
    Format("html", "html:read_html", signs.is_html, "html htm xhtml"),
    Format("markdown", "text:read_markdown", signs.is_markdown, "md markdown"),
    Format("openapi", "openapi:read_openapi", signs.is_openapi, types="vnd.oai.openapi openapi"),
    # Windows gives a CSV file the type of Excel's own.
    Format("csv", "sheets.csv:read_csv", signs.is_csv, "csv tsv", "csv x-csv vnd.ms-excel"),
    Format("json", "data:read_json", signs.is_json, "json", rows="data_rows:json_rows"),
    Format("text", "text:read_text", lambda _: True, "txt xml yaml yml", "yaml x-yaml toml"),
)
"""The first that fits is taken."""
# fmt: on

FORMATS = BINARY_FORMATS + TEXT_FORMATS
