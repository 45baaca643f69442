"""The report as every format gets it: a title, a few figures, and its tables."""

from __future__ import annotations

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from sofagent_tui.core.audit.chains.result import status_word
from sofagent_tui.core.audit.period.gathering import Period
from sofagent_tui.core.audit.period.tables import TONES, Table, clean, tables_of
from sofagent_tui.core.base.i18n import _, local
from sofagent_tui.core.calls.records import MAY_RUN
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.env.projects import name_of

_ALWAYS = ("findings", "unaudited", "waived", "calls", "models", "chains", "commits")
"""The tables that stand even when they are empty, as that is news too."""


class Figure(NamedTuple):
    label: str
    value: str
    remark: str
    tone: str = ""


class Outline(NamedTuple):
    title: str
    subtitle: str
    figures: list[Figure]
    tables: list[Table]


def outline_of(period: Period, places: Places) -> Outline:
    first, last = (f"{datetime.fromtimestamp(at):%Y-%m-%d %H:%M}" for at in (period.since, period.until - 1))
    made = f"{datetime.fromtimestamp(period.made_at).astimezone():%Y-%m-%d %H:%M UTC%z}"
    return Outline(
        _("{project}: what was committed, and how it was checked", project=clean(name_of(period.project))),
        _(
            "From {first} to {last}, on this machine only. Made by sofagent-tui at {made}.",
            first=first,
            last=last,
            made=made,
        ),
        [*_of_commits(period), _of_calls(period), _of_cost(period), _of_chains(period)],
        [table for table in tables_of(period, places) if table.rows or table.name in _ALWAYS],
    )


def _of_commits(period: Period) -> list[Figure]:
    n = Counter(made.standing for made in period.commits)
    verdicts = _(
        "{passed:,} pass, {warned:,} warn, {failed:,} fail",
        passed=n["pass"],
        warned=n["warn"],
        failed=n["fail"],
    )
    if n["empty"]:
        verdicts = _("{verdicts}; {n:,} with no changes", verdicts=verdicts, n=n["empty"])
    findings = [finding for report in period.reports for finding in report.findings]
    levels = Counter(finding.level for finding in findings if not finding.waived)
    stopped = sum(report.trigger == "hook" and report.verdict == "fail" for report in period.loose)
    remark = _(
        "{waived:,} more waived; the hook stopped {n:,} {n:commit|commits}",
        waived=len(findings) - levels.total(),
        n=stopped,
    )
    share = _("of {n:,} {n:commit|commits} with changes", n=n.total() - n["empty"])
    return [
        Figure(_("Commits"), f"{n.total():,}", verdicts),
        Figure(
            _("Findings"), f"{levels.total():,}", remark, "bad" if levels["fail"] else "warn" * bool(levels)
        ),
        Figure(_("Unaudited"), f"{n['unaudited']:,}", share, "warn" * bool(n["unaudited"])),
    ]


def _of_calls(period: Period) -> Figure:
    n = Counter(call.state for call in period.calls)
    remark = _(
        "{approved:,} approved, {passed:,} passed by a waiver or the policy, {other:,} not let through",
        approved=n["approved"],
        passed=n["waived"] + n["passed"],
        other=n.total() - sum(n[state] for state in MAY_RUN),
    )
    return Figure(_("Grave calls"), f"{n.total():,}", remark)


def _of_cost(period: Period) -> Figure:
    total = period.days.total
    if not period.days.groups:
        return Figure(_("Cost"), _("unknown"), _("no transcript shows any use"))
    remark = _("{n:,} tokens", n=sum(total.tokens))
    if total.unpriced:
        remark = clean(
            _("{cost}; there is no price for {models}", cost=remark, models=", ".join(total.unpriced))
        )
    return Figure(_("Cost"), local(total.cost_text), remark)


def _of_chains(period: Period) -> Figure:
    status, records = period.chains.status, sum(chain.records for chain in period.chains.chains)
    remark = _("{n:,} {n:record|records}", n=records)
    return Figure(_("Chains of evidence"), local(status_word(status)), remark, TONES.get(status, ""))
