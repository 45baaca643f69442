"""`loop`: sofagent's schedules, failure ledger, skill scores and A/B results."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import local
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.logs.loop_report import read_loop
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, tell, warn
from sofagent_tui.tui.commands.parser import Parser


def add_loop(parser: Parser) -> None:
    parser.set_defaults(run=show_loop)


def show_loop(services: Services, args: argparse.Namespace) -> int:
    report = read_loop(services)
    for problem in report.problems:
        warn(problem.text)
    if args.json:
        print_json(report.as_json())
        return 0
    for part in report.parts():
        tell(part.title)
        for item in part.items:
            print(f"{'!' if item.warns else ' '} {visible(local(item.name))}")
            for fact in item.facts:
                print(f"    {visible(local(fact))}")
        if not part.items:
            tell(f"  {local(part.empty)}")
    return 0
