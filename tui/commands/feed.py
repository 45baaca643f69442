"""`tasks` and `notices`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.logs.latest import latest_notices, latest_tasks
from sofagent_tui.core.logs.tasklog import money
from sofagent_tui.core.notify.file_changes import notice_changes
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, warn
from sofagent_tui.tui.commands.parser import Parser, positive


def add_tasks(parser: Parser) -> None:
    _add_limit(parser)
    parser.set_defaults(run=list_tasks)


def add_notices(parser: Parser) -> None:
    _add_limit(parser)
    parser.set_defaults(run=list_notices)


def _add_limit(parser: Parser) -> None:
    parser.add_argument(
        "--limit", type=positive, default=200, metavar="N", help=_("list the last N; by default 200")
    )


def list_tasks(services: Services, args: argparse.Namespace) -> int:
    tasks, problems = latest_tasks(services, args.limit)
    for problem in problems:
        warn(problem.text)
    if args.json:
        print_json([task.as_json() for task in tasks])
        return 0
    rows = (
        (
            full_time(task.time),
            task.status,
            None if task.tokens is None else f"{task.tokens:,}",
            None if task.cost is None else money(task.cost, task.currency),
            say("{title} (checkpoint)", title=task.title) if task.kind == "checkpoint" else task.title,
        )
        for task in tasks
    )
    empty = say(
        "No task records. sofagent's agents write them to task/logs; 'sofagent-tui calls --all' lists what "
        "went through the gate."
    )
    print_table((say("Time"), say("Status"), say("Tokens"), say("Cost"), say("Task")), rows, empty)
    return 0


def list_notices(services: Services, args: argparse.Namespace) -> int:
    try:
        notice_changes(services)
    except EXPECTED as error:
        warn(cause(error))
    notices, problems = latest_notices(services, args.limit)
    for problem in problems:
        warn(problem.text)
    if args.json:
        print_json([notice.as_json() for notice in notices])
        return 0
    levels = {"info": say("info"), "warn": say("warning"), "error": say("error")}
    rows = ((full_time(n.time), levels.get(n.level, n.level), n.source, n.text) for n in notices)
    empty = say("No notices. They come from sofagent's daemon, and from the panel while it is open.")
    print_table((say("Time"), say("Level"), say("Source"), say("Notice")), rows, empty)
    return 0
