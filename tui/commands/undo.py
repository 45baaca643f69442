"""`checkpoints`, `changes` and `undo`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.undo import Preview, Wish, change_word, inside, outcome_phrase
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import confirm, print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser


def add_checkpoints(parser: Parser) -> None:
    parser.add_argument("--session", metavar="SESSION", help=_("those of this session, wherever it worked"))
    parser.set_defaults(run=_checkpoints)


def _checkpoints(services: Services, args: argparse.Namespace) -> int:
    found, now = LocalNode(services).checkpoints(args.session), services.clock()
    if args.json:
        print_json([each.as_json() for each in found])
        return 0
    rows = [(c.id, short_time(c.at, now), f"{c.vendor} {(c.session or '')[:8]}", c.label) for c in found]
    empty = say("No checkpoint yet. One is taken as each turn of a connected agent starts and ends.")
    print_table((say("Id"), say("Time"), say("Agent"), say("Taken")), rows, empty)
    return 0


def add_changes(parser: Parser) -> None:
    parser.add_argument("checkpoint", metavar="CHECKPOINT")
    parser.set_defaults(run=_changes)


def _changes(services: Services, args: argparse.Namespace) -> int:
    found = LocalNode(services).changes(args.checkpoint)
    if args.json:
        print_json([each._asdict() for each in found])
    else:
        rows = [(change_word(each.change), each.path) for each in found]
        print_table((say("Change"), say("File")), rows, say("Nothing differs from it."))
    return 0


def add_undo(parser: Parser) -> None:
    parser.add_argument("checkpoint", metavar="CHECKPOINT")
    parser.add_argument("paths", nargs="*", metavar="PATH", help=_("only these files or folders"))
    parser.add_argument("--turn", action="store_true", help=_("only the turn that it starts"))
    parser.add_argument("--overwrite", action="store_true", help=_("also what others have changed since"))
    parser.add_argument("--dry-run", action="store_true", help=_("only show what would be done"))
    parser.add_argument("--yes", action="store_true", help=_("do it without asking"))
    parser.set_defaults(run=_undo)


def _undo(services: Services, args: argparse.Namespace) -> int:
    if not args.dry_run:
        services.require_writable()
    node = LocalNode(services)
    workspace = node.checkpoint(args.checkpoint).workspace
    wish = Wish(tuple(inside(workspace, path) for path in args.paths), args.turn, args.overwrite)
    preview = node.preview_undo(args.checkpoint, wish)
    _show(preview, args.json)
    restored, left = preview.having("restore", "remove", "merge", "overwrite"), preview.having("conflict")
    checkpoint = None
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
        tell(
            say(
                "Put {n} {n:file|files} back. 'sofagent-tui undo {id}' takes that back.",
                n=len(restored),
                id=checkpoint,
            )
        )
    for path in () if args.dry_run else left:
        warn(say("{path} was not put back, as it holds other changes. See --overwrite.", path=path))
    return 1 if left and not args.dry_run else 0


def _show(preview: Preview, as_json: bool) -> None:
    if as_json:
        for path, outcome in preview.files:
            if outcome in ("merge", "overwrite", "keep"):
                warn(say("{place}: {message}", place=path, message=outcome_phrase(outcome)))
    else:
        rows = [(path, outcome_phrase(outcome)) for path, outcome in preview.files]
        print_table((say("File"), say("Would be")), rows, say("Nothing differs from it."))
    for note in preview.notes:
        (warn if as_json else tell)(note)
