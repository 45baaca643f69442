"""A file of our own in Copilot CLI's `hooks` folder."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.vendors.call import Answer
from sofagent_tui.core.vendors.copilot import VENDOR
from sofagent_tui.core.vendors.copilot.adapter import reply
from sofagent_tui.core.vendors.installing.command import CANNOT_RUN, Hook
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import FlatHookFile
from sofagent_tui.core.vendors.installing.target import Fault, Sandbox, read_others, switched_off

_QUIET_SHELL: dict[str, object] = {"env": {"BASH_ENV": ""}}
"""Bash would run that file before our hook. One line of its output makes Copilot overlook a denial."""


class Copilot(FlatHookFile):
    vendor = VENDOR
    file_name = "hooks/sofagent-tui.json"
    tolerates, default_limit = ("duplicate",), 30
    command_keys, limit_keys = ("bash", "command"), ("timeoutSec", "timeout")
    match_all = (None, ".*")
    fail_closed = _QUIET_SHELL
    runs_on_timeout = True

    def handler(self, kind: str, command: str, seconds: int) -> dict[str, object]:
        return {"type": "command", "bash": command, "timeoutSec": seconds, **_QUIET_SHELL}

    def line(self, hook: Hook, kind: str) -> str:
        """Copilot takes the reason for a denial from stdout alone."""
        if kind != "call":
            return hook.line(kind)
        denial = reply(None, Answer("deny", CANNOT_RUN)).stdout
        return f"{hook.plain(brief=False)} || {{ echo {shlex.quote(denial)}; exit 2; }}"

    def install(self, document: Document, hook: Hook) -> None:
        document.put(("version",), 1)
        super().install(document, hook)

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        if document.get().get("version", 1) != 1:
            yield self.repairable("settings", "fail", self.cannot_read(say("its 'version' must be 1")))
        for each in document, *read_others(*self.own_settings(), *self._project_settings()):
            if isinstance(each, Fault):
                yield each
            elif each.get("disableAllHooks") is True:
                yield switched_off(each.path, "disableAllHooks")
            elif each.get("disabledHooks"):
                message = say("'disabledHooks' switches some hooks off, and may name ours")
                yield Fault("disabled", "warn", str(each.path), message, say("Remove that setting."))

    def sandbox(self) -> Sandbox:
        documents = (each for each in read_others(*self.own_settings()) if isinstance(each, Document))
        on = any(inner(each.get(), "sandbox").get("enabled") is True for each in documents)
        return Sandbox(on, "sandbox.enabled")

    def advice(self) -> list[str]:
        return [
            say(
                "Copilot CLI asks again after you approve. To leave that to the gate alone, start it with"
                " --allow-all-tools, which keeps its deny rules and its limits on paths and URLs."
            )
        ]

    def gaps(self) -> list[str]:
        return [
            say("Copilot CLI runs a call whose hook times out, so the limit is set to 24 days."),
            say("It runs no hook of ours under --config-dir or another COPILOT_HOME, or in a cloud session."),
            say("Another hook, a plugin or an extension can change a call after the gate has judged it."),
            say("Another project's settings can switch hooks off. Run the doctor there too."),
            say("Settings that an administrator manages can switch hooks off, and are not checked."),
        ]

    def own_settings(self) -> list[Path]:
        """Older versions kept the user's settings in `config.json`."""
        return [self.folder / "config.json", self.folder / "settings.json"]

    def _project_settings(self) -> list[Path]:
        """Copilot reads a project's settings for Claude Code as its own."""
        folders = (top / name for top in self.checkouts() for name in (".github/copilot", ".claude"))
        return [folder / name for folder in folders for name in ("settings.json", "settings.local.json")]


INSTALLER = Copilot
