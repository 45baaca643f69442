"""`ask`: the gate for any script. Also the help of `hook`, which parses its own arguments."""

from __future__ import annotations

import argparse
import os
import signal
import sys

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.calls import records
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.env.parent import Parent
from sofagent_tui.core.files.jsonfile import parse_object, read_stdin
from sofagent_tui.core.gate import flow
from sofagent_tui.core.notify.parked import remind
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.call import Call
from sofagent_tui.core.vendors.hook_terms import DEFAULT_WAIT
from sofagent_tui.core.vendors.table import VENDORS
from sofagent_tui.tui.commands import hook
from sofagent_tui.tui.commands.output import print_json, tell, warn
from sofagent_tui.tui.commands.parser import Parser


def add_wait(parser: Parser, default: float) -> None:
    purpose = _("how long a parked call waits for an answer (default {n})", n=int(default))
    parser.add_argument("--wait", type=hook.seconds, default=default, metavar="SECONDS", help=purpose)


def add_hook(parser: Parser) -> None:
    parser.add_argument("vendor", choices=VENDORS)
    add_wait(parser, DEFAULT_WAIT)
    parser.add_argument(
        "--brief", action="store_true", help=_("tell the agent the reviewed lessons as it starts")
    )
    parser.set_defaults(run=_hook)


def _hook(services: Services, args: argparse.Namespace) -> int:
    """Reached only when shared flags stand before the command's name."""
    services.require_writable()
    flags = ["--wait", str(args.wait), *services.home.flags()]
    if args.brief:
        flags.append("--brief")
    flags += [
        word
        for name in ("repo", "data")
        if getattr(args, name)
        for word in (f"--{name}", getattr(args, name))
    ]
    return hook.main([args.vendor, *flags])


def add_ask(parser: Parser) -> None:
    parser.add_argument(
        "tool", help=_("the tool's name; Bash, Read, Write and Edit mean what they do in Claude Code")
    )
    parser.add_argument(
        "input", nargs="?", default="{}", help=_("its arguments as a JSON object; - reads stdin")
    )
    add_wait(parser, DEFAULT_WAIT)
    parser.add_argument("--session", help=_("a name for the script's run, as the panel shows it"))
    parser.add_argument(
        "--editable",
        action="store_true",
        help=_("the script will run 'edited_input' of the JSON, if it is set"),
    )
    parser.set_defaults(run=_ask)


def _ask(services: Services, args: argparse.Namespace) -> int:
    for number in signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, signal.default_int_handler)
    arguments = read_stdin() if args.input == "-" else parse_object(args.input, "INPUT_JSON")
    folder = str(services.places.repo) if args.repo else os.getcwd()
    call = Call("script", args.tool, arguments, folder, args.session, editable=args.editable)
    parent, told = Parent(), set()

    def while_parked(record: Record) -> None:
        remind(services.store, record)
        if record.id not in told and sys.stderr.isatty():
            told.add(record.id)
            warn(say("call {id} waits for the operator: {reason}", id=record.id, reason=record.reason))

    caller = flow.Caller(args.wait, parent.pid(), gone=parent.gone, while_parked=while_parked)
    call_id, answer = flow.ask(services.store, call, caller, services.clock)
    record = records.get(services.store, call_id)
    if args.json:
        print_json(record._replace(edited=answer.input).as_json())
    else:
        state = records.state_word(record.state)
        tell(say("{place}: {message}", place=state, message=record.note or record.reason))
    return 0 if answer.decision in ("allow", "pass") else 1
