"""Tells a fault of our own, such as a dead network, from faults of the sources."""

from researchbot.archive.checks import Checks
from researchbot.monitoring.findings import Finding
from researchbot.monitoring.session import Session
from researchbot.notify import texts
from researchbot.notify.events import Occurrence
from researchbot.notify.outbox import Notice
from researchbot.times import now, show_time
from researchbot.urls import origin_of

MANY_HOSTS = 5
_MONITOR = "monitor"
"""Stands for a source's hash in events that are about no source."""
_ANSWERED = (None, "gone", "login", "selector-missing", "unreadable")


class Outage:
    """Failures that could be ours are held back until the run has seen every host."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.held: list[Finding] = []
        self._answered: set[str] = set()
        self._failed: dict[str, str] = {}

    def holds(self, finding: Finding) -> bool:
        origin = origin_of(finding.source.url)
        if finding.check.cause in _ANSWERED:
            self._answered.add(origin)
            return False
        # Backoff gathers long-dead sources into the same run. They are no evidence.
        if not finding.source.check_failures:
            self._failed[origin] = finding.check.reason
        self.held.append(finding)
        return True

    def settle(self) -> None:
        """Decide whose fault the held failures are, and open or close the one issue."""
        session = self._session
        failed = {host: why for host, why in self._failed.items() if host not in self._answered}
        hosts = len(failed) + len(self._answered)
        ours = len(failed) >= MANY_HOSTS and len(failed) * 2 > hosts
        session.cut_short = ours
        for finding in self.held:
            finding.our_fault = ours
        if ours:
            session.report.problems.append(
                f"{len(failed):,} of {hosts:,} hosts failed at once, so the fault is probably on "
                f"this side (such as: {next(iter(failed.values()))})"
            )
        if session.dry_run or not (ours or self._answered):
            return
        with Checks(session.archive, _MONITOR).lock():
            session.outbox.finish(_MONITOR)
            self._report(hosts, failed if ours else {})

    def _report(self, hosts: int, failed: dict[str, str]) -> None:
        outbox = self._session.outbox
        issues = outbox.scan("monitor-problem")[0]
        still_open = [issue.key for issue in issues if issue.state == "open"]
        if still_open or failed:
            self._session.admit("report_source_access_problem", None)
        if failed and not still_open:
            key = f"monitor-problem-{now():%Y%m%d}-{len(issues) + 1}"
            detail = self._session.report.problems[-1]
            event = Occurrence(id=f"{_MONITOR}/{key}", kind="outage", issue=key, detail=detail)
            outbox.post(Notice(event=event, issue=texts.monitor_problem(key, hosts, failed, now())))
        for key in () if failed else still_open:
            comment = texts.comment("recovered", f"Hosts answered again on {show_time(now())}.")
            event = Occurrence(id=f"{_MONITOR}/{key}-over", kind="recovered", issue=key)
            outbox.post(Notice(event=event, comment=comment, manner="close"))
