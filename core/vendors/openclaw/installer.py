"""OpenClaw's `openclaw.json`, and the plugin that it enables."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.home import NAME, Home
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.hook_terms import GRACE
from sofagent_tui.core.vendors.installing.command import Hook, read_hook
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.plugin import Plugin, plugin_source
from sofagent_tui.core.vendors.installing.target import (
    MARGIN,
    Fault,
    Sandbox,
    read_others,
    switched_off,
)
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


class OpenClaw(Plugin):
    vendor = VENDOR
    file_name = "openclaw.json"
    tolerates = ("utf-8-bom", "stray bytes", "comment", "comma", "duplicate", "json5")
    longest_wait = _LONGEST - MARGIN
    command_at = (*_ENTRY, "config", "command")
    when_changed = "warn"
    sound_editions = ("6acaaa2608f4f5bac885a5582dea99648ad962fe16a37aa8710dd3d6591c288c",)

    def __init__(self, places: Places) -> None:
        super().__init__(places)
        self.file = self.moved("OPENCLAW_CONFIG_PATH") or self.file

    def own_files(self) -> dict[Path, bytes]:
        plugin = self.folder / "extensions" / NAME
        return {
            plugin / "index.js": plugin_source(Path(__file__).with_name("plugin.js")),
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

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        if hook := read_hook(self.commands(document).get("call")):
            yield from self._timeout_faults(document, hook)
        yield from _switch_faults(document, ("plugins",))
        yield from self._profile_faults()
        if document.get(*_ENTRY, "enabled") is not True or NAME not in (_names(document, "allow") or [NAME]):
            yield self.repairable(
                "disabled", "fail", say("our plugin is not enabled, or not among those allowed")
            )
        if document.get(*_ENTRY, "hooks", "allowConversationAccess") is not True:
            yield self.repairable("events", "warn", say("there is no hook for {event}", event="agent_end"))

    def _profile_faults(self) -> Iterator[Fault]:
        """`--profile NAME` and `--dev` have folders of their own, and load no plugin of the usual one."""
        home = self.moved(self.vendor.home_variable) or self.places.user_home
        files = sorted(home.glob(f".openclaw-*/{self.file_name}"))
        for each in read_others(*(file for file in files if file != self.file)):
            if isinstance(each, Fault):
                yield each
            elif self.commands(each) and each.get(*_ENTRY, "enabled") is True:
                yield from _switch_faults(each, ("plugins",))
            else:
                folder = shlex.quote(str(each.path.parent))
                fix = say("Run 'OPENCLAW_STATE_DIR={folder} sofagent-tui connect openclaw'.", folder=folder)
                yield Fault(
                    "disabled", "fail", str(each.path), say("this profile runs without the gate"), fix
                )

    def sandbox(self) -> Sandbox | None:
        for each in read_others(self.file):
            if isinstance(each, Document):
                mode = each.get("agents", "defaults", "sandbox", "mode")
                return Sandbox(mode == "all", "agents.defaults.sandbox.mode")
        return None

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
            say(
                "It loads other settings, perhaps without the gate, under 'agent exec --config'"
                " or --auth-env-only."
            ),
            say("Its own exec approvals are separate, and still apply."),
        ]


def _switch_faults(document: Document, plugins: tuple[str, ...], follow: bool = True) -> Iterator[Fault]:
    """`plugins` is the trail to that group of settings. With `follow`, included files count too."""
    if document.get(*plugins, "enabled") is False:
        yield switched_off(document.path, "plugins.enabled")
    if isinstance(denied := document.get(*plugins, "deny"), list) and NAME in denied:
        yield switched_off(document.path, "plugins.deny")
    for depth in range(len(plugins) + 1) if follow else ():
        included = document.get(*plugins[:depth], "$include")
        names = included if isinstance(included, list) else [included]
        for each in read_others(*(document.path.parent / name for name in names if isinstance(name, str))):
            yield from [each] if isinstance(each, Fault) else _switch_faults(each, plugins[depth:], False)


def _names(document: Document, key: str) -> list[object]:
    names = document.get("plugins", key)
    return names if isinstance(names, list) else []


INSTALLER = OpenClaw
