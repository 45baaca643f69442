"""`audits` and `verify`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.audit.reports.report import trigger_word, verdict_word
from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.env.projects import name_of
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser, positive

_EXIT_CODES = {"empty": 0, "intact": 0, "doubtful": 1, "tampered": 2}
_MOST_TOLD = 20


def add_audits(parser: Parser) -> None:
    parser.add_argument("--limit", type=positive, default=200, metavar="N", help=_("only the newest N"))
    parser.set_defaults(run=_audits)


def _audits(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.core.audit.reports.latest import latest_reports

    _note_missing_data(services)
    reports, problems = latest_reports(services, args.limit)
    for problem in problems:
        warn(problem.text)
    if args.json:
        print_json([report.as_json() for report in reports])
        return 0
    now = services.clock()
    headings = [
        say("Time"),
        say("Verdict"),
        say("Source"),
        say("Trigger"),
        say("Rules"),
        say("Project"),
        say("Task"),
    ]
    rows = (
        (short_time(r.time, now), verdict_word(r.verdict), r.source, trigger_word(r.trigger))
        + (" ".join(r.fired) or None, r.project and name_of(r.project), r.title[:200] or None)
        for r in reports
    )
    print_table(headings, rows, say("No audit yet. To audit the last commit: sofagent-tui audit"))
    return 0


def add_verify(parser: Parser) -> None:
    parser.set_defaults(run=_verify)


def _verify(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.core.audit.chains.verify import status_word, verify

    _note_missing_data(services)
    result = verify(services)
    if args.json:
        print_json(result.as_json())
        return _EXIT_CODES[result.status]
    for chain in result.chains:
        count = say("{n:,} {n:record|records}", n=chain.records)
        place, status = services.places.short(chain.file), status_word(chain.status)
        tell(
            say("{name}: {status}, {count} ({file})", name=chain.name, status=status, count=count, file=place)
        )
        remarks = [flaw.text for flaw in chain.problems[:_MOST_TOLD]] + ([chain.note] if chain.note else [])
        if (more := len(chain.problems) - _MOST_TOLD) > 0:
            remarks.append(say("and {n:,} more; --json lists them all", n=more))
        for remark in remarks:
            tell("  " + local(remark))
    return _EXIT_CODES[result.status]


def _note_missing_data(services: Services) -> None:
    """A mistyped folder would otherwise look like one with nothing wrong in it."""
    if (chosen := services.places.chosen) and not services.places.data():
        warn(Problem(str(chosen.path), say("no such folder")).text)
