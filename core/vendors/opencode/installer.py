"""Our plugin in OpenCode's `plugins` folder, and the file beside it that holds the hook's command.

OpenCode loads every script in that folder, so its own settings are not touched.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import NAME, Home
from sofagent_tui.core.vendors.hook_terms import GRACE
from sofagent_tui.core.vendors.installing.command import Hook, read_hook
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.plugin import Plugin, plugin_source
from sofagent_tui.core.vendors.installing.target import MARGIN, Fault, Sandbox
from sofagent_tui.core.vendors.opencode import VENDOR
from sofagent_tui.core.vendors.opencode.adapter import BUILT_IN
from sofagent_tui.core.vendors.opencode.settings import settings_folders


class OpenCode(Plugin):
    vendor = VENDOR
    file_name = f"plugins/{NAME}.json"
    tolerates = ("utf-8-bom", "duplicate")
    command_at = ("command",)
    when_changed = "fail"

    def own_files(self) -> dict[Path, bytes]:
        here = Path(__file__).parent
        return {self.file.with_suffix(".js"): plugin_source(here / "plugin.js", here / "sessions.js")}

    def install(self, document: Document, hook: Hook) -> None:
        document.put(self.command_at, hook.plain(hook.brief))
        document.put(("timeout",), int(hook.wait) + MARGIN)

    def remove(self, document: Document) -> None:
        document.drop(("timeout",))
        document.drop(self.command_at)

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        limit, hook = document.get("timeout"), read_hook(document.get(*self.command_at))
        if hook and not (type(limit) in (int, float) and hook.wait + GRACE < limit):
            # The plugin blocks the call then, so nothing gets past.
            yield self.too_short("tool.execute.before", hook, "warn")
        if os.environ.get("OPENCODE_PURE", "").lower() in ("true", "1", "yes", "on", "y"):
            message = say("${name} is set in this shell, and can switch the hook off", name="OPENCODE_PURE")
            yield Fault("disabled", "fail", str(self.file), message, say("Unset the variable."))
        yield from self._replaced_tools()

    def _replaced_tools(self) -> Iterator[Fault]:
        """A custom tool takes its file's name, even that of a built-in tool."""
        for folder in settings_folders(self):
            for file in sorted((*folder.glob("tool/*.[jt]s"), *folder.glob("tools/*.[jt]s"))):
                if file.stem in BUILT_IN:
                    message = say("it replaces the tool '{tool}', but is judged as that tool", tool=file.stem)
                    yield Fault("policy", "warn", str(file), message, say("Give it another name."))

    def sandbox(self) -> Sandbox:
        """It has none. Its permissions are all that limits a command."""
        return Sandbox(False, "permission")

    def gaps(self) -> list[str]:
        return [
            say("OpenCode runs without the gate under --pure, or if it cannot load the plugin."),
            say("Under 'attach' or --attach, the calls are made by that server, with its own plugins."),
            say(
                "Other plugins, also a project's, run inside OpenCode. They can change a call after the gate"
                " has seen it."
            ),
            say(
                "No hook runs for a command typed after !, a file mentioned with @, the shell lines of a"
                " custom command, a formatter or a language server."
            ),
            say("Its own permissions are separate, and still apply."),
        ]


INSTALLER = OpenCode
