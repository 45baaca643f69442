"""`audit`: the built-in audit, of one change or of each commit."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterable, Sequence

from sofagent_tui.core.audit.reports.report import Finding, Report, tally, verdict_word
from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.problems import Problem, UserError
from sofagent_tui.core.base.times import full_time, parse_since, short_time
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser

_EXIT_CODES = {"pass": 0, "warn": 1, "fail": 2}
_COULD_NOT_RUN = 3
_MOST_PROBLEMS = 10


def add_audit(parser: Parser) -> None:
    what = parser.add_mutually_exclusive_group().add_argument
    what("range", nargs="?", metavar="RANGE", help=_("a commit, or a range such as main..HEAD"))
    what("--staged", action="store_true", help=_("audit the staged changes"))
    what(
        "--commit-msg",
        nargs="?",
        const="",
        metavar="FILE",
        help=_("as git's commit-msg hook: staged changes; a warning exits 0"),
    )
    parser.add_argument("--each", action="store_true", help=_("a report for each commit of the range"))
    parser.add_argument(
        "--since", metavar="DATE", help=_("a report for each commit since a date, or of the last 7d")
    )
    parser.add_argument(
        "--format", choices=("text", "json", "sarif"), help=_("what to print; sarif is for CI")
    )
    parser.add_argument("--task", metavar="TEXT", help=_("what the change was meant to do"))
    parser.add_argument("--strict", action="store_true", help=_("let a warning fail"))
    parser.set_defaults(run=_audit)


def _audit(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.core.audit.run import audit

    if args.range == "":
        raise UserError(say("'{name}' names no commit in this repository", name=""))
    hook, form = args.commit_msg is not None, args.format or ("json" if args.json else "text")
    if args.json and form == "text":
        raise UserError(say("--json and --format text do not go together"))
    if args.each or args.since is not None:
        if hook or args.staged:
            raise UserError(say("--each and --since audit commits, not the staged changes"))
        return _audit_each(services, args, form)
    problems: list[Problem] = []
    report = audit(
        services, args.range, args.staged or hook, args.task, args.strict, args.commit_msg, problems
    )
    _warn_of(problems)
    if report.is_of_nothing:
        warn(say("Nothing is staged, so no report was stored.") if args.staged else _empty(args.range))
    if form == "sarif":
        _print_sarif([report], problems)
        return _exit_code(report, hook)
    return 0 if report.is_of_nothing and form == "text" else show_report(report, form == "json", hook)


def _empty(target: str) -> str:
    return say("the range '{range}' holds no commit, so nothing was audited", range=target)


def show_report(report: Report, as_json: bool, hook: bool = False) -> int:
    """Prints a report, and returns its exit code."""
    if as_json:
        print_json(report.as_json())
    else:
        _print_report(report, hook)
    return _exit_code(report, hook)


def _exit_code(report: Report, hook: bool = False) -> int:
    code = _EXIT_CODES[report.verdict or "fail"]
    # Git blocks on any other code, and so also when this program cannot even start.
    return 0 if hook and code == 1 else code


def _audit_each(services: Services, args: argparse.Namespace, form: str) -> int:
    from sofagent_tui.core.audit.engine.selection import select_commits
    from sofagent_tui.core.audit.run import Auditor

    since = None if args.since is None else parse_since(args.since, services.clock())
    auditor = Auditor(services, args.task, args.strict)
    commits, reports = select_commits(auditor.git, args.range, since), []
    for batch in auditor.each(commits):
        reports += batch
        _show_progress(len(reports) + auditor.skipped, len(commits))
    _warn_of(list(auditor.problems))
    if not commits and since is None:
        warn(_empty(args.range))
    elif not commits:
        warn(say("There is no commit since {time}, so nothing was audited.", time=full_time(since)))
    if form == "sarif":
        _print_sarif(reports, auditor.problems, not auditor.skipped)
    elif form == "json":
        print_json([report.as_json() for report in reports])
    elif reports:
        _print_reports(reports, services.clock())
    return _COULD_NOT_RUN if auditor.skipped else max(map(_exit_code, reports), default=0)


def _show_progress(done: int, total: int) -> None:
    """Keeps one line of a terminal up to date, and clears it at the end."""
    if sys.stderr.isatty():
        text = _("auditing: {n:,} of {total:,}", n=done, total=total) if done < total else ""
        print(f"\x1b[K{text}", end="\r", file=sys.stderr, flush=True)


def _warn_of(problems: Sequence[Problem]) -> None:
    for problem in problems[:_MOST_PROBLEMS]:
        warn(problem.text)
    if len(problems) > _MOST_PROBLEMS:
        warn(say("and {n} more problems", n=len(problems) - _MOST_PROBLEMS))


def _print_sarif(reports: Sequence[Report], problems: Iterable[Problem], complete: bool = True) -> None:
    from sofagent_tui.core.audit.reports.sarif import sarif_log

    print_json(sarif_log(reports, problems, complete))


def _print_reports(reports: Sequence[Report], now: float) -> None:
    rows = (
        ((r.commit or "")[:7], short_time(r.committed_at, now), verdict_word(r.verdict), r.actor)
        + ((r.message or "").partition("\n")[0][:100] or None,)
        for r in reports
    )
    print_table((_("COMMIT"), _("DATE"), _("VERDICT"), _("AUTHOR"), _("TITLE")), rows, "")
    if findings := [((r.commit or "")[:7], *_row(finding)) for r in reports for finding in r.findings]:
        tell("")
        print_table((_("COMMIT"), _("LEVEL"), _("RULE"), _("WHERE"), _("FINDING")), findings, "")
    tell(tally(report.verdict for report in reports))


def _row(finding: Finding) -> tuple[str, str, str | None, str]:
    level, message = verdict_word(finding.level), finding.message
    if waived := finding.waived:
        level, until = say("waived"), full_time(waived.until)
        message = say("{message} (until {time}: {reason})", message=message, time=until, reason=waived.reason)
    return level, finding.rule, finding.place or None, message


def _print_report(report: Report, hook: bool) -> None:
    if rows := [_row(finding) for finding in report.findings]:
        print_table((_("LEVEL"), _("RULE"), _("WHERE"), _("FINDING")), rows, "")
    tell(
        say(
            "Audit: {verdict}. {files} {files:file|files}, {checked} rules checked, {unchecked} unchecked.",
            verdict=verdict_word(report.verdict),
            files=report.files or 0,
            checked=len(report.checked),
            unchecked=len(report.unchecked),
        )
    )
    for rule, why in () if hook else report.unchecked:
        tell(f"  {rule}  {local(why)}")
    if hook and report.verdict == "fail":
        tell(say("The commit is blocked. Fix the findings, or ask the operator to waive them."))
