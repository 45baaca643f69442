"""Claude Code's `settings.json`."""

from __future__ import annotations

from collections.abc import Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.vendors.claude import VENDOR
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import HookFile
from sofagent_tui.core.vendors.installing.target import Fault, read_others, switched_off


class Claude(HookFile):
    vendor = VENDOR
    file_name = "settings.json"
    tolerates = ("utf-8-bom", "utf-16-le-bom", "stray bytes", "duplicate")
    fail_closed = {"onFailure": "block"}

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        project = self.places.repo / ".claude"
        for each in document, *read_others(project / "settings.json", project / "settings.local.json"):
            if isinstance(each, Fault):
                yield each
            elif each.get("disableAllHooks") is True:
                yield switched_off(each.path, "disableAllHooks")

    def gaps(self) -> list[str]:
        return [
            say("Claude Code runs no hook under --bare or --safe-mode, or for a file mentioned with @."),
            say("One setting of the wrong type can make it ignore the whole file, hooks and all."),
            say("Settings that an administrator manages can switch hooks off, and are not checked."),
        ]


INSTALLER = Claude
