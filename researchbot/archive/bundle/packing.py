"""Gathers a bundle's files, and writes them with their hashes."""

from itertools import pairwise
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from researchbot.archive.bundle.exhibits import Exhibit, Exhibitor
from researchbot.archive.bundle.wording import Dossier, SealFacts
from researchbot.archive.evidence import sha256
from researchbot.archive.history import Histories, History, Period, diff_periods
from researchbot.archive.seals.chain import SEAL, SIGNATURE, Chain
from researchbot.archive.seals.coverage import Coverage
from researchbot.archive.seals.timestamps import TimestampError, check_timestamp
from researchbot.store.files import DamagedError


def write_bundle(
    histories: Histories, history: History, periods: list[Period], file: IO[bytes]
) -> Dossier:
    archive, chain = histories.archive, Chain(histories.archive)
    coverage = Coverage(archive, histories.index)
    coverage.follow(chain.head())
    exhibitor, exhibits = Exhibitor(archive, coverage), []
    with ZipFile(file, "w", ZIP_DEFLATED) as bundle:
        packer = _Packer(bundle)
        for number, period in enumerate(periods, 1):
            exhibit, files = exhibitor.prepare(number, period)
            exhibits.append(exhibit)
            for name, content in files.items():
                packer.add(f"{exhibit.folder}/{name}", content)
        diffs = [diff_periods(archive, history, old, new) for old, new in pairwise(periods)]
        dossier = Dossier(history, exhibits, diffs, _add_seals(packer, chain, exhibits))
        packer.add("index.html", dossier.as_html().encode())
        packer.add("README.txt", dossier.readme().encode())
        packer.add("CITATION.txt", dossier.citations().encode())
        bundle.writestr("SHA256SUMS", "".join(packer.sums))
    return dossier


class _Packer:
    def __init__(self, bundle: ZipFile) -> None:
        self._bundle = bundle
        self.sums: list[str] = []

    def add(self, name: str, content: bytes) -> None:
        self._bundle.writestr(name, content)
        self.sums.append(f"{sha256(content)}  {name}\n")


def _add_seals(packer: _Packer, chain: Chain, exhibits: list[Exhibit]) -> dict[str, SealFacts]:
    """A seal's list of contents stays behind, as it names the archive's other pages."""
    wanted = {name for one in exhibits for name in (one.seal, *one.other_seals) if name}
    facts = {}
    for seal in chain.back_from(chain.head()) if wanted else ():
        if (name := str(seal.name)) in wanted:
            content, signature = (seal.folder / SEAL).read_bytes(), seal.folder / SIGNATURE
            packer.add(f"seals/{name}/{SEAL}", content)
            facts[name] = SealFacts(seal.sealed_at, None)
            if signature.exists():
                packer.add(f"seals/{name}/{SIGNATURE}", reply := signature.read_bytes())
                try:
                    facts[name] = SealFacts(seal.sealed_at, check_timestamp(reply, content))
                except TimestampError as error:
                    raise DamagedError(f"{signature}: {error}") from None
        if len(facts) == len(wanted):
            break
    return facts
