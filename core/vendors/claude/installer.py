"""Claude Code's `settings.json`."""

from __future__ import annotations

from collections.abc import Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.vendors.claude import VENDOR
from sofagent_tui.core.vendors.claude.switches import sandbox_of, switch_faults
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import HookFile
from sofagent_tui.core.vendors.installing.target import Fault, Sandbox


class Claude(HookFile):
    vendor = VENDOR
    file_name = "settings.json"
    tolerates = ("utf-8-bom", "utf-16-le-bom", "stray bytes", "duplicate")
    fail_closed = {"onFailure": "block"}
    later_events = ("UserPromptSubmit", "StopFailure", "Notification", "SubagentStart", "SubagentStop")
    # A turn that is interrupted has no event at its end, so one must be waiting from its start.
    waking_events = ("SessionStart", "UserPromptSubmit", "Stop")
    waking = {"asyncRewake": True}

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        yield from switch_faults(self, document)

    def sandbox(self) -> Sandbox:
        return sandbox_of(self)

    def gaps(self) -> list[str]:
        return [
            say("Claude Code runs no hook under --bare or --safe-mode, or for a file mentioned with @."),
            say(
                "Nor does it under --restricted, --setting-sources without 'user', --settings that switch"
                " hooks off, or in a cloud session."
            ),
            say("Another project's settings can switch hooks off. Run the doctor there too."),
            say("One setting of the wrong type can make it ignore the whole file, hooks and all."),
            say("Settings that an administrator manages can switch hooks off, and are not checked."),
        ]


INSTALLER = Claude
