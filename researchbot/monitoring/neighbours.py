"""Holds the changes of sources on one site against each other."""

from collections import Counter, defaultdict

from researchbot.archive.notebook import Notebook
from researchbot.changes.crowds import MANY, Imprint
from researchbot.crawl.examining import RECALLED, overrule
from researchbot.monitoring.findings import Finding
from researchbot.monitoring.verdicts import conclude
from researchbot.sources.collection import Source
from researchbot.store.folder import Archive
from researchbot.urls import origin_of


class Neighbours:
    """A change that the site's other pages could explain waits until they have been checked."""

    def __init__(self, archive: Archive, sources: list[Source]) -> None:
        self._archive = archive
        self._counts = Counter(origin_of(source.url) for source in sources)
        self._imprints: defaultdict[str, list[Imprint]] = defaultdict(list)
        self.held: list[Finding] = []

    def holds(self, finding: Finding) -> bool:
        origin = origin_of(finding.source.url)
        imprint = finding.judgement.sifting.imprint if finding.judgement else None
        if imprint is None or self._counts[origin] < MANY:
            return False
        if imprint.replaced or imprint.outer:
            self._imprints[origin].append(imprint)
        if not (imprint.is_suspect and finding.is_news):
            return False
        self.held.append(finding)
        return True

    def settle(self) -> None:
        for finding in self.held:
            others = self._imprints[origin_of(finding.source.url)][-RECALLED:]
            notebook = Notebook(self._archive, finding.source.source_hash)
            if finding.judgement and overrule(finding.judgement, others, notebook):
                conclude(finding)
