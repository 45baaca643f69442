"""`usage`: tokens and cost, as a table with a bar for each row."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import parse_duration, parse_time
from sofagent_tui.core.node.usage import GROUPINGS, Group, Grouping, Spent, UsageReport
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.nodes import Gathered, gather
from sofagent_tui.tui.commands.output import tell, warn
from sofagent_tui.tui.commands.parser import Parser

_BAR = 16
_LONGEST_TASK = 30


def add_usage(parser: Parser) -> None:
    since = _("how far back, such as 30d, or from which date; 7d by default")
    parser.add_argument("--since", default="7d", metavar="TIME", help=since)
    parser.add_argument(
        "--by", choices=GROUPINGS, default="day", help=_("what each row is; a day by default")
    )
    parser.set_defaults(run=_usage)


def _usage(services: Services, args: argparse.Namespace) -> int:
    _start(args.since, services.clock())  # A mistake in it is told once, before any host is asked.
    found = gather(services, args, lambda at: [at.node.usage(_start(args.since, at.now), args.by)])
    for at, report in found.rows:
        for problem in report.problems:
            warn(at.about(problem.text))
    if args.json:
        groups = [(at, group) for at, report in found.rows for group in report.groups]
        return Gathered(groups, args, found.code).print_json(Group.as_json)
    first = {"day": say("Day"), "project": say("Project"), "model": say("Model"), "session": say("Session")}
    kinds = say("Input"), say("Output"), say("Cache read"), say("Cache write")
    empty = say("No transcript shows any use in that time. To look further back: --since 365d")
    lines = [
        (at, row)
        for at, report in found.rows
        for row in _rows(report, args.by, str if at.host else services.places.short)
    ]
    found.print_table([first[args.by], *kinds, say("Cost"), ""], lines, empty)
    if lines:
        tell(say("Costs are estimates at list price, in US dollars. A subscription is billed differently."))
    if unpriced := dict.fromkeys(model for _at, report in found.rows for model in report.total.unpriced):
        lacking = say(
            "The total is partial: there is no price for {models}. Give one under 'prices' in the settings.",
            models=", ".join(unpriced),
        )
        tell(lacking)
    return found.code


def _start(text: str, now: float) -> float:
    if (moment := parse_time(text)) is not None:
        return moment
    try:
        return now - parse_duration(text)
    except UserError:
        message = say("'{text}' is neither a duration such as 7d nor a date such as 2026-12-25", text=text)
        raise UserError(message) from None


def _rows(report: UsageReport, by: Grouping, short: Callable[[str], str]) -> Iterator[list[object]]:
    most = max((group.spent.cost or 0 for group in report.groups), default=0)
    for group in report.groups:
        bar = "█" * max(1, round(_BAR * group.spent.cost / most)) if group.spent.cost else ""
        yield [_label(group, by, short), *_figures(group.spent), bar]
    if report.groups:
        yield [say("Total"), *_figures(report.total), ""]


def _label(group: Group, by: Grouping, short: Callable[[str], str]) -> str:
    if group.key is None:
        return say("unknown")
    if by == "session":
        return f"{group.session_name} {' '.join((group.task or '').split())[:_LONGEST_TASK]}".rstrip()
    return short(group.key) if by == "project" else group.key


def _figures(spent: Spent) -> list[str]:
    return [*(f"{count:,}" for count in spent.tokens), spent.cost_text]
