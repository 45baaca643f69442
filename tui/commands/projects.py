"""`projects`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table
from sofagent_tui.tui.commands.parser import Parser


def add_projects(parser: Parser) -> None:
    parser.set_defaults(run=_projects)


def _projects(services: Services, args: argparse.Namespace) -> int:
    projects = LocalNode(services).projects()
    if args.json:
        print_json([project.as_json() for project in projects])
        return 0
    now = services.clock()
    rows = (
        [p.name, short_time(p.last_seen, now), p.path if p.exists else say("{path} (gone)", path=p.path)]
        for p in projects
    )
    empty = say("No project yet. One is listed as soon as a connected agent works in it.")
    print_table([say("Project"), say("Last seen"), say("Folder")], rows, empty)
    return 0
