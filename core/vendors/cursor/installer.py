"""Cursor's `hooks.json`, as its documentation describes it."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.vendors.cursor import VENDOR
from sofagent_tui.core.vendors.installing.command import Hook
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import HookFile


class Cursor(HookFile):
    vendor = VENDOR
    file_name = "hooks.json"
    # What it tolerates is not documented, and we cannot try. Nor is its default time-out.
    tolerates, default_limit = ("stray bytes", "duplicate"), 0
    fail_closed = {"failClosed": True}
    later_events = ("beforeSubmitPrompt",)

    def handler(self, kind: str, command: str, seconds: int) -> dict[str, object]:
        return {"command": command, "timeout": seconds}

    def group(self, kind: str, handler: dict[str, object]) -> dict[str, object]:
        return handler

    def install(self, document: Document, hook: Hook) -> None:
        if "version" not in document.get():
            document.put(("version",), 1)
        super().install(document, hook)

    def remove(self, document: Document) -> None:
        needed = document.get("hooks")
        super().remove(document)
        # Hooks that the user has added since need the version too.
        if (
            needed
            and document.added("version")
            and (not document.get("hooks") or not document.added("hooks"))
        ):
            document.drop(("version",))

    def cannot_read(self, mend: str) -> str:
        return say("{agent} may not be able to read this file: {mend}", agent=self.title, mend=mend)

    def gaps(self) -> list[str]:
        return [
            say("The gate follows Cursor's documentation, and has not been tested with Cursor itself."),
            say("Whether Cursor still shows its own prompt for a call that the gate lets go is not known."),
        ]


INSTALLER = Cursor
