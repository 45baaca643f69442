"""`projects`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.projects import Project
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.nodes import gather
from sofagent_tui.tui.commands.parser import Parser


def add_projects(parser: Parser) -> None:
    parser.set_defaults(run=_projects)


def _projects(services: Services, args: argparse.Namespace) -> int:
    def cells(p: Project, now: float) -> list[str]:
        return [
            p.name,
            short_time(p.last_seen, now),
            p.path if p.exists else say("{path} (gone)", path=p.path),
        ]

    empty = say("No project yet. One is listed as soon as a connected agent works in it.")
    found = gather(services, args, lambda at: at.node.projects(), lambda project: project.last_seen)
    return found.print(Project.as_json, [say("Project"), say("Last seen"), say("Folder")], cells, empty)
