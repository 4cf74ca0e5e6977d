"""Reporting that a source can't be reached, and that it can again."""

from researchbot.archive.checks import Checks
from researchbot.monitoring.findings import Finding
from researchbot.monitoring.session import Session
from researchbot.notify import quoting, texts
from researchbot.notify.events import EventKind, Occurrence
from researchbot.notify.outbox import Notice
from researchbot.sources.collection import Source
from researchbot.text import plural
from researchbot.times import show_time

_FIRST = "first"
"""Stands for an outage's number in the events of a source that was never acquired."""


def report(session: Session, finding: Finding) -> str:
    source, watch, check, outbox = finding.source, finding.watch, finding.check, session.outbox
    while True:  # The count starts again if the state was deleted.
        watch.outages += 1
        issue = texts.access_problem(source, watch.outages, check)
        known = outbox.get(issue.key)
        if known is None or known.state == "open":
            break
    watch.access_issue = issue.key
    event = _event(session, source, "access-problem", str(watch.outages), issue.key)
    event.detail = f"{check.reason} ({check.cause}). {texts.advice(check)}"
    files = Checks(session.archive, source.source_hash).files(watch)
    outbox.post(Notice(event=event, issue=issue), files)
    finding.notes.append(f"filed {outbox.path(issue.key)}")
    return issue.key


def note_gone(session: Session, finding: Finding, key: str) -> None:
    outbox = session.outbox
    news = texts.comment("gone", "The problem has changed.", *texts.failure(finding.check))
    known = outbox.get(key)
    if known and "**Problem**: gone" not in known.body and outbox.comment(key, news):
        finding.notes.append(f"commented on {outbox.path(key)}")


def recover(session: Session, finding: Finding) -> None:
    source, watch, outbox = finding.source, finding.watch, session.outbox
    key, watch.access_issue = watch.access_issue, None
    if key is None:
        return
    said = f"The source was checked again on {show_time(finding.check.at)}."
    event = _event(session, source, "recovered", str(watch.outages), key)
    notice = Notice(event=event, comment=texts.comment("recovered", said), manner="close")
    outbox.post(notice, Checks(session.archive, source.source_hash).files(watch))
    finding.notes.append(f"recovered, closed {outbox.path(key)}")


def fail_acquisition(session: Session, source: Source, error: str) -> None:
    """Say so once, on the issue that asks for the acquisition."""
    said = "`researchbot run` could not acquire the source, and tries again each time:"
    comment = texts.comment("failed", said, quoting.block([error]))
    issue = session.outbox.get(texts.initial_key(source))
    if issue and comment.marker not in (one.marker for one in issue.comments):
        event = _event(session, source, "access-problem", _FIRST, issue.key)
        event.detail = f"It could not be fetched for the first time: {error[:300]}"
        session.outbox.post(Notice(event=event, comment=comment))


def close_acquisition(session: Session, source: Source) -> None:
    """It is an alert only for those who heard that it had failed."""
    outbox, key = session.outbox, texts.initial_key(source)
    summary = f"Acquired: {plural(max(source.total_pages_acquired, 1), 'page')}."
    if source.acquired_path:
        summary += f" The source's own page is in {quoting.code(source.acquired_path)}."
    comment = texts.comment("acquired", summary)
    if outbox.journal.path(_event(session, source, "access-problem", _FIRST, key).id).exists():
        event = _event(session, source, "recovered", _FIRST, key)
        outbox.post(Notice(event=event, comment=comment, manner="close"))
    else:
        outbox.comment(key, comment, close=True)


def _event(
    session: Session, source: Source, kind: EventKind, outage: str, issue: str
) -> Occurrence:
    name = f"access-{outage}-{'over' if kind == 'recovered' else 'begun'}"
    step = session.outbox.journal.count(source.source_hash, "access")
    return Occurrence.about(source, kind, name, step=step, issue=issue)
