"""`sofagent-tui` with no command: the panel."""

from __future__ import annotations

import argparse
import sys

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.actions.table import PANES
from sofagent_tui.tui.commands.parser import Parser

THEMES = ("dark", "light", "high-contrast", "terminal")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_ignored: object, **_named: object) -> None:
        from importlib.metadata import version

        print(f"sofagent-tui {version('sofagent-tui')}")
        parser.exit()


def add_panel(parser: Parser) -> None:
    add_look(parser)
    parser.add_argument("--version", action=_Version, nargs=0, help=_("show the version"))
    parser.set_defaults(run=_open_panel)


def add_look(parser: Parser) -> None:
    parser.add_argument("--pane", choices=PANES, help=_("the pane to open first"))
    parser.add_argument("--theme", choices=THEMES, help=_("the colours"))


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def require_terminal() -> None:
    if not has_terminal():
        raise UserError(
            say(
                "the panel needs a terminal (over SSH, use ssh -t). Without one, use commands such as "
                "calls, approve, tasks and doctor: see 'sofagent-tui --help'"
            )
        )


def _open_panel(services: Services, args: argparse.Namespace) -> int:
    require_terminal()
    from sofagent_tui.tui.terminal import run_panel

    return run_panel(services, args.pane, args.theme)
