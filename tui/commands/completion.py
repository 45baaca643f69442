"""`completion`: a shell's completion script, made by shtab from the commands' own parsers."""

from __future__ import annotations

import argparse

import shtab

from sofagent_tui.core.base.i18n import _, local
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.dispatch import add_arguments
from sofagent_tui.tui.commands.output import print_json
from sofagent_tui.tui.commands.panel import add_panel
from sofagent_tui.tui.commands.parser import Parser
from sofagent_tui.tui.commands.table import COMMANDS

SHELLS = ("bash", "zsh", "fish")
_PATHS = {"DIR": shtab.DIRECTORY, "FILE": shtab.FILE, "PATH": shtab.FILE}
"""What is offered for an argument, by the word that stands for it in `--help`."""


def add_completion(parser: Parser) -> None:
    parser.add_argument("shell", choices=SHELLS, help=_("the shell that is to read the script"))
    parser.set_defaults(run=_print_script)


def whole_parser() -> Parser:
    """One parser with every command in it. Running a command loads that command's alone."""
    root = Parser(prog="sofagent-tui")
    add_panel(root)
    commands = root.add_subparsers(metavar="COMMAND")
    for name, (_module, purpose) in COMMANDS.items():
        add_arguments(commands.add_parser(name, help=local(purpose), description=local(purpose)), name)
    return root


def _print_script(services: Services, args: argparse.Namespace) -> int:
    _offer_paths(parser := whole_parser())
    # shtab's script for zsh can be given to `eval` or be autoloaded. With this, it can be sourced too.
    script = shtab.complete(parser, args.shell).replace("context[-1] == eval ", "context[-1] == (eval|file) ")
    if args.json:
        print_json({"shell": args.shell, "script": script})
    else:
        print(script)
    return 0


def _offer_paths(parser: argparse.ArgumentParser) -> None:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                _offer_paths(command)
        elif action.metavar in _PATHS:
            vars(action)["complete"] = _PATHS[str(action.metavar)]
