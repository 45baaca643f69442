"""`agents`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.figures import Agent, state_word
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.nodes import Reached, gather
from sofagent_tui.tui.commands.output import warn
from sofagent_tui.tui.commands.parser import Parser


def add_agents(parser: Parser) -> None:
    parser.set_defaults(run=_agents)


def _agents(services: Services, args: argparse.Namespace) -> int:
    def read(at: Reached) -> list[Agent]:
        agents, problems = at.node.agents()
        for problem in problems:
            warn(at.about(problem.text))
        return agents

    def cells(a: Agent, now: float) -> list[str | None]:
        folder = (
            a.workspace if args.host or args.all_hosts else a.workspace and services.places.short(a.workspace)
        )
        return [a.name, state_word(a.state), short_time(a.last_seen, now), folder, a.last_call]

    headings = [say("Agent"), say("State"), say("Last seen"), say("Workspace"), say("Last call")]
    empty = say("No agent has been seen. To gate one: sofagent-tui connect claude")
    return gather(services, args, read, lambda a: a.last_seen).print(Agent.as_json, headings, cells, empty)
