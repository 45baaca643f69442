"""`rules`, and the way to its subcommands."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.policy.describing import as_json, subject
from sofagent_tui.core.policy.reading import read_policy
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table
from sofagent_tui.tui.commands.parser import Parser
from sofagent_tui.tui.commands.rules_history import add_history_commands
from sofagent_tui.tui.commands.rules_import import add_import


def add_rules(parser: Parser) -> None:
    parser.set_defaults(run=_list)
    commands = parser.add_subparsers(metavar="COMMAND")
    commands.add_parser("list", help=_("list the rules; this is the default"))
    add_history_commands(commands)
    add_import(commands.add_parser("import", help=_("show an agent's own rules, and add them to ours")))


def _list(services: Services, args: argparse.Namespace) -> int:
    rules = read_policy(services.settings()).rules
    if args.json:
        print_json([{"line": rule.line, **as_json(rule)} for rule in rules])
        return 0
    print_table(
        (say("Line"), say("Action"), say("Vendor"), say("Tool"), say("Workspace"), say("Covers")),
        [
            (
                rule.line,
                rule.action,
                *(
                    ", ".join(each) or "*"
                    for each in (rule.vendors, rule.tools, rule.workspaces + rule.projects)
                ),
                subject(rule),
            )
            for rule in rules
        ],
        say(
            "There are no rules in {file}. 'sofagent-tui rules import claude' offers some.",
            file=services.home.settings,
        ),
    )
    return 0
