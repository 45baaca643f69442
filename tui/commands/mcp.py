"""`mcp -- COMMAND`: the gate as a stdio proxy before an MCP server."""

from __future__ import annotations

import argparse
import contextlib
import os

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.env.parent import Parent
from sofagent_tui.core.mcp.naming import server_name
from sofagent_tui.core.mcp.proxy import Proxy
from sofagent_tui.core.mcp.relay import Setup
from sofagent_tui.core.notify import SECRET_VARIABLE, URL_VARIABLE
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.ask import add_wait
from sofagent_tui.tui.commands.output import warn
from sofagent_tui.tui.commands.parser import Parser

DEFAULT_WAIT = 55.0
"""Many clients give up on a call after 60 s."""


def add_mcp(parser: Parser) -> None:
    add_wait(parser, DEFAULT_WAIT)
    parser.add_argument(
        "--name", help=_("the server's name in rules and waivers; by default made from COMMAND")
    )
    parser.add_argument(
        "command", nargs="+", metavar="COMMAND", help=_("the server's command line, after --")
    )
    parser.set_defaults(run=_mcp)


def _mcp(services: Services, args: argparse.Namespace) -> int:
    services.require_writable()
    name = server_name(args.command, args.name)
    # Stdout carries the protocol, so nothing else can reach it.
    out = os.dup(1)
    os.dup2(2, 1)
    folder = str(services.places.repo) if args.repo else os.getcwd()
    setup = Setup(name, folder, args.wait, _warn, Parent(out).gone, services.clock)
    env = {key: value for key, value in os.environ.items() if key not in (URL_VARIABLE, SECRET_VARIABLE)}
    return Proxy(services.store, setup, args.command, env, (0, out)).run()


def _warn(text: str) -> None:
    with contextlib.suppress(OSError):
        warn(text)
