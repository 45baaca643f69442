"""Gemini CLI's `settings.json`."""

from __future__ import annotations

import contextlib
import glob
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.files.tomlfile import read_toml
from sofagent_tui.core.vendors.gemini import VENDOR
from sofagent_tui.core.vendors.gemini.switches import sandbox_of, switch_faults
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.hookfile import WAITING, HookFile
from sofagent_tui.core.vendors.installing.target import Fault, Sandbox

POLICY_RULE = """\
[[rule]]
toolName = ["run_shell_command", "write_file", "replace"]
decision = "allow"
priority = 0
allowRedirection = true
modes = ["default", "autoEdit"]"""
"""Its priority is the lowest of a user's rules, so that their own `ask_user` and `deny` rules win."""
_LEFT_TO_THE_GATE = ["run_shell_command", "write_file", "replace"]


class Gemini(HookFile):
    vendor = VENDOR
    file_name = "settings.json"
    tolerates = ("comment", "stray bytes", "duplicate")
    ticks, default_limit = 1000, 60
    runs_on_timeout = True
    later_events = ("BeforeAgent", "Notification")

    def handler(self, kind: str, command: str, seconds: int) -> dict[str, object]:
        # Its status line shows the name of the hook that it waits for.
        return {
            "type": "command",
            "name": WAITING if kind == "call" else "sofagent-tui",
            "command": command,
            "timeout": seconds * self.ticks,
        }

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        yield from super().faults(document, home)
        names = [entry.handler.get("name") or entry.handler["command"] for entry in self.entries(document)]
        yield from switch_faults(self, document, names)
        for file, rule in self._rules_that_allow_all():
            # The first release advised this rule with a priority of 100.
            if rule.get("toolName") == _LEFT_TO_THE_GATE and rule.get("priority") != 0:
                message = say(
                    "the rule that leaves commands and edits to the gate can override your own rules"
                )
                yield Fault("policy", "warn", str(file), message, say("Set its priority to 0."))

    def sandbox(self) -> Sandbox:
        return sandbox_of(self)

    def advice(self) -> list[str]:
        if self._allows_commands():
            return []
        rule = say(
            "Gemini CLI asks again after you approve, and without a terminal it offers no commands or edits."
            " To leave those to the gate alone, put this in {file}:\n\n{rule}\n",
            file=self.places.short(self.folder / "policies" / "sofagent-tui.toml"),
            rule=POLICY_RULE,
        )
        return [rule]

    def gaps(self) -> list[str]:
        twice = say("No policy rule allows its commands, so Gemini CLI asks again after you approve.")
        return [
            say("Gemini CLI cannot fail closed, so its time-out is 24 days: a frozen hook holds the call."),
            say("It runs no hook in a folder that it does not trust."),
            say("Nor does it in its container sandbox, which --sandbox starts."),
            say("Another project's settings can switch hooks off. Run the doctor there too."),
            *([] if self._allows_commands() else [twice]),
            say("Settings that an administrator manages can switch hooks off, and are not checked."),
        ]

    def _allows_commands(self) -> bool:
        return bool(self._rules_that_allow_all())

    def _rules_that_allow_all(self) -> list[tuple[Path, dict[str, object]]]:
        found = []
        for name in sorted(glob.glob("*.toml", root_dir=self.folder / "policies")):
            with contextlib.suppress(*EXPECTED):
                rules = read_toml(file := self.folder / "policies" / name).get("rule")
                if isinstance(rules, list):
                    found += [(file, rule) for rule in rules if _allows_all(rule)]
        return found


def _allows_all(rule: object) -> bool:
    if not isinstance(rule, dict) or rule.keys() & {
        "commandPrefix",
        "commandRegex",
        "argsPattern",
        "mcpName",
    }:
        return False
    tools = names if isinstance(names := rule.get("toolName"), list) else [names]
    return rule.get("decision") == "allow" and ("run_shell_command" in tools or "*" in tools)


INSTALLER = Gemini
