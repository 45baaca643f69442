"""`hosts` and `serve`."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys

from sofagent_tui.core.base.i18n import say, set_language
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.hosts import read_hosts
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table
from sofagent_tui.tui.commands.parser import Parser


def add_hosts(parser: Parser) -> None:
    parser.set_defaults(run=_hosts)


def _hosts(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.core.remote.node import Remote

    hosts = read_hosts(services.settings()).values()
    remotes = [args.held.enter_context(contextlib.closing(Remote(services, host))) for host in hosts]
    states = [remote.wait_for_first_attempt() for remote in remotes]
    if args.json:
        print_json([state.as_json() for state in states])
        return 0
    rows = (
        (s.name, say("connected") if s.up else say("unreachable"), s.version)
        + (s.error or (say("read-only") if s.read_only else ""),)
        for s in states
    )
    empty = say(
        "No host is set. Add one to the settings, as in: hosts: {example}",
        example="{build1: {ssh: me@build1}}",
    )
    print_table((say("Host"), say("State"), say("Version"), say("Note")), rows, empty)
    return 0


def add_serve(parser: Parser) -> None:
    parser.set_defaults(run=_serve)


def _serve(services: Services, args: argparse.Namespace) -> int:
    if sys.stdin.isatty():
        raise UserError(say("'serve' is for a panel on another machine to run: name this one in its 'hosts'"))
    from sofagent_tui.core.doctor.served import ServedNode
    from sofagent_tui.core.remote.serving import Server

    set_language("en")  # The other end translates.
    # Nothing else that prints, and no program that is started, may get into the protocol's stream.
    sink = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    Server(services, ServedNode).run(sys.stdin.fileno(), sink)
    return 0
