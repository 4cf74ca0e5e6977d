"""The ZIP file that an office document is, checked before any library unpacks it."""

import posixpath
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BytesIO

from lxml import etree
from lxml.etree import _Element as Element

from researchbot.reading.documents.served import Served
from researchbot.reading.metadata import iso_date, language_tag, tidy
from researchbot.reading.page import Kind, Page, UnreadableError

MAX_UNPACKED = 256 * 2**20
MAX_GROWTH = 150
"""Real documents unpack to 5 to 30 times their size."""
ALWAYS_ALLOWED = 8 * 2**20
MAX_MEMBERS = 20_000


class OfficePackage:
    def __init__(self, body: bytes) -> None:
        self._zip = zipfile.ZipFile(BytesIO(body))
        members = self._zip.infolist()
        self.names = frozenset(member.filename for member in members)
        # zipfile stops at the size that a member declares, but only with these two methods.
        if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
            raise zipfile.BadZipFile
        if len(members) > MAX_MEMBERS:
            raise UnreadableError(f"the document has over {MAX_MEMBERS:,} parts")
        size = sum(member.file_size for member in members)
        limit = min(MAX_UNPACKED, max(ALWAYS_ALLOWED, MAX_GROWTH * len(body)))
        if size > limit:
            raise UnreadableError(
                f"the document unpacks to {size >> 20:,} MiB, "
                f"over the {limit >> 20} MiB allowed for a file of its size"
            )

    @property
    def is_locked(self) -> bool:
        manifest = self.read("META-INF/manifest.xml") if "mimetype" in self.names else b""
        return b"encryption-data" in manifest

    def read(self, name: str) -> bytes:
        """Empty for a part that is missing."""
        return self._zip.read(name) if name in self.names else b""

    def xml(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.read(name) or b"<missing/>", parser)

    def targets(self, name: str) -> dict[str, str]:
        """Return what a part refers to, by id: other parts' names, and outside addresses."""
        folder, file = posixpath.split(name)
        found = {}
        for relation in self.xml(f"{folder}/_rels/{file}.rels"):
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[relation.get("Id", "")] = target
        return found

    def describe(self, page: Page) -> None:
        """Both families of formats keep their properties under Dublin Core's names."""
        root = self.xml("meta.xml" if "meta.xml" in self.names else "docProps/core.xml")
        told = {etree.QName(node).localname: tidy(node.text) for node in root.iter("{*}*")}
        page.title = told.get("title") or page.title
        page.author = told.get("initial-creator") or told.get("creator")
        page.description = told.get("subject")
        page.language = language_tag(told.get("language"))
        page.date = iso_date(told.get("created") or told.get("creation-date"))


def read_package(served: Served, kind: Kind, read: Callable[[OfficePackage], Page]) -> Page:
    with faults_as_damage(kind):
        package = OfficePackage(served.body)
        if package.is_locked:
            return read_locked(served, kind)
        page = read(package)
        package.describe(page)
    page.title = page.title or served.name
    return page


def read_locked(served: Served, kind: Kind = "office") -> Page:
    return Page(served.url, kind, "", served.name, flags=["locked"])


@contextmanager
def faults_as_damage(kind: Kind) -> Iterator[None]:
    """The libraries raise whatever error a broken file happens to cause."""
    try:
        with warnings.catch_warnings(action="ignore"):  # They list each feature that they skip.
            yield
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:
        raise UnreadableError(f"the {kind.upper()} file is damaged") from error
