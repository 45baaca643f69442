"""OpenClaw's `openclaw.json`, and the plugin that it enables."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.home import NAME, Home
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.hook_terms import GRACE
from sofagent_tui.core.vendors.installing.command import Hook, read_hook
from sofagent_tui.core.vendors.installing.document import Document, bytes_if_there
from sofagent_tui.core.vendors.installing.target import MARGIN, Fault, Target, switched_off
from sofagent_tui.core.vendors.openclaw import VENDOR

_ENTRY = ("plugins", "entries", NAME)
_LONGEST = 600
"""The most seconds that OpenClaw gives a hook, and what the plugin asks for."""
_PACKAGE = {"name": NAME, "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_MANIFEST = {
    "id": NAME,
    "name": NAME,
    "description": "Puts every tool call before the sofagent-tui gate.",
    "activation": {"onStartup": True},
    "configSchema": {"type": "object", "properties": {"command": {"type": "string"}}},
}


class OpenClaw(Target):
    vendor = VENDOR
    file_name = "openclaw.json"
    tolerates = ("utf-8-bom", "stray bytes", "comment", "comma", "duplicate", "json5")
    longest_wait = _LONGEST - MARGIN

    def __init__(self, places: Places) -> None:
        super().__init__(places)
        self.file = self.moved("OPENCLAW_CONFIG_PATH") or self.file

    def own_files(self) -> dict[Path, bytes]:
        plugin = self.folder / "extensions" / NAME
        return {
            plugin / "index.js": Path(__file__).with_name("plugin.js").read_bytes(),
            plugin / "package.json": json.dumps(_PACKAGE, indent=2).encode() + b"\n",
            plugin / "openclaw.plugin.json": json.dumps(_MANIFEST, indent=2).encode() + b"\n",
        }

    def install(self, document: Document, hook: Hook) -> None:
        if any(document.get(*_ENTRY[:depth], "$include") for depth in (1, 2)):
            raise FileError(
                self.file, say("its plugins are set in an included file, which is not ours to edit")
            )
        # Without access to the conversation, a plugin can neither add the brief nor see a turn end.
        entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
        document.put(_ENTRY, {**entry, "config": {"command": hook.plain(hook.brief)}})
        if (allowed := _names(document, "allow")) and NAME not in allowed:
            document.put(("plugins", "allow", len(allowed)), NAME)

    def remove(self, document: Document) -> None:
        # An empty list would allow every plugin.
        if NAME in (allowed := _names(document, "allow")) and len(allowed) > 1:
            document.drop(("plugins", "allow", allowed.index(NAME)))
        document.drop(_ENTRY)

    def commands(self, document: Document) -> dict[str, str]:
        command = document.get(*_ENTRY, "config", "command")
        return {"call": command, "start": command} if read_hook(command) else {}

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        if hook := read_hook(self.commands(document).get("call")):
            yield from self.command_faults(hook, home)
            yield from self._timeout_faults(document, hook)
        if document.get("plugins", "enabled") is False:
            yield switched_off(self.file, "plugins.enabled")
        if NAME in _names(document, "deny"):
            yield switched_off(self.file, "plugins.deny")
        if document.get(*_ENTRY, "enabled") is not True or NAME not in (_names(document, "allow") or [NAME]):
            yield self.repairable(
                "disabled", "fail", say("our plugin is not enabled, or not among those allowed")
            )
        if document.get(*_ENTRY, "hooks", "allowConversationAccess") is not True:
            yield self.repairable("events", "warn", say("there is no hook for {event}", event="agent_end"))
        for file, content in self.own_files().items():
            if (found := bytes_if_there(file)) is None:
                yield self.repairable("command", "fail", say("the plugin's file is missing"), file)
            elif found != content:
                yield self.repairable("command", "warn", say("the plugin's file is not this release's"), file)

    def _timeout_faults(self, document: Document, hook: Hook) -> Iterator[Fault]:
        limits = (
            document.get(*_ENTRY, "hooks", *keys)
            for keys in (("timeouts", "before_tool_call"), ("timeoutMs",))
        )
        limit = next((limit / 1000 for limit in limits if type(limit) in (int, float)), _LONGEST)
        if not hook.wait + GRACE < limit:
            # OpenClaw blocks the call then, so nothing gets past.
            yield self.too_short("before_tool_call", hook, "warn")

    def gaps(self) -> list[str]:
        return [
            say("If OpenClaw cannot load a plugin, it runs on without it."),
            say("Its own exec approvals are separate, and still apply."),
        ]


def _names(document: Document, key: str) -> list[object]:
    names = document.get("plugins", key)
    return names if isinstance(names, list) else []


INSTALLER = OpenClaw
