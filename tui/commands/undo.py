"""`checkpoints`, `changes` and `undo`."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.review import Span, change_word
from sofagent_tui.core.node.undo import (
    Checkpoint,
    Preview,
    Wish,
    inside,
    inside_remote,
    name_of,
    outcome_phrase,
)
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.nodes import gather, reach
from sofagent_tui.tui.commands.output import agrees, confirm, print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node


def add_checkpoints(parser: Parser) -> None:
    what = parser.add_mutually_exclusive_group().add_argument
    what("--session", metavar="SESSION", help=_("those of this session, wherever it worked"))
    what("--prune", action="store_true", help=_("pack and prune all checkpoints now"))
    parser.set_defaults(run=_checkpoints)


def _checkpoints(services: Services, args: argparse.Namespace) -> int:
    if args.prune:
        count = reach(services, args).node.prune_checkpoints()
        if args.json:
            print_json({"forgotten": count})
        else:
            tell(say("Forgot {n:,} {n:checkpoint|checkpoints}.", n=count))
        return 0
    wide = bool(args.host or args.all_hosts)

    def cells(c: Checkpoint, now: float) -> list[str]:
        agent = name_of(c.vendor or "", c.session)
        return [c.id, short_time(c.at, now), agent, *([c.workspace] if wide else []), c.label]

    headings = [say("Id"), say("Time"), say("Agent"), *([say("Workspace")] if wide else []), say("Taken")]
    empty = say("No checkpoint yet. One is taken as each turn of a connected agent starts and ends.")
    found = gather(services, args, lambda at: at.node.checkpoints(args.session), lambda c: c.at)
    return found.print(Checkpoint.as_json, headings, cells, empty)


def add_changes(parser: Parser) -> None:
    parser.add_argument("checkpoint", metavar="CHECKPOINT")
    reach = parser.add_mutually_exclusive_group().add_argument
    reach("--turn", dest="reach", action="store_const", const="turn", help=_("only the turn that it starts"))
    reach(
        "--turns",
        dest="reach",
        action="store_const",
        const="session",
        help=_("only its session's turns since"),
    )
    shown = parser.add_mutually_exclusive_group().add_argument
    shown("--diff", metavar="PATH", help=_("show this file's diff"))
    shown("--audit", action="store_true", help=_("audit the changes, and exit as 'audit' does"))
    parser.add_argument("--task", metavar="TEXT", help=_("what the change was meant to do"))
    parser.set_defaults(run=_changes)


def _changes(services: Services, args: argparse.Namespace) -> int:
    node, span = reach(services, args).node, Span(args.checkpoint, args.reach or "now")
    if args.diff:
        return _diff(
            node, span, _inside(args, node.checkpoint(args.checkpoint).workspace, args.diff), args.json
        )
    files, notes = node.review(span)
    code = 0
    if args.audit:
        from sofagent_tui.tui.commands.audit import show_report

        code = show_report(node.audit_changes(span, args.task), args.json)
    elif args.json:
        print_json([each._asdict() for each in files])
    else:
        rows = [
            (change_word(change), None if added is None else f"+{added} -{removed}", path)
            for path, change, added, removed in files
        ]
        print_table((say("Change"), say("Lines"), say("File")), rows, say("Nothing differs from it."))
    for note in notes:
        (warn if args.json else tell)(note)
    return code


def _inside(args: argparse.Namespace, workspace: str, path: str) -> str:
    return inside_remote(workspace, path) if args.host else inside(workspace, path)


def _diff(node: Node, span: Span, path: str, as_json: bool) -> int:
    lines = node.change_diff(span, path).lines
    if as_json:
        print_json([line._asdict() for line in lines])
    for sign, _number, text in () if as_json else lines:
        tell(text if sign == "@" else sign + text)
    return 0


def add_undo(parser: Parser) -> None:
    parser.add_argument("checkpoint", metavar="CHECKPOINT")
    parser.add_argument("paths", nargs="*", metavar="PATH", help=_("only these files or folders"))
    parser.add_argument("--turn", action="store_true", help=_("only the turn that it starts"))
    parser.add_argument("--overwrite", action="store_true", help=_("also what others have changed since"))
    parser.add_argument("--stop", action="store_true", help=_("first stop the agents that are at work there"))
    parser.add_argument("--dry-run", action="store_true", help=_("only show what would be done"))
    parser.add_argument("--yes", action="store_true", help=_("do it without asking"))
    parser.set_defaults(run=_undo)


def _undo(services: Services, args: argparse.Namespace) -> int:
    if not args.dry_run:
        services.require_writable()
    node = reach(services, args).node
    workspace = node.checkpoint(args.checkpoint).workspace
    paths = tuple(_inside(args, workspace, path) for path in args.paths)
    wish, preview = _settle(node, args, Wish(paths, args.turn, (".",) if args.overwrite else ()))
    restored = preview.having("restore", "remove", "merge", "overwrite")
    left, checkpoint = preview.having("conflict", "blocked"), None
    if restored and not args.dry_run:
        if args.json and not args.yes:
            raise UserError(say("with --json, look with --dry-run and then add --yes"))
        confirm(say("Put {n} {n:file|files} back?", n=len(restored)), args.yes)
        restored, left, taken = node.undo(args.checkpoint, wish, None if args.yes else preview.token)
        checkpoint = taken.id
    if args.json:
        others = {"merged": preview.having("merge"), "kept": preview.having("keep"), "left": left}
        print_json({"restored": restored, "checkpoint": checkpoint, **others})
    elif checkpoint:
        n, again = len(restored), _on_host(args, checkpoint)
        tell(say("Put {n} {n:file|files} back. 'sofagent-tui undo {id}' takes that back.", n=n, id=again))
    conflicts = set(preview.having("conflict"))
    for path in () if args.dry_run else left:
        if path in conflicts:
            warn(say("{path} was not put back, as it holds other changes. See --overwrite.", path=path))
        else:
            warn(
                say(
                    "{path} was not put back, as something that no checkpoint holds is in its way.", path=path
                )
            )
    return 1 if left and not args.dry_run else 0


def _settle(node: Node, args: argparse.Namespace, wish: Wish) -> tuple[Wish, Preview]:
    """Shows the preview. At a terminal, it also asks about agents at work and about conflicts."""
    asking = sys.stdin.isatty() and not (args.yes or args.dry_run or args.json)
    preview, stopped = node.preview_undo(args.checkpoint, wish), False
    for session, name in preview.working.items():
        if (
            args.stop
            and not args.dry_run
            or asking
            and agrees(say("{name} is at work there. Stop it first?", name=name))
        ):
            node.stop_session(session)
            stopped = True
            warn(
                say(
                    "{name} is stopped until 'sofagent-tui sessions resume {id}'.",
                    name=name,
                    id=_on_host(args, session),
                )
            )
        elif not asking:
            warn(say("{name} is at work there. --stop stops it first.", name=name))
    if stopped:
        preview = node.preview_undo(args.checkpoint, wish)
    _show(preview, args.json)
    conflicts = tuple(preview.having("conflict")) if asking else ()
    if conflicts and agrees(say("Overwrite the others' changes in {n} {n:file|files}?", n=len(conflicts))):
        wish = wish._replace(overwrite=conflicts)
        preview = node.preview_undo(args.checkpoint, wish)
    return wish, preview


def _on_host(args: argparse.Namespace, word: str) -> str:
    """The last words of a command that the operator is told to run."""
    return f"{word} --host {args.host}" if args.host else word


def _show(preview: Preview, as_json: bool) -> None:
    if as_json:
        for path, outcome in preview.files:
            if outcome not in ("restore", "remove"):
                warn(say("{place}: {message}", place=path, message=outcome_phrase(outcome)))
    else:
        rows = [(path, outcome_phrase(outcome)) for path, outcome in preview.files]
        print_table((say("File"), say("What becomes of it")), rows, say("Nothing differs from it."))
    hint = [say("--overwrite also takes back what somebody else changed.")] if preview.having("keep") else []
    for note in *preview.notes, *hint:
        (warn if as_json else tell)(note)
