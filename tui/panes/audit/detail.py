"""A report as a page: its findings first, then its facts, then the diff."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sofagent_tui.core.audit.chains.result import TAMPERED, Flaw
from sofagent_tui.core.audit.reports.catalog import CATALOG
from sofagent_tui.core.audit.reports.diffs import FileDiff, Shown
from sofagent_tui.core.audit.reports.report import STAGED, Finding, Report, trigger_word, verdict_word
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.env.projects import name_of
from sofagent_tui.core.node.links import Link
from sofagent_tui.tui.panes.audit.feeds import UNAUDITED
from sofagent_tui.tui.trail import origin_fields
from sofagent_tui.widgets.blocks import Block, Heading, Indented, fields, lines_of
from sofagent_tui.widgets.diff import diff_line
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, joined

TONES = {"pass": "ok", "warn": "warn", "fail": "bad"}
_MOST_OF_A_RULE, _MOST_PATHS, _MOST_MESSAGE_LINES = 30, 20, 20


class Detail(NamedTuple):
    blocks: list[Block]
    places: list[int]
    """The blocks of the diff that findings point to, in the order of the findings."""


def verdict_mark(report: Report) -> Line:
    if report.trigger == UNAUDITED:
        return marked("warn", say("unaudited"))
    if report.trigger == "event":
        return Span("·", "dim"), " ", Span(say("event"), "dim")
    return marked(TONES.get(report.verdict or "", "dim"), verdict_word(report.verdict))


def report_detail(
    report: Report, shown: Shown | None, here: str, flaws: Sequence[Flaw] = (), origin: Sequence[Link] = ()
) -> Detail:
    """Sets a report out as a page.

    `shown` is None until the diff is read. The panel's repository, `here`, goes without saying.
    """
    blocks: list[Block] = [Span(report.title, "bold")] if report.title else []
    blocks += fields(*origin_fields(origin))
    for flaw in flaws:
        tone = "bad" if flaw.status == TAMPERED else "warn"
        warning = say("The chain does not vouch for this record: {why}", why=flaw.message)
        blocks.append(Indented(Span(warning, tone), [*marked(tone), " "]))
    blocks += [*report_summary(report), "", *_facts(report, shown, here)]
    if report.trigger == "event":
        return Detail(blocks, [])
    blocks.append("")
    if not (shown and shown.files):
        blocks.append(Heading(say("Diff")))
    if shown is None:
        return Detail([*blocks, Span(say("Reading the diff…"), "dim")], [])
    if shown.note:
        blocks.append(Span(shown.note, "warn" if shown.commit else "dim"))
    elif not shown.files:
        blocks.append(Span(say("No file changed."), "dim"))
    places: dict[int, int] = {}
    for file in shown.files:
        mine = {n: report.findings[n] for n, name in enumerate(shown.named) if name == file.path}
        _add_file(blocks, file, mine, places)
    if shown.more:
        blocks.append(Span(say("⋯ {n:,} more {n:file|files} not shown", n=shown.more), "dim"))
    return Detail(blocks, list(dict.fromkeys(places[n] for n in sorted(places))))


def report_summary(report: Report) -> list[Block]:
    """The findings, and what could not be checked."""
    return [*_findings(report), *_unchecked(report)]


def _findings(report: Report) -> Iterator[Block]:
    if report.trigger == UNAUDITED:
        yield say("No audit saw this commit. It was made with --no-verify, without the hook, or elsewhere.")
    elif report.verdict == "pass" and not report.findings:
        yield Span(say("No finding in the {n} {n:rule|rules} that ran.", n=len(report.checked)), "dim")
    elif report.verdict and not report.findings:
        yield Span(say("The record names no finding."), "dim")
    groups: dict[tuple[bool, bool, str], list[Finding]] = {}
    for finding in report.findings:
        groups.setdefault((bool(finding.waived), finding.level != "fail", finding.rule), []).append(finding)
    for (waived, mild, rule), findings in sorted(groups.items(), key=lambda group: group[0][:2]):
        about, tone = CATALOG.get(rule), "warn" if mild else "bad"
        title = joined((Span(rule, "bold"), about and Span(about.name, "bold") or ""), " ")
        yield ""
        if waived:
            yield [Span("○ ", "dim"), *title, "  ", Span(say("waived"), "dim")]
        else:
            yield [*marked(tone), " ", *title]
        for finding in findings[:_MOST_OF_A_RULE]:
            yield from _finding(finding)
        if (more := len(findings) - _MOST_OF_A_RULE) > 0:
            yield Indented(Span(say("and {n:,} more", n=more), "dim"), "  ")
        if about and not waived:
            yield Indented(Span(about.explanation, "dim"), "  ")
            yield Indented(about.fix, ["  ", Span("→ ", "accent")])


def _finding(finding: Finding) -> Iterator[Block]:
    first, *rest = lines_of(finding.message)
    yield Indented(joined((finding.place and Span(finding.place, "accent"), first), "  "), "  ")
    yield from (Indented(line, "  ") for line in rest)
    if waived := finding.waived:
        who, until = waived.who or say("unknown"), full_time(waived.until)
        text = say("Waived by {who} until {time}: {reason}", who=who, time=until, reason=waived.reason)
        yield Indented(Span(text, "dim"), "  ")


def _unchecked(report: Report) -> Iterator[Block]:
    if report.unchecked:
        yield from ("", marked("dim", say("Not checked")))
    for why, alike in groupby(sorted(report.unchecked, key=lambda u: u.why), lambda u: u.why):
        yield Indented([" ".join(entry.rule for entry in alike), "  ", Span(why, "dim")], "  ")


def _facts(report: Report, shown: Shown | None, here: str) -> list[Block]:
    commit, audited = (shown and shown.commit) or report.commit, report.trigger != UNAUDITED
    message = (report.message or "").strip()
    lines = message.split("\n")
    listed = not (shown and shown.files) and report.paths
    return fields(
        (say("Time"), full_time(report.time)),
        (say("Source"), joined((report.source, trigger_word(report.trigger))) if audited else None),
        (say("Project"), report.project and name_of(report.project)),
        (say("Repository"), None if report.repository == here else report.repository),
        (say("Range"), say("the staged changes") if report.range == STAGED else report.range),
        (say("Commit"), commit and commit[:12]),
        (say("Parent"), report.base[:12] if report.base and report.range == STAGED and not commit else None),
        (say("Author"), report.actor),
        (say("Committed"), report.committed_at and full_time(report.committed_at) or None),
        (
            say("Message"),
            "\n".join(lines[:_MOST_MESSAGE_LINES]) + " …" * (len(lines) > _MOST_MESSAGE_LINES)
            if message and message != report.title
            else None,
        ),
        (
            say("Files"),
            joined((f"{report.files:,}", ", ".join(report.paths[:_MOST_PATHS]) if listed else ""))
            if report.files is not None
            else None,
        ),
    )


def _add_file(
    blocks: list[Block], file: FileDiff, findings: dict[int, Finding], places: dict[int, int]
) -> None:
    """Adds one file's diff, with each finding under its line, or else under the file's name."""
    numbers, by_line = {line.number for line in file.lines}, dict[int, list[int]]()
    for n, finding in findings.items():
        by_line.setdefault(finding.line if finding.line and finding.line in numbers else -1, []).append(n)

    def point(number: int) -> None:
        at = len(blocks) - 1
        for n in by_line.get(number, ()):
            places[n] = at
            blocks.append(_pointer(findings[n]))

    blocks.append(Heading(f"{file.old_path} → {file.path}" if file.old_path else file.path))
    point(-1)
    for sign, number, text in file.lines:
        if sign == "@":
            blocks.append(Indented(Span(text, "dim"), " " * 6))
        else:
            blocks.append(diff_line(sign, text, number, "bold" if number in by_line else ""))
            point(number)


def _pointer(finding: Finding) -> Block:
    tone = "dim" if finding.waived else TONES.get(finding.level, "warn")
    text = joined((Span(finding.rule, f"{tone} bold"), Span(finding.message, tone)), " ")
    return Indented([*text, " (", say("waived"), ")"] if finding.waived else text, Span("      ▲ ", tone))
