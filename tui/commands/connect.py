"""`connect` and `disconnect`."""

from __future__ import annotations

import argparse
import sys

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.hook_terms import DEFAULT_WAIT
from sofagent_tui.tui.commands.hook import seconds
from sofagent_tui.tui.commands.output import print_json, tell, warn
from sofagent_tui.tui.commands.parser import Parser


def add_connect(parser: Parser) -> None:
    _add_target(parser)
    parser.add_argument("--dry-run", action="store_true", help=_("show the change, and make none"))
    purpose = _("tell the agent the reviewed lessons as it starts (on at first)")
    parser.add_argument("--brief", action=argparse.BooleanOptionalAction, help=purpose)
    purpose = _("how long a parked call waits for an answer (default {n})", n=int(DEFAULT_WAIT))
    parser.add_argument("--wait", type=seconds, metavar="SECONDS", help=purpose)
    parser.set_defaults(run=_connect)


def add_disconnect(parser: Parser) -> None:
    _add_target(parser)
    parser.set_defaults(run=_disconnect)


def _add_target(parser: Parser) -> None:
    parser.add_argument(
        "target", choices=(*connect.VENDORS, "git"), help=_("an agent, or git for this repository")
    )


def _connect(services: Services, args: argparse.Namespace) -> int:
    if args.target == "git":
        from sofagent_tui.core.audit import git_hook

        if args.brief is not None or args.wait is not None:
            raise UserError(say("--brief and --wait are for agents, not for git"))
        try:
            return _report(args, [], git_hook.connect(services, args.dry_run))
        except git_hook.CannotJoin as error:
            # An error is shown on one line, and these are to be copied as they are.
            warn(error.message)
            print(error.lines, file=sys.stderr)
            return 3
    done = connect.connect(services, args.target, args.brief, args.wait, args.dry_run)
    agent = connect.title(args.target)
    if not done.edits:
        lines: list[str] = [say("{agent} is connected already.", agent=agent)]
    elif args.dry_run:
        lines = [
            *(edit.diff() for edit in done.edits),
            say("Nothing was changed. Run it without --dry-run to connect."),
        ]
    else:
        lines = [
            say("Connected {agent} in {file}.", agent=agent, file=services.places.short(done.edits[-1].path))
        ]
    return _report(args, lines, done.notes, done)


def _disconnect(services: Services, args: argparse.Namespace) -> int:
    if args.target == "git":
        from sofagent_tui.core.audit import git_hook

        return _report(args, [], git_hook.disconnect(services))
    done, agent = connect.disconnect(services, args.target), connect.title(args.target)
    line = (
        say("Disconnected {agent}.", agent=agent)
        if done.edits
        else say("{agent} was not connected.", agent=agent)
    )
    return _report(args, [line], done.notes, done)


def _report(
    args: argparse.Namespace, lines: list[str], notes: list[str], done: connect.Done | None = None
) -> int:
    if args.json:
        changes = done and [{"file": str(edit.path), "diff": edit.diff()} for edit in done.edits]
        print_json({"target": args.target, "changes": changes, "notes": notes})
    else:
        for line in *lines, *notes:
            tell(line)
    return 0
