"""Counting reports: by day, and by rule."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from sofagent_tui.core.audit.reports.repeats import latest_of_each
from sofagent_tui.core.audit.reports.report import VERDICTS, Report


class Day(NamedTuple):
    date: date
    passed: int
    warned: int
    failed: int


class Rate(NamedTuple):
    rule: str
    fired: int
    of: int
    """The audits in which the rule really ran."""


def by_day(reports: Iterable[Report], now: float, days: int) -> list[Day]:
    """Every local day up to today, oldest first, empty ones too. A commit counts on its own day."""
    counts = Counter(
        (date.fromtimestamp(at), r.verdict) for r in latest_of_each(reports) if (at := r.date) is not None
    )
    dates = (date.fromtimestamp(now) - timedelta(days=back) for back in reversed(range(days)))
    return [Day(day, *(counts[day, verdict] for verdict in VERDICTS)) for day in dates]


def top_rules(reports: Iterable[Report]) -> list[Rate]:
    """The rules that fired, the most frequent first. A waived finding does not count."""
    fired: Counter[str] = Counter()
    alike: Counter[tuple[str, ...]] = Counter()
    for report in latest_of_each(reports):
        rules = report.fired if report.findings else []
        fired.update(rules)
        alike[report.checked + tuple(rule for rule in rules if rule not in report.checked)] += 1
    rates = (Rate(rule, n, sum(m for ran, m in alike.items() if rule in ran)) for rule, n in fired.items())
    return sorted(rates, key=lambda rate: (-rate.fired, rate.of, rate.rule))
