"""`calls`, `approve`, `deny`, `halt` and `resume`."""

from __future__ import annotations

import argparse
import heapq
import shlex
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.node.history import HistoryPage
from sofagent_tui.core.node.values import Decision, Record, state_word
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.nodes import Gathered, Reached, gather, reach
from sofagent_tui.tui.commands.output import print_json, tell, warn
from sofagent_tui.tui.commands.parser import Parser, positive


def add_calls(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help=_("every call, not only those that are parked"))
    parser.add_argument(
        "--search", default="", metavar="WORDS", help=_("every call in which these words stand")
    )
    parser.add_argument("--limit", type=positive, metavar="N", help=_("only the newest N"))
    parser.set_defaults(run=_calls)


def _calls(services: Services, args: argparse.Namespace) -> int:
    every = args.all or args.search

    def begin(at: Reached) -> list[HistoryPage]:
        waiting = at.node.inbox()
        for problem in waiting.problems:
            warn(at.about(problem.text))
        if waiting.halted_by:
            warn(at.about(say("Halted by {who}.", who=waiting.halted_by)))
        if every:
            return [at.node.begin_listing(args.search, args.limit or -1)]
        return [HistoryPage(waiting.parked, len(waiting.parked), True)]

    def pages_from(at: Reached, page: HistoryPage) -> Iterator[tuple[Reached, Record]]:
        yield from ((at, record) for record in page.records)
        try:
            while not page.last:
                page = at.node.go_on_listing()
                yield from ((at, record) for record in page.records)
        except EXPECTED as error:
            if not args.all_hosts:
                raise
            warn(cause(error))
            found.code = 1

    def cells(r: Record, now: float) -> list[str | None]:
        state, summary = state_word(r.state), f"{r.summary}…" if len(r.summary) >= 300 else r.summary
        return [r.id, short_time(r.asked_at, now), state, r.decided_by, r.call.vendor, r.call.tool, summary]

    begun = gather(services, args, begin)
    of_each = [pages_from(at, page) for at, page in begun.rows]
    merged = heapq.merge(*of_each, key=lambda row: row[1].asked_at - row[0].ahead)
    too_old = max(0, sum(page.total for _at, page in begun.rows) - args.limit) if args.limit else 0
    found: Gathered[Record] = Gathered(islice(merged, too_old, None), args, begun.code)
    headings = [say("Id"), say("Time"), say("State"), say("By"), say("Agent"), say("Tool"), say("Call")]
    return found.print(
        Record.as_json, headings, cells, say("No calls.") if every else say("Nothing is parked.")
    )


def add_approve(parser: Parser) -> None:
    parser.add_argument("id")
    parser.add_argument("--input", metavar="JSON", help=_("run these arguments in place of the call's own"))
    parser.set_defaults(run=_approve)


def _approve(services: Services, args: argparse.Namespace) -> int:
    return _answer(services, args, "approve", None, args.input and parse_object(args.input, "--input"))


def add_deny(parser: Parser) -> None:
    parser.add_argument("id")
    parser.add_argument("--reason", metavar="TEXT", help=_("what to tell the agent"))
    parser.add_argument("--abort", action="store_true", help=_("end a loop run of sofagent's for good"))
    parser.set_defaults(run=_deny)


def _deny(services: Services, args: argparse.Namespace) -> int:
    return _answer(services, args, "aborted" if args.abort else "reject", (args.reason or "").strip(), None)


def _answer(
    services: Services,
    args: argparse.Namespace,
    decision: Decision,
    note: str | None,
    edited: dict[str, Any] | None,
) -> int:
    node = reach(services, args).node
    record, run = node.answer(args.id, decision, note, edited)
    if args.json:
        print_json(record.as_json())
    else:
        tell(say("{place}: {message}", place=record.id, message=state_word(record.state)))
    if run:
        command = f"SOFAGENT_DATA={shlex.quote(run.data_folder)} {shlex.join(node.resume_command())}"
        warn(run.why_not_resume or say("It takes effect when you run: {command}", command=command))
    return 0


def add_halt(parser: Parser) -> None:
    parser.set_defaults(run=_halt)


def _halt(services: Services, args: argparse.Namespace) -> int:
    return _tell_each(
        gather(services, args, lambda at: [at.node.halt()]),
        lambda denied: {"halted": True, "denied": denied},
        lambda denied: say("Halted. {n} parked {n:call was|calls were} denied.", n=denied),
    )


def add_resume(parser: Parser) -> None:
    parser.set_defaults(run=_resume)


def _resume(services: Services, args: argparse.Namespace) -> int:
    return _tell_each(
        gather(services, args, lambda at: [int(at.node.resume())]),
        lambda _ended: {"halted": False},
        lambda ended: say("Resumed.") if ended else say("The gate was not halted."),
    )


def _tell_each(
    done: Gathered[int], as_json: Callable[[int], dict[str, object]], words: Callable[[int], str]
) -> int:
    if done.args.all_hosts:
        return done.print(as_json, [say("Result")], lambda result, _now: [words(result)], "")
    [(_at, result)] = done.rows
    if done.args.json:
        print_json(as_json(result))
    else:
        tell(words(result))
    return 0
