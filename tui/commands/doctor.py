"""`doctor`."""

from __future__ import annotations

import argparse
import contextlib
import sys

from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.doctor.hosts import host_checks
from sofagent_tui.core.doctor.result import Repair, Result, repairs_of, tally
from sofagent_tui.core.doctor.runner import repair, run_checks
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser
from sofagent_tui.tui.panes.doctor.checks import checks

_EXIT_CODES = {"ok": 0, "unknown": 1, "warn": 1, "fail": 2}
_MOST_TOLD = 20


def add_doctor(parser: Parser) -> None:
    parser.add_argument(
        "--fix", action="store_true", help=_("show the safe fixes, make them, and check again")
    )
    parser.set_defaults(run=_doctor)


def _doctor(services: Services, args: argparse.Namespace) -> int:
    if args.fix:
        services.require_writable()
    every = checks() + host_checks(services)
    before = results = run_checks(services, every)
    made: list[Repair] = []
    if args.fix:
        with contextlib.redirect_stdout(sys.stderr if args.json else sys.stdout):
            made = _fix(services, repairs_of(before))
        results = run_checks(services, every) if repairs_of(before) else before
    if args.json:
        fixed = ([each.text for each in repairs_of([result]) if each in made] for result in before)
        print_json(
            [{**result.as_json(), "fixed": texts} for result, texts in zip(results, fixed, strict=True)]
        )
    else:
        _report(services, results)
        _tell_of_a_halt(services)
    return max(_EXIT_CODES[result.status] for result in results)


def _tell_of_a_halt(services: Services) -> None:
    """It is no fault, but it is why no agent works. A store that cannot be read has its own check."""
    store = Store(services.home, read_only=True)
    with contextlib.suppress(*EXPECTED), contextlib.closing(store):
        if who := LocalNode(Services(services.places, store)).halted_by():
            tell(say("Halted by {who}: every call is denied until 'sofagent-tui resume'.", who=who))


def _fix(services: Services, repairs: list[Repair]) -> list[Repair]:
    tell(say("These fixes are safe, and will be made:") if repairs else say("Nothing has a safe fix."))
    for each in repairs:
        tell(f"- {local(each.text)}\n{each.diff}".rstrip())
    tell("")
    sys.stdout.flush()
    failed = repair(services, repairs)
    for why in failed.values():
        warn(say("not fixed: {cause}", cause=why))
    return [each for each in repairs if each not in failed]


def _report(services: Services, results: list[Result]) -> None:
    words = {"ok": say("ok"), "warn": say("warn"), "fail": say("fail"), "unknown": say("unknown")}
    rows = ((words[r.status] if r.used else None, r.id, r.message) for r in results)
    print_table([say("Status"), say("Check"), say("Result")], rows, "")
    for result in (result for result in results if result.faults):
        tell(f"\n{result.id}")
        for fault in result.faults[:_MOST_TOLD]:
            tell(f"  {local(fault.text(services.places.short))}\n    → {local(fault.fix)}")
        if (more := len(result.faults) - _MOST_TOLD) > 0:
            tell("  " + _("--json lists {n:,} more", n=more))
    for result in (result for result in results if result.id.startswith("gate.") and result.notes):
        tell("\n" + _("Gaps that remain with {agent}:", agent=result.title))
        for note in result.notes:
            tell(f"  {local(note)}")
    tell("\n" + " · ".join(local(text) for _status, text in tally(results)))
    if repairs := repairs_of(results):
        tell(say("'sofagent-tui doctor --fix' would make {n} safe {n:fix|fixes}.", n=len(repairs)))
