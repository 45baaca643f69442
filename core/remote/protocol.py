"""What a panel and a host say to each other: JSON-RPC 2.0, one message a line.

The panel starts with `hello`, and then sends `ping`, `follow`, `unfollow`, `receipt` and the methods of
`Served`. A host only replies, and sends `update` for what is followed. It can ask nothing.
"""

from __future__ import annotations

import inspect
from functools import cache
from typing import Any, NamedTuple, Protocol, get_type_hints

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.files.jsonfile import MAX_DEPTH, parse_object
from sofagent_tui.core.logs.latest import Notice
from sofagent_tui.core.mcp.messages import Message
from sofagent_tui.core.mcp.pipes import MAX_LINE, TooLong
from sofagent_tui.core.node.interface import HERE_ONLY, READING, Node, reading
from sofagent_tui.core.remote.wire import Malformed, pack, unpack

VERSION = 1
"""Raised only for a change that the other end would misread. New methods and fields need none."""
NO_SUCH_METHOD, BAD_PARAMS, FAILED = -32601, -32602, 1
RECEIPT = "_receipt"
"""The parameter that names a change, so that its outcome can be asked for after a link has dropped."""


class Hello(NamedTuple):
    protocol: int
    who: str
    """The operator's account and machine, in their own word."""
    read_only: bool
    present: bool
    """It is a panel, which counts as somebody being there to answer."""


class Welcome(NamedTuple):
    protocol: int
    version: str
    read_only: bool


class Attention(NamedTuple):
    """What a host adds to the Overview of a panel elsewhere."""

    notices: list[Notice]
    failed_audits: list[str]
    """A line for each of the last day's, oldest first."""
    failed_checks: list[str]


class Served(Node, Protocol):
    """All that a host answers."""

    @reading
    def attention(self) -> Attention:
        """Returns the latest notices, and the audits and health checks that have failed."""


class Method(NamedTuple):
    name: str
    reads: bool
    signature: inspect.Signature
    types: dict[str, Any]

    def pack_arguments(self, *args: object, **named: object) -> Message:
        given = self.signature.bind(None, *args, **named).arguments
        return {name: pack(self.types[name], value) for name, value in given.items() if name != "self"}

    def unpack_arguments(self, params: Message) -> dict[str, Any]:
        try:
            self.signature.bind(None, **params)
        except TypeError as error:
            raise Malformed(str(error)[:200]) from None
        return {name: unpack(self.types[name], data) for name, data in params.items()}


@cache
def methods() -> dict[str, Method]:
    """Every method that crosses the wire, from the annotations of `Served`."""
    return {
        name: Method(name, function in READING, inspect.signature(function), get_type_hints(function))
        for name, function in inspect.getmembers(Served, inspect.isfunction)
        if not name.startswith("_") and function not in HERE_ONLY
    }


def read_message(line: bytes | TooLong) -> Message:
    if isinstance(line, TooLong):
        raise Malformed(f"a message is larger than {MAX_LINE >> 20} MB")
    try:
        # A call's arguments may be as deep as the usual limit, and here they lie inside a message.
        message = parse_object(line.decode(), "JSON", deepest=2 * MAX_DEPTH)
    except (UserError, UnicodeError) as error:
        raise Malformed(str(error)[:200]) from None
    if message.get("jsonrpc") != "2.0":
        raise Malformed("not JSON-RPC 2.0")
    return message


def failure(code: int, text: str) -> Message:
    """The part of a reply that says what went wrong. Its `data` is the text as a phrase."""
    return {"error": {"code": code, "message": str(text), "data": pack(str, text)}}
