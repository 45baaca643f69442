"""`audit`, `findings` and `config`: the built-in audit, and the operator's word on what it finds."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.engine import accepted, waivers
from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.problems import Problem, UserError
from sofagent_tui.core.base.times import full_time, parse_duration
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser

if TYPE_CHECKING:
    from sofagent_tui.core.audit.reports.report import Report

_EXIT_CODES = {"pass": 0, "warn": 1, "fail": 2}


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
    parser.add_argument("--task", metavar="TEXT", help=_("what the change was meant to do"))
    parser.add_argument("--strict", action="store_true", help=_("let a warning fail"))
    parser.set_defaults(run=_audit)


def add_findings(parser: Parser) -> None:
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    waive = verbs.add_parser("waive", help=_("let one rule's findings in one file stand for a while"))
    revoke = verbs.add_parser("revoke", help=_("end such a waiver"))
    for each in waive, revoke:
        each.add_argument("rule", metavar="RULE")
        each.add_argument("path", metavar="PATH", help=_("as the finding names it; '.' if it names no file"))
    waive.add_argument("--reason", required=True, metavar="TEXT", help=_("why the finding is acceptable"))
    waive.add_argument("--for", dest="span", default="7d", metavar="7d", help=_("how long the waiver lasts"))
    waive.set_defaults(run=_waive)
    revoke.set_defaults(run=_revoke)
    verbs.add_parser("waivers", help=_("list this repository's waived findings")).set_defaults(run=_waivers)


def add_config(parser: Parser) -> None:
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")
    verbs.add_parser("accept", help=_("let config.yml count as it is now")).set_defaults(run=_accept)


def _audit(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.core.audit.run import audit

    if args.range == "":
        raise UserError(say("'{name}' names no commit in this repository", name=""))
    hook = args.commit_msg is not None
    problems: list[Problem] = []
    report = audit(
        services, args.range, args.staged or hook, args.task, args.strict, args.commit_msg, problems
    )
    for problem in problems[:10]:
        warn(problem.text)
    if len(problems) > 10:
        warn(say("and {n} more problems", n=len(problems) - 10))
    return show_report(report, args.json, hook)


def show_report(report: Report, as_json: bool, hook: bool = False) -> int:
    """Prints a report, and returns its exit code."""
    if as_json:
        print_json(report.as_json())
    else:
        _print_report(report, hook)
    code = _EXIT_CODES[report.verdict or "fail"]
    # Git blocks on any other code, and so also when this program cannot even start.
    return 0 if hook and code == 1 else code


def _print_report(report: Report, hook: bool) -> None:
    from sofagent_tui.core.audit.reports.report import verdict_word

    rows = []
    for finding in report.findings:
        level, message = verdict_word(finding.level), finding.message
        if waived := finding.waived:
            level, until = say("waived"), full_time(waived.until)
            message = say(
                "{message} (until {time}: {reason})", message=message, time=until, reason=waived.reason
            )
        rows.append((level, finding.rule, finding.place or None, message))
    if rows:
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


def _waive(services: Services, args: argparse.Namespace) -> int:
    waiver = waivers.waive(services, args.rule, args.path, args.reason, parse_duration(args.span), operator())
    return _answer(args, waiver.as_json(), waiver.text)


def _revoke(services: Services, args: argparse.Namespace) -> int:
    waiver = waivers.revoke(services, args.rule, args.path, operator())
    text = say("{rule} counts again for {path}.", rule=waiver.rule, path=waiver.path)
    return _answer(args, waiver.as_json(), text)


def _waivers(services: Services, args: argparse.Namespace) -> int:
    found = waivers.in_force(services, Git(services.places.repo)).values()
    if args.json:
        print_json([waiver.as_json() for waiver in found])
    else:
        rows = ((each.rule, each.path, full_time(each.expires_at), each.reason) for each in found)
        empty = say("No finding is waived. 'sofagent-tui findings waive' waives one.")
        print_table((_("RULE"), _("WHERE"), _("UNTIL"), _("REASON")), rows, empty)
    return 0


def _accept(services: Services, args: argparse.Namespace) -> int:
    standing = accepted.standing(services)
    accepted.accept(services, standing, operator())
    loosened = [loosening.text for loosening in standing.loosened]
    lines = [_("Accepted config.yml as it is now."), *(f"  {local(text)}" for text in loosened)]
    return _answer(args, {"file": standing.found.file, "loosened": loosened}, "\n".join(lines))


def _answer(args: argparse.Namespace, value: object, text: str) -> int:
    if args.json:
        print_json(value)
    else:
        tell(text)
    return 0
