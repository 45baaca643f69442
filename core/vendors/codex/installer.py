"""Codex's `hooks.json`, and the trust that it keeps in `config.toml`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.tomlfile import read_toml
from sofagent_tui.core.vendors.codex import VENDOR
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import HookFile, InstalledHook
from sofagent_tui.core.vendors.installing.target import Fault, FaultKind, switched_off, unreadable

_LONGEST_END = 3
"""Codex allows a session's last hook no more seconds than this, and warns of a longer limit."""


class Codex(HookFile):
    vendor = VENDOR
    file_name = "hooks.json"
    fail_closed = {"onFailure": "block"}

    def handler(self, kind: str, command: str, seconds: int) -> dict[str, object]:
        return super().handler(kind, command, _LONGEST_END if kind == "end" else seconds)

    def require_readable(self, document: Document) -> None:
        super().require_readable(document)
        if unknown := document.get().keys() - {"hooks", "description"}:
            raise FileError(self.file, self.cannot_read(say("remove the key '{key}'", key=min(unknown))))

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        own = self.folder / "config.toml"
        for file in dict.fromkeys((own, self.places.repo / ".codex" / "config.toml")):
            try:
                config = read_toml(file)
            except EXPECTED as error:
                yield unreadable(file, error, "fail" if file == own else "warn")
                continue
            for name in "hooks", "codex_hooks":
                if inner(config, "features").get(name) is False:
                    yield switched_off(file, f"features.{name}")
            if file == own:
                yield from self._trust_faults(
                    self.entries(document), inner(inner(config, "hooks"), "state"), file
                )

    def _trust_faults(
        self, entries: list[InstalledHook], states: dict[str, Any], file: Path
    ) -> Iterator[Fault]:
        skipped: dict[FaultKind, list[str]] = {"disabled": [], "untrusted": []}
        for entry in entries:
            place = ":".join((_label(entry.event), *map(str, entry.trail[2::2])))
            keys = (
                f"{folder}/{self.file_name}:{place}"
                for folder in (self.folder, os.path.realpath(self.folder))
            )
            state = next(filter(None, (inner(states, key) for key in keys)), {})
            if state.get("enabled") is False:
                skipped["disabled"].append(entry.event)
            elif state.get("trusted_hash") != _identity(entry):
                skipped["untrusted"].append(entry.event)
        for kind, events in skipped.items():
            if not events:
                continue
            names = ", ".join(events)
            if kind == "disabled":
                message = say("Codex skips our hooks for {events}, as they are switched off", events=names)
            else:
                message = say(
                    "Codex silently skips our hooks for {events} until you trust them", events=names
                )
            fix = say("Start Codex, type /hooks, and trust and enable each sofagent-tui hook.")
            yield Fault(kind, "fail" if "PreToolUse" in events else "warn", str(file), message, fix)

    def advice_on_removal(self, document: Document) -> list[str]:
        places = (entry.extent for entry in self.entries(document))
        if any(document.get(*place[:-1], int(place[-1]) + 1) for place in places):
            return [
                say("Your own hooks have moved up, so Codex skips them until you trust them again in /hooks.")
            ]
        return []

    def gaps(self) -> list[str]:
        return [
            say("Codex runs no hook for web search, or for input to a command that is already running."),
            say("In code mode it waits about 30 s. If its turn then ends, the call is abandoned."),
            say("Settings that an administrator manages can switch hooks off, and are not checked."),
        ]


def _label(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()


def _identity(entry: InstalledHook) -> str:
    """The hash by which Codex knows that a hook is still the one that the user trusted."""
    import hashlib

    handler = {"async": False, "timeout": 600, **entry.handler}
    identity = {**entry.group, "event_name": _label(entry.event), "hooks": [handler]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return "sha256:" + hashlib.sha256(text.encode(errors="replace")).hexdigest()


INSTALLER = Codex
