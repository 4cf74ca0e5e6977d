"""Checks every file of an archive against its recorded hashes."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from researchbot.archive.checks import Checks, Versions
from researchbot.archive.crawl_state import StateFiles, crawl_hashes, is_crawling
from researchbot.archive.evidence import sha256
from researchbot.archive.registry import Entry, Registry, Version, read_batch
from researchbot.errors import ResearchbotError
from researchbot.sources.collection import Sources
from researchbot.store.files import DamagedError
from researchbot.store.folder import Archive


@dataclass
class Findings:
    crawls: int = 0
    urls: int = 0
    versions: int = 0
    problems: list[str] = field(default_factory=list)


def verify(archive: Archive, only: str | None = None) -> Findings:
    """Check the whole archive, or the crawl with the source hash `only`."""
    findings = Findings()
    if only is None:
        findings.problems += map(str, Sources(archive).load()[1])
    checked: set[str] = set()
    for source_hash in [only] if only else crawl_hashes(archive):
        findings.crawls += 1
        for entry in _entries(archive, source_hash, findings):
            findings.urls += 1
            last = entry.versions[-1] if entry.versions else None
            if (entry.path, entry.content_hash) != (last and last.path, last and last.content_hash):
                findings.problems.append(f"{entry.url}: its entry disagrees with its last version")
            for version in entry.versions:
                checked.add(version.path)
                findings.problems += _faults(archive, version.path, version, entry.url)
    # Folders that no entry names are evidence too: earlier readings, or pages of a killed run.
    for folder in archive.evidence.glob(f"*/{only or '*'}/?/??/*-*"):
        path = folder.relative_to(archive.root).as_posix()
        if path not in checked:
            checked.add(path)
            findings.problems += _faults(archive, path, None, None)
    for folder in sorted(archive.checks.glob(f"{only or '*'}/")):
        for path in sorted(_kept_responses(archive, folder, findings)):
            checked.add(path)
            findings.problems += _faults(archive, path, None, None)
    findings.versions = len(checked)
    return findings


def _kept_responses(archive: Archive, folder: Path, findings: Findings) -> set[str]:
    """The responses that the monitor kept for one source, or that its records say it kept."""
    checks = Checks(archive, folder.name)
    named = {check.version for check in checks}
    try:
        watch = checks.watch()
        named |= {watch.baseline, watch.previous}
    except ResearchbotError as error:
        findings.problems.append(str(error))
    # metadata.json is written last. Without it, a folder that nothing names is a killed run's.
    whole = (file.parent.relative_to(archive.root) for file in folder.glob("*/metadata.json"))
    named |= {path.as_posix() for path in whole}
    return {path for path in named if path and not path.startswith("evidence/")}


def _entries(archive: Archive, source_hash: str, findings: Findings) -> Iterator[Entry]:
    files, state = StateFiles(archive, source_hash), None
    try:
        state = files.read()
        if state is None:
            raise DamagedError(f"{files.path}: the file is missing")
        if not is_crawling(archive, source_hash):
            for _ in files.frontier(state):
                pass
    except ResearchbotError as error:
        findings.problems.append(str(error))
    count, registry = 0, Registry(archive, source_hash)
    for path in registry.files():
        try:
            batch = read_batch(path)
        except DamagedError as error:
            findings.problems.append(str(error))
            state = None
        else:
            count += len(batch)
            yield from batch
    if state is not None and count < state.registry_count:
        wanted = (registry.file(number) for number in range(len(registry.files()) + 1))
        gap = next(path for path in wanted if not path.exists())
        findings.problems.append(
            f"{gap} or an entry before it is missing: the registry has {count:,} of its "
            f"{state.registry_count:,} entries"
        )


def _faults(archive: Archive, path: str, version: Version | None, url: str | None) -> list[str]:
    evidence, faults = Versions(archive), []
    try:
        recorded = version or evidence.metadata(path)
        if sha256(evidence.read(path, "content.md")) != recorded.content_hash:
            faults.append(f"{path}/content.md: its hash is not the one recorded")
    except ResearchbotError as error:
        faults.append(str(error))
    try:
        evidence.capture(path)
        metadata = evidence.metadata(path)
        hashes = (metadata.content_hash, metadata.original_hash)
        if version is not None and hashes != (version.content_hash, version.original_hash):
            faults.append(f"{path}/metadata.json: its hashes are not those in the registry")
    except ResearchbotError as error:
        faults.append(str(error))
    return [f"{fault} ({url})" if url else fault for fault in dict.fromkeys(faults)]
