"""Which sources `run` has to fetch, and what it tells their issues afterwards."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from researchbot.archive.checks import Check, Checks, Watch
from researchbot.archive.crawl_state import CrawlState, StateFiles, is_crawling
from researchbot.archive.history import diff_versions, say_the_same
from researchbot.archive.registry import Entry, Registry
from researchbot.crawl.overlooked import overlooked_pages
from researchbot.errors import ResearchbotError
from researchbot.monitoring import toolkit
from researchbot.monitoring.findings import Finding
from researchbot.monitoring.schedule import is_due, next_check, planning
from researchbot.monitoring.session import Session
from researchbot.notify import quoting, texts
from researchbot.sources.collection import Source, Sources
from researchbot.times import is_ahead, now

Reason = Literal["new", "paused", "changed", "scheduled"]

MAX_SITE_DIFFS = 20
_NEVER = datetime.min.replace(tzinfo=UTC)


@dataclass
class Job:
    source: Source
    reason: Reason
    waiting_since: datetime


def plan(session: Session, source: Source, verdict: str | None) -> Job | None:
    """The crawl that a source needs, if any. `verdict` is that of its check in this run."""
    archive, name = session.archive, source.source_hash
    if verdict == "failed" or is_crawling(archive, name):
        return None
    state = StateFiles(archive, name).read()
    since = state.updated_at if state else _NEVER
    if not source.last_content_hash:
        return Job(source, "new", since)
    if verdict is None and source.check_failures:
        return None
    if state and state.status != "completed":
        return Job(source, "paused", since)
    watch = Checks(archive, name).watch()
    if watch.unnoted_issues or verdict in ("changed", "reverted"):
        return Job(source, "changed", since)
    if source.crawlable and (verdict or watch.refresh_due or _is_stale(source, state)):
        return Job(source, "scheduled", since)
    return None


def _is_stale(source: Source, state: CrawlState | None) -> bool:
    if state is None or is_ahead(state.started_at):
        return True
    frequency = source.update_frequency
    return is_due(now(), next_check(state.started_at, frequency), frequency=frequency)


def begin(session: Session, job: Job) -> None:
    """Write down that a refresh is owed, and from when on its findings are news."""
    checks = Checks(session.archive, job.source.source_hash)
    if job.reason in ("changed", "scheduled") and job.source.crawlable:
        watch = checks.watch()
        state = StateFiles(session.archive, job.source.source_hash).read()
        watch.refresh_due = True
        if state and watch.site_reported_at is None:
            watch.site_reported_at = _first_refresh(session, job.source, state) or state.updated_at
        checks.save(watch)


def _first_refresh(session: Session, source: Source, state: CrawlState) -> datetime | None:
    """From when on a site that was only ever crawled by hand has news, if it was crawled again."""
    moments = [state.started_at] if state.refresh else []
    for entry in Registry(session.archive, source.source_hash):
        moments += [version.fetched_at for version in entry.versions[1:2]]
        moments += [entry.gone_at] if entry.gone_at else []
    return min(moments, default=None)


def conclude(session: Session, job: Job, source: Source, error: str | None) -> list[str]:
    """Bring the issues of a source up to date with its crawl. Return what a person should hear."""
    checks = Checks(session.archive, source.source_hash)
    watch = checks.watch()
    finding = Finding(source, watch, Check(at=now(), verdict="acquired"))
    state = StateFiles(session.archive, source.source_hash).read()
    if not source.last_content_hash:
        if error:
            _report_failure(session, finding, error)
        return finding.notes
    if job.reason == "new":
        finding.check.version = source.acquired_path
        checks.append(finding.check)
        frequency = source.update_frequency
        due = next_check(session.started_at, frequency)
        Sources(session.archive).update(source, last_checked=now(), **planning(frequency, due))
    if state and state.status == "completed" and not error:
        toolkit.create_initial_acquisition_issue(session, finding)
        if source.crawlable:
            _report_site(session, finding, state)
        _note_version(session, source, watch, state)
        watch.refresh_due = False
    checks.save(watch)
    return finding.notes


def _report_failure(session: Session, finding: Finding, error: str) -> None:
    """A first acquisition that fails needs a person, so it gets the issue after all."""
    source, check = finding.source, finding.check
    check.verdict, check.reason = "failed", error[:300]
    key = texts.initial_key(source)
    if not session.outbox.get(key):
        toolkit.create_initial_acquisition_issue(session, finding)
    said = "`researchbot run` could not acquire the source, and tries again each time:"
    session.outbox.comment(key, texts.comment("failed", said, quoting.block([error])))
    Checks(session.archive, source.source_hash).append(check)


def _note_version(session: Session, source: Source, watch: Watch, state: CrawlState) -> None:
    archive = session.archive
    start = watch.unnoted_issues and Registry(archive, source.source_hash).start_page()
    if start and start.path and watch.baseline:
        said = f"The page is now stored in {quoting.code(start.path)}."
        if not say_the_same(archive, source, start.path, watch.baseline):
            checks = Checks(archive, source.source_hash)
            if any(
                check.issue in watch.unnoted_issues
                for check in checks
                if check.at > state.started_at
            ):
                return  # The crawl had passed the page before it changed.
            said += " It had changed again by then."
        for key in watch.unnoted_issues:
            session.outbox.comment(key, texts.comment(start.path, said))
    watch.unnoted_issues = []


def _report_site(session: Session, finding: Finding, state: CrawlState) -> None:
    source, watch = finding.source, finding.watch
    since = watch.site_reported_at or _first_refresh(session, source, state)
    watch.site_reported_at = state.updated_at
    if since is None:
        return
    pages: list[texts.PageChange] = []
    news, diffs = False, 0
    overlooked = overlooked_pages(Registry(session.archive, source.source_hash), since)
    for entry in Registry(session.archive, source.source_hash):
        if entry.url not in overlooked and (change := entry.change_since(since)):
            pages.append(texts.PageChange(entry.url, change, entry.content_hash))
            # The start page's own changes are the monitor's, and a dropped page has not changed.
            news = news or (entry.depth != 0 and change != "dropped")
            if change == "changed" and entry.depth != 0 and diffs < MAX_SITE_DIFFS:
                diffs += 1
                _add_passages(session, source, entry, since, pages[-1])
    if not news:
        return
    event = texts.digest(since.isoformat(), sorted((page.url, page.change) for page in pages))
    if watch.unnoted_issues and session.outbox.get(key := watch.unnoted_issues[-1]):
        session.outbox.extend(key, texts.comment(event, *texts.site_sections(pages)))
        return
    issue = texts.site_update(source, event, pages)
    session.outbox.file(issue)
    finding.notes.append(f"filed {session.outbox.path(issue.key)}")


def _add_passages(
    session: Session, source: Source, entry: Entry, since: datetime, page: texts.PageChange
) -> None:
    if before := next((v for v in reversed(entry.versions) if v.fetched_at < since), None):
        try:
            diff = diff_versions(session.archive, source, before.path, entry.versions[-1].path)
        except ResearchbotError:
            return  # The page is still listed.
        page.passages = list(diff.passages)
