"""What a bundle says to its reader: index.html, README.txt and CITATION.txt."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple

from researchbot import __version__
from researchbot.archive.attached.offline import POLICY
from researchbot.archive.bundle.exhibits import Exhibit
from researchbot.archive.history import History, VersionDiff, WordPassage
from researchbot.archive.seals.timestamps import Timestamp
from researchbot.changes.words import WordRun
from researchbot.text import plural, printable
from researchbot.times import now, show_time

_TAGS = {"same": "span", "removed": "del", "added": "ins"}
_ENDINGS = {"removed": "found removed", "moved": "found moved", "dropped": "no longer archived"}
_LABELS = {"view.html": "View the page", "screenshot.png": "Screenshot", "content.md": "Its text"}


class SealFacts(NamedTuple):
    sealed_at: datetime
    signature: Timestamp | None


@dataclass
class Dossier:
    history: History
    exhibits: list[Exhibit]
    diffs: list[VersionDiff]
    """From each exhibit to the next."""
    seals: dict[str, SealFacts]

    def signature(self, exhibit: Exhibit) -> Timestamp | None:
        return self.seals[exhibit.seal].signature if exhibit.seal else None

    def citations(self) -> str:
        return "\n".join(f"{_citation(exhibit)}\n" for exhibit in self.exhibits)

    def readme(self) -> str:
        return _template("README.txt").substitute(
            url=printable(self.history.url),
            made=f"researchbot {__version__} on {show_time(now())}",
            commands="\n".join(line for one in self.exhibits for line in self._commands(one)),
        )

    def as_html(self) -> str:
        diffs = [None, *self.diffs]
        sections = (self._section(*pair) for pair in zip(self.exhibits, diffs, strict=True))
        return _template("index.html").substitute(
            policy=POLICY,
            title=escape(self.exhibits[-1].metadata.title or self.history.url),
            url=escape(self.history.url),
            count=plural(len(self.exhibits), "version"),
            total=f"{len(self.history.periods):,}",
            versions="\n".join(line for section in sections for line in section),
            readme=escape(self.readme()),
        )

    def _commands(self, exhibit: Exhibit) -> Iterator[str]:
        folder, seal = exhibit.folder, f"seals/{exhibit.seal}"
        yield f"    # Version {exhibit.number}"
        yield f"    {_find_hash(f'{folder}/{exhibit.original}', f'{folder}/metadata.json')}"
        yield f"    {_find_hash(f'{folder}/content.md', f'{folder}/metadata.json')}"
        if exhibit.seal:
            yield f"    {_find_hash(f'{folder}/metadata.json', f'{seal}/seal.txt')}"
        if self.signature(exhibit):
            signed = f"-data {seal}/seal.txt -in {seal}/seal.tsr"
            yield f"    openssl ts -verify {signed} -CAfile ROOT.pem"

    def _section(self, exhibit: Exhibit, diff: VersionDiff | None) -> Iterator[str]:
        yield f"<h2>Version {exhibit.number}: {show_time(exhibit.first_seen)}</h2><dl>"
        for name, fact in self._facts(exhibit):
            yield f"<dt>{name}</dt><dd>{escape(fact)}</dd>"
        labels = _LABELS | {exhibit.original: "The original", "metadata.json": "Date and headers"}
        links = (
            f'<a href="{exhibit.folder}/{name}">{label}</a>'
            for name, label in labels.items()
            if name in exhibit.files
        )
        yield f"</dl><p>{' · '.join(links)}</p>"
        if diff:
            yield f"<h3>What changed since version {exhibit.number - 1}</h3>"
            yield from map(_passage, diff.passages)
            if not diff.passages:
                yield "<p>The files differ, but no words do.</p>"
            if diff.noise:
                left_out = plural(len(diff.noise), "difference")
                yield f"<p>Not shown: {left_out} in clocks, counters, menus and the like.</p>"

    def _facts(self, exhibit: Exhibit) -> Iterator[tuple[str, str]]:
        period, metadata = exhibit.period, exhibit.metadata
        yield "Address", metadata.url
        yield "These files were fetched", show_time(metadata.fetched_at)
        if len(period.seen) > 1:
            yield "Last seen to say the same", show_time(period.seen[-1])
        for span in self.history.spans:
            if span.period is period and span.ending and span.until:
                yield _ENDINGS[span.ending].capitalize(), show_time(span.until)
        if metadata.rendered:
            yield (
                "Note",
                "The original is the page after its scripts had run, not as it was served.",
            )
        yield "Sealed", show_time(self.seals[exhibit.seal].sealed_at) if exhibit.seal else "No"
        signed = self.signature(exhibit)
        unsigned = "No. Its dates rest on the word of whoever keeps the archive."
        yield "Signed", f"{show_time(signed.at)}, by {signed.signer}" if signed else unsigned
        yield "Cite as", _citation(exhibit)


def _template(name: str) -> Template:
    return Template(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _find_hash(file: str, listing: str) -> str:
    return f'grep "$(sha256sum {file} | cut -c1-64)" {listing}'


def _citation(exhibit: Exhibit) -> str:
    metadata = exhibit.metadata
    author = f"{metadata.author}. " if metadata.author else ""
    return printable(
        f"{author}“{metadata.title or metadata.url}”. {metadata.url}. Retrieved "
        f"{show_time(metadata.fetched_at)}. Archived version {exhibit.period.id}, SHA-256 "
        f"{metadata.original_hash}."
    )


def _passage(passage: WordPassage) -> str:
    runs = list(passage.words)
    if passage.kind == "edited":
        runs += [WordRun("removed", f" {link}") for link in passage.links_removed]
        runs += [WordRun("added", f" {link}") for link in passage.links_added]
    words = "".join(f"<{_TAGS[kind]}>{escape(text)}</{_TAGS[kind]}>" for kind, text in runs)
    place = "; ".join(filter(None, [passage.section, "moved" if passage.kind == "moved" else ""]))
    return f'<p class="diff"><small>{escape(place)}</small>{words}</p>'
