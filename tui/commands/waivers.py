"""`waive`, `waivers` and `revoke`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.times import full_time, parse_duration, span
from sofagent_tui.core.node.values import DEFAULT_SECONDS, SCOPES, Reach, Scope, Waiver
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands import nodes
from sofagent_tui.tui.commands.output import print_json, tell
from sofagent_tui.tui.commands.parser import Parser


def add_waive(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help=_("a call that is parked, or that expired"))
    parser.add_argument(
        "--for",
        dest="duration",
        metavar="TIME",
        help=_("how long, such as 90s or 2h; 15m by default, 24h at most"),
    )
    parser.add_argument(
        "--scope",
        choices=SCOPES,
        help=_("this exact call (the default), its command, its tool, its effects or its branch"),
    )
    parser.add_argument("--project", action="store_true", help=_("in every worktree of the project"))
    parser.add_argument("--any-agent", action="store_true", help=_("for every vendor"))
    parser.set_defaults(run=_waive)


def add_waivers(parser: Parser) -> None:
    parser.set_defaults(run=_list)


def add_revoke(parser: Parser) -> None:
    parser.add_argument("id", metavar="ID", help=_("the waiver, as 'waivers' lists it"))
    parser.set_defaults(run=_revoke)


def _waive(services: Services, args: argparse.Namespace) -> int:
    seconds = DEFAULT_SECONDS if args.duration is None else parse_duration(args.duration)
    reach = Reach(args.project, args.any_agent)
    # An exact call has one agent and one folder, so a wider reach starts from its command.
    scope: Scope = args.scope or ("command" if any(reach) else "call")
    waiver = nodes.reach(services, args).node.grant(args.id, scope, seconds, reach=reach)
    if args.json:
        print_json(waiver.as_json())
        return 0
    tell(say("Waiver {id} holds until {time}.", id=waiver.id, time=full_time(waiver.expires_at)))
    tell(waiver.sentence)
    if waiver.uses:
        tell(say("It cleared {n} more parked {n:call|calls}.", n=waiver.uses))
    return 0


def _list(services: Services, args: argparse.Namespace) -> int:
    return nodes.gather(services, args, lambda at: at.node.waivers(), lambda w: w.created_at).print(
        Waiver.as_json,
        ("ID", say("Vendor"), say("Tool"), say("Time left"), say("Uses"), say("Workspace"), say("Covers")),
        lambda w, now: (
            w.id,
            "*" if w.any_agent else w.vendor,
            w.tool,
            span(w.expires_at - now),
            w.uses,
            w.project or w.workspace,
            w.label,
        ),
        say("No waiver is in force. 'sofagent-tui waive ID' makes one from a parked call."),
    )


def _revoke(services: Services, args: argparse.Namespace) -> int:
    waiver = nodes.reach(services, args).node.revoke(args.id)
    if args.json:
        print_json(waiver.as_json())
    else:
        tell(say("Waiver {id} is revoked.", id=waiver.id))
    return 0
