"""Tells a fault of our own, such as a dead network, from faults of the sources."""

from researchbot.monitoring.findings import Finding
from researchbot.monitoring.session import Session
from researchbot.notify import texts
from researchbot.times import now, show_time
from researchbot.urls import origin_of

MANY_HOSTS = 5
_ANSWERED = (None, "gone", "selector-missing", "unreadable")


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
        with session.archive.lock("outage"):
            issues = session.outbox.scan("monitor-problem")[0]
            still_open = [issue.key for issue in issues if issue.state == "open"]
            if still_open or ours:
                session.admit("report_source_access_problem", None)
            if ours and not still_open:
                key = f"monitor-problem-{now():%Y%m%d}-{len(issues) + 1}"
                session.outbox.file(texts.monitor_problem(key, hosts, failed, now()))
            for key in () if ours else still_open:
                said = f"Hosts answered again on {show_time(now())}."
                session.outbox.comment(key, texts.comment("recovered", said), close=True)
