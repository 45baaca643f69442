"""`status`: one line for a status bar. With no flags but `--json`, it starts without the argument parser."""

from __future__ import annotations

import json
import sys
import time
from typing import TYPE_CHECKING

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import find_home
from sofagent_tui.core.sessions.status import Status, read_status
from sofagent_tui.core.store import Store

if TYPE_CHECKING:
    import argparse

    from sofagent_tui.core.store.services import Services
    from sofagent_tui.tui.commands.parser import Parser


def quickly(as_json: bool) -> bool:
    """Prints the status, and returns whether that worked. If not, the usual way tells the cause."""
    try:
        store = Store(find_home(), read_only=True, one_thread=True)
        _print(read_status(store, time.time()), as_json)
        sys.stdout.flush()
    except (*EXPECTED, UnicodeError):
        return False
    return True


def add_status(parser: Parser) -> None:
    parser.set_defaults(run=_status)


def _status(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.tui.commands.nodes import reach

    _print(reach(services, args).node.status(), args.json)
    return 0


def _print(status: Status, as_json: bool) -> None:
    """The line has the marks of the panel's tabs and no words, so it is the same in every language."""
    counts = zip("●?✓", status[:3], strict=True)
    marks = [*(["■"] if status.halted else []), *(f"{mark}{count}" for mark, count in counts if count)]
    print(json.dumps(status._asdict()) if as_json else " ".join(("sofagent", *(marks or "-"))))
