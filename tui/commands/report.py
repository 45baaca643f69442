"""`report`: this project's period, for a manager."""

from __future__ import annotations

import argparse
import io
import sys

from sofagent_tui.core.audit.period.formats import FORMATS, written
from sofagent_tui.core.audit.period.gathering import bounds, gather
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, warn
from sofagent_tui.tui.commands.parser import Parser


def add_report(parser: Parser) -> None:
    since = _("how far back, such as 30d, or from which date; 7d by default")
    parser.add_argument("--since", default="7d", metavar="TIME", help=since)
    parser.add_argument("--until", metavar="DATE", help=_("the last day, which counts whole; now by default"))
    parser.add_argument("--format", choices=FORMATS, help=_("md by default"))
    parser.set_defaults(run=_report)


def _report(services: Services, args: argparse.Namespace) -> int:
    if args.json and args.format:
        raise UserError(say("give either --json or --format"))
    period = gather(services, *bounds(args.since, args.until, services.clock()))
    for problem in period.problems:
        warn(problem.text)
    if args.json:
        print_json(mask_json(period.as_json()))
        return 0
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    sys.stdout.write(written(period, args.format or "md", services.places).decode())
    return 0
