"""`demo`: the panel on a throw-away workspace."""

from __future__ import annotations

import argparse
import contextlib
import signal
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from sofagent_tui.core.files.watch import wait_for_polls
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.panel import add_look, require_terminal
from sofagent_tui.tui.commands.parser import Parser

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def add_demo(parser: Parser) -> None:
    add_look(parser)
    parser.set_defaults(run=_demo)


def _demo(real: Services, args: argparse.Namespace) -> int:
    require_terminal()
    real.require_writable()
    from sofagent_tui.core.demo import playing, workspace
    from sofagent_tui.tui.terminal import run_panel

    # So that the folder is removed even if the terminal goes while it is being filled.
    for number in signal.SIGHUP, signal.SIGTERM:
        signal.signal(number, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="sofagent-tui-demo-") as folder:
        services = workspace.enter(Path(folder).resolve())
        with contextlib.closing(services.store), playing.playing(services):
            code = run_panel(services, args.pane, args.theme, _start_guide)
        # A poll that is still under way would write into the folder as it is removed.
        wait_for_polls(seconds=10)
    return code


def _start_guide(panel: Panel) -> None:
    # Textual must not be loaded before `run_panel` has set its variables.
    from sofagent_tui.tui.demo_guide import start_guide

    start_guide(panel)
