"""What counts when the same commits were audited more than once."""

from __future__ import annotations

from collections.abc import Iterable

from sofagent_tui.core.audit.reports.report import ALONE, Report


def latest_of_each(reports: Iterable[Report]) -> list[Report]:
    """The reports in their order, with only the latest of those that audited the same commits."""
    reports = list(reports)
    latest = {_subject(r): r for r in sorted((r for r in reports if r.commit), key=lambda r: r.time or 0)}
    made = set(map(_likeness, latest.values()))

    def counts(report: Report) -> bool:
        if report.commit:
            return latest[_subject(report)] is report
        return report.trigger != "hook" or report.verdict == "fail" or _likeness(report) not in made

    return list(filter(counts, reports))


def still_failing(reports: Iterable[Report]) -> list[Report]:
    """The failed audits that no later audit of the same commits has replaced."""
    return [report for report in latest_of_each(reports) if report.verdict == "fail"]


def repeated(newest_first: Iterable[Report]) -> dict[str, str]:
    """The id of each report that a later one repeats word for word, with the id of that later one."""
    latest: dict[Report, str] = {}
    repeats = {}
    for report in (report for report in newest_first if report.commit):
        said = report._replace(id="", time=None, range=ALONE if _is_alone(report) else None)
        if (kept := latest.setdefault(said, report.id)) != report.id:
            repeats[report.id] = kept
    return repeats


def _subject(report: Report) -> tuple[object, ...]:
    return report.project, report.base, report.commit, _is_alone(report)


def _likeness(report: Report) -> tuple[object, ...]:
    """What the hook's audit has in common with a later one of the commit that it let through."""
    return report.project, report.base, (report.message or "").strip().partition("\n")[0]


def _is_alone(report: Report) -> bool:
    return (report.range or "").endswith(ALONE)
