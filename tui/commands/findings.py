"""`findings` and `config`: the operator's word on what the audit finds."""

from __future__ import annotations

import argparse

from sofagent_tui.core.audit.engine import accepted, waivers
from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.times import full_time, parse_duration
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell
from sofagent_tui.tui.commands.parser import Parser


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
