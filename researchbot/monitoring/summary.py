"""The closing lines of a monitor run. When nothing happened there are none, so cron stays quiet."""

from collections import Counter

from researchbot.monitoring.findings import MonitorReport, Result
from researchbot.text import plural

MAX_LINES = 100
_QUIET = ("unchanged", "noise", "flapping")


def summarize(report: MonitorReport, *, verbose: bool = False) -> list[str]:
    verbose = verbose or report.dry_run
    lines = [_line(result) for result in report.results if result.notes or _shown(result, verbose)]
    if len(lines) > MAX_LINES and not verbose:
        lines[MAX_LINES:] = [f"... and {len(lines) - MAX_LINES:,} more; see `researchbot status`."]
    if not (lines or verbose):
        return []
    counts = Counter(result.verdict for result in report.results)
    parts = [f"{count:,} {verdict}" for verdict, count in counts.most_common()]
    total = (
        f"{plural(len({result.url for result in report.results}), 'source')}: {', '.join(parts)}."
    )
    lines.append(total if parts else "No check is due.")
    if report.postponed:
        lines.append(f"Left for the next run: {plural(report.postponed, 'source')}.")
    return [*lines, "This was a dry run: nothing was written."] if report.dry_run else lines


def _shown(result: Result, verbose: bool) -> bool:
    """A failure is mentioned until it has its issue."""
    return verbose or (result.verdict == "failed" and result.issue is None)


def _line(result: Result) -> str:
    details = [f"{result.cause}: {result.reason}"] if result.cause else []
    if result.verdict in _QUIET and not result.notes:
        details = sorted({noise.reason for noise in result.noise}) or [f"by {result.method}"]
    elif result.reason and not (result.cause or result.notes):
        details = [result.reason]
    said = "; ".join(details + result.notes)
    return f"{result.verdict:9} {result.url}" + (f" ({said})" if said else "")


def problem_text(problems: list[str]) -> str:
    distinct = list(dict.fromkeys(problems))
    more = f"; and {len(distinct) - 20:,} more" if len(distinct) > 20 else ""
    return "; ".join(distinct[:20]) + more
