"""Codex's `hooks.json`, and the trust that it keeps in `config.toml`."""

from __future__ import annotations

import contextlib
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
from sofagent_tui.core.vendors.installing.environment import dotenv_faults
from sofagent_tui.core.vendors.installing.hookfile import HookFile, InstalledHook
from sofagent_tui.core.vendors.installing.target import Fault, FaultKind, Sandbox, switched_off, unreadable


class Codex(HookFile):
    vendor = VENDOR
    file_name = "hooks.json"
    fail_closed = {"onFailure": "block"}
    later_events = ("UserPromptSubmit", "Interrupt", "SubagentStart", "SubagentStop")
    # Codex allows these no more, and warns of a longer limit.
    limits = {"SessionEnd": 3, "Interrupt": 3}

    def require_readable(self, document: Document) -> None:
        super().require_readable(document)
        if unknown := document.get().keys() - {"hooks", "description"}:
            raise FileError(self.file, self.cannot_read(say("remove the key '{key}'", key=min(unknown))))

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        own, entries = self.folder / "config.toml", self.entries(document)
        profiles = sorted(self.folder.glob("*.config.toml"))
        for file in dict.fromkeys((own, *profiles, *self._project_files())):
            try:
                config = read_toml(file)
            except EXPECTED as error:
                yield unreadable(file, error, "fail" if file == own else "warn")
                continue
            # Older releases of Codex keep their profiles in `config.toml` itself.
            inside = inner(config, "profiles")
            for start, table in ("", config), *((f"profiles.{key}.", inner(inside, key)) for key in inside):
                for name in "hooks", "codex_hooks":
                    if inner(table, "features").get(name) is False:
                        yield switched_off(file, f"{start}features.{name}")
            if file == own or file in profiles:
                states = inner(inner(config, "hooks"), "state")
                yield from self._trust_faults(entries, states, file, overrides=file != own)
        yield from dotenv_faults(self.folder / ".env", "BASH_ENV")

    def sandbox(self) -> Sandbox:
        found = Sandbox(True, "sandbox_mode")
        for file in self.folder / "config.toml", self._project_files()[-1]:
            with contextlib.suppress(*EXPECTED):
                config = read_toml(file)
                for key in (key for key in ("sandbox_mode", "default_permissions") if key in config):
                    found = Sandbox(config[key] not in ("danger-full-access", ":danger-full-access"), key)
        return found

    def _project_files(self) -> list[Path]:
        return [checkout / ".codex" / "config.toml" for checkout in self.checkouts()]

    def trusted_hashes(self) -> dict[str, str]:
        """What Codex writes under `hooks.state` in its `config.toml` once the user has trusted our hooks."""
        entries = self.entries(Document(self.file))
        return {self._trust_key(self.folder, entry): _identity(entry) for entry in entries}

    def _trust_key(self, folder: str | Path, entry: InstalledHook) -> str:
        return ":".join((f"{folder}/{self.file_name}", _label(entry.event), *map(str, entry.trail[2::2])))

    def _trust_faults(
        self, entries: list[InstalledHook], states: dict[str, Any], file: Path, overrides: bool
    ) -> Iterator[Fault]:
        """A file that only `overrides` leaves the trust that it does not mention as it is."""
        skipped: dict[FaultKind, list[str]] = {"disabled": [], "untrusted": []}
        for entry in entries:
            folders = self.folder, os.path.realpath(self.folder)
            keys = (self._trust_key(folder, entry) for folder in folders)
            state = next(filter(None, (inner(states, key) for key in keys)), {})
            if state.get("enabled") is False:
                skipped["disabled"].append(entry.event)
            elif state.get("trusted_hash") != _identity(entry) and ("trusted_hash" in state or not overrides):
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
            say(
                "Nor does it under --ignore-user-config, --disable hooks or -c features.hooks=false, or in a"
                " session that runs elsewhere, as with --cloud or --remote."
            ),
            say("Another project's settings can switch hooks off. Run the doctor there too."),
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
