"""`agents`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.figures import state_word
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, warn
from sofagent_tui.tui.commands.parser import Parser


def add_agents(parser: Parser) -> None:
    parser.set_defaults(run=_agents)


def _agents(services: Services, args: argparse.Namespace) -> int:
    agents, problems = LocalNode(services).agents()
    for problem in problems:
        warn(problem.text)
    if args.json:
        print_json([agent.as_json() for agent in agents])
        return 0
    now, short = services.clock(), services.places.short
    headings = [say("Agent"), say("State"), say("Last seen"), say("Workspace"), say("Last call")]
    rows = (
        [
            a.name,
            state_word(a.state),
            short_time(a.last_seen, now),
            a.workspace and short(a.workspace),
            a.last_call,
        ]
        for a in agents
    )
    print_table(headings, rows, say("No agent has been seen. To gate one: sofagent-tui connect claude"))
    return 0
