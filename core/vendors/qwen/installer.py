"""Qwen Code's `settings.json`."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.vendors.installing.command import CANNOT_RUN, Hook, failing_with
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import HookFile
from sofagent_tui.core.vendors.installing.target import Fault, Sandbox
from sofagent_tui.core.vendors.qwen import VENDOR
from sofagent_tui.core.vendors.qwen.switches import sandbox_of, switch_faults

_MILLISECONDS_FROM = 1000
"""Qwen reads a smaller time-out as seconds, and any other as milliseconds."""
_QUIET_BASH = {"BASH_ENV": "", "SHELLOPTS": "", "SHLVL": "1"}
"""Qwen runs the call if anything is printed before our denial. So its bash must read no start-up file: at the
top level it would read `.bashrc`, as it takes Qwen's socket for a remote login."""
_FAILURE = json.dumps({"decision": "deny", "continue": False, "reason": CANNOT_RUN})
"""Plain words would block the call too, but another hook's allow would undo them."""


class Qwen(HookFile):
    vendor = VENDOR
    file_name = "settings.json"
    tolerates = ("comment", "utf-8-bom", "stray bytes", "duplicate")
    default_limit = 60
    runs_on_timeout = True
    fail_closed = {"env": _QUIET_BASH}

    def line(self, hook: Hook, kind: str) -> str:
        return failing_with(hook.line(kind), _FAILURE) if kind == "call" else hook.line(kind)

    def handler(self, kind: str, command: str, seconds: int) -> dict[str, object]:
        return super().handler(kind, command, seconds if seconds < _MILLISECONDS_FROM else seconds * 1000)

    def limit_of(self, handler: dict[str, Any]) -> float | None:
        limit = super().limit_of(handler)
        return limit / 1000 if limit and limit >= _MILLISECONDS_FROM else limit

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        yield from switch_faults(self, document)

    def sandbox(self) -> Sandbox | None:
        return sandbox_of(self)

    def advice(self) -> list[str]:
        return [
            say(
                "Qwen Code asks in its own window first, and the gate after that. To be asked by the gate"
                " alone, start it with --approval-mode yolo."
            )
        ]

    def gaps(self) -> list[str]:
        return [
            say(
                "Qwen Code runs no hook under --bare or --safe-mode, in an SSH workspace, or for a file"
                " mentioned with @."
            ),
            say("Our hook is not in its container sandbox, which --sandbox starts."),
            say(
                "It runs a call if the shell around our hook cannot start or is killed, or if the hook stays"
                " frozen for 24 days."
            ),
            say("Another hook of yours that answers 'ask' can turn our denial into its own prompt."),
            say("Another project's settings can switch hooks off. Run the doctor there too."),
        ]


INSTALLER = Qwen
