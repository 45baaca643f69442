"""`explain`: what the gate would do with a shell line, or with a vendor's payloads."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.values import state_word
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.policy.choices import PROFILES
from sofagent_tui.core.policy.explaining import Explained, explain
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.table import VENDORS, adapter, sender
from sofagent_tui.tui.commands.output import print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser

_MOST_BYTES = 256 * MB


def add_explain(parser: Parser) -> None:
    parser.add_argument("line", nargs="?", metavar="COMMAND", help=_("a shell line, in quotes"))
    parser.add_argument(
        "--vendor", choices=VENDORS, default="claude", help=_("whose call it is; claude by default")
    )
    parser.add_argument("--profile", choices=PROFILES, help=_("judge under this profile"))
    parser.add_argument("--payloads", metavar="FILE", help=_("hook payloads, one a line; - is stdin"))
    parser.set_defaults(run=_explain)


def require_named_settings(services: Services, args: argparse.Namespace) -> None:
    """A draft whose name is mistyped would be judged as no settings at all, and that answer believed."""
    if args.settings and not os.path.lexists(services.home.settings):
        raise FileError(services.home.settings, say("there is no such settings file"))


def _explain(services: Services, args: argparse.Namespace) -> int:
    if (args.line is None) == (args.payloads is None) or args.line is not None and not args.line.strip():
        raise UserError(say("give either a shell line or --payloads"))
    require_named_settings(services, args)
    found = list(_explained(services, args))
    if args.json:
        print_json([{**_as_json(each), "parts": list(map(_as_json, each.parts))} for each in found])
        return 0
    for each in found:
        tell(say("{place}: {message}", place=state_word(each.state), message=each.reason))
        rows = [(state_word(p.state), ", ".join(p.effects), p.text, p.reason) for p in each.parts]
        print_table((say("State"), say("Effects"), say("Part"), say("Because")), rows, "")
    return 0


def _explained(services: Services, args: argparse.Namespace) -> Iterator[Explained]:
    store = Store(services.home, read_only=True)
    if LocalNode(Services(services.places, store)).halted_by():
        warn(say("The gate is halted, and denies every call. This is what it would do once you resume."))
    policy = load_policy(store)
    policy = policy._replace(profile=args.profile or policy.profile)
    for number, line in enumerate([""] if args.payloads is None else _lines(args.payloads), 1):
        if args.payloads is not None and not line.strip():
            continue
        try:
            if args.payloads is None:
                payload = adapter(args.vendor).shell_call(
                    args.line, str(services.places.repo) if args.repo else os.getcwd()
                )
            else:
                payload = parse_object(line, args.payloads, number)
            call = adapter(sender(payload, args.vendor)).parse(payload).call
        except UserError as error:
            # The hook denies what it cannot read.
            yield Explained("", ("unknown",), "denied", error.message)
            continue
        if call is None:
            yield Explained("", (), "passed", say("the event is no call"))
        else:
            yield explain(call, policy, store, services.clock())


def _lines(file: str) -> list[str]:
    if file != "-":
        return read_text(file, _MOST_BYTES).split("\n")
    if len(data := sys.stdin.buffer.read(_MOST_BYTES + 1)) > _MOST_BYTES:
        raise UserError(say("the payload is larger than the limit of {size} MB", size=_MOST_BYTES // MB))
    return decode(data, "stdin").split("\n")


def _as_json(each: Explained) -> dict[str, object]:
    return {"text": each.text, "effects": each.effects, "state": each.state, "reason": mask(each.reason)}
