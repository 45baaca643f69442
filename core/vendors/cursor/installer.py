"""Cursor's `hooks.json`, as its documentation describes it."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.vendors.cursor import VENDOR
from sofagent_tui.core.vendors.installing.hookfile import FlatHookFile


class Cursor(FlatHookFile):
    vendor = VENDOR
    file_name = "hooks.json"
    # What it tolerates is not documented, and we cannot try. Nor is its default time-out.
    tolerates, default_limit = ("stray bytes", "duplicate"), 0
    fail_closed = {"failClosed": True}
    later_events = ("beforeSubmitPrompt",)

    def handler(self, kind: str, command: str, seconds: int) -> dict[str, object]:
        return {"command": command, "timeout": seconds}

    def cannot_read(self, mend: str) -> str:
        return say("{agent} may not be able to read this file: {mend}", agent=self.title, mend=mend)

    def gaps(self) -> list[str]:
        return [
            say("The gate follows Cursor's documentation, and has not been tested with Cursor itself."),
            say("Whether Cursor still shows its own prompt for a call that the gate lets go is not known."),
        ]


INSTALLER = Cursor
