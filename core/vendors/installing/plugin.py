"""What the vendors share that have no hooks, but load a JavaScript plugin of ours, which runs the hook."""

from __future__ import annotations

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Severity
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.vendors.installing.command import read_hook
from sofagent_tui.core.vendors.installing.document import Document, bytes_if_there
from sofagent_tui.core.vendors.installing.target import Fault, Target


def plugin_source(*files: Path) -> bytes:
    """A vendor's scripts and `run_hook.js` as one file, as an agent skips a plugin that lacks a part."""
    return b"\n".join(file.read_bytes() for file in (*files, Path(__file__).with_name("run_hook.js")))


class Plugin(Target):
    """A vendor whose settings hold one command of ours, which the plugin runs at every event."""

    command_at: tuple[str, ...]
    """Where the settings hold that command."""
    when_changed: Severity
    """How grave it is if one of `own_files` is not what we wrote."""
    sound_editions: tuple[str, ...] = ()
    """The SHA-256 of each plugin of an earlier release that still does its job."""

    def commands(self, document: Document) -> dict[str, str]:
        command = document.get(*self.command_at)
        return {"call": command, "start": command} if read_hook(command) else {}

    def faults(self, document: Document, home: Home) -> Iterator[Fault]:
        if hook := read_hook(self.commands(document).get("call")):
            yield from self.command_faults(hook, home)
        for file, content in self.own_files().items():
            if (found := bytes_if_there(file)) is None:
                yield self.repairable("command", "fail", say("the plugin's file is missing"), file)
            elif found != content and sha256(found).hexdigest() not in self.sound_editions:
                message = say("the plugin's file is not this release's")
                yield self.repairable("command", self.when_changed, message, file)
