"""`setup`: opens the panel at the first step of the guided setup."""

from __future__ import annotations

import argparse
import sys
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.connect.survey import survey
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.dispatch import COULD_NOT_RUN
from sofagent_tui.tui.commands.output import warn
from sofagent_tui.tui.commands.panel import add_look, has_terminal
from sofagent_tui.tui.commands.parser import Parser

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def add_setup(parser: Parser) -> None:
    add_look(parser)
    parser.set_defaults(run=_setup)


def _setup(services: Services, args: argparse.Namespace) -> int:
    services.require_writable()
    if has_terminal():
        from sofagent_tui.tui.terminal import run_panel

        return run_panel(services, args.pane, args.theme, _open_first_step)
    if not (vendors := survey(services.places).installed):
        warn(say("No agent was found. For any other program, see 'ask' and 'mcp'."))
        return COULD_NOT_RUN
    warn(say("setup needs a terminal (over SSH, use ssh -t). Without one, run:"))
    for words in *(f"connect {vendor} --profile balanced" for vendor in vendors), "doctor":
        print(f"  sofagent-tui {words}", file=sys.stderr)
    return COULD_NOT_RUN


def _open_first_step(panel: Panel) -> None:
    # Textual must not be loaded before `run_panel` has set its variables.
    from sofagent_tui.tui.dialogs.connect import connect_dialog

    panel.open(connect_dialog(panel))
