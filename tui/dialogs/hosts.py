"""The list of hosts, from which one's own panel is opened."""

from __future__ import annotations

import shlex
import subprocess
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from sofagent_tui.core.base.i18n import language, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.hosts import HostState
from sofagent_tui.tui.dialogs.common import Choose, Option
from sofagent_tui.widgets.blocks import Block
from sofagent_tui.widgets.meters import marked

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_MOST_EXPLAINED = 5


def open_hosts_dialog(panel: Panel, first: str | None = None, pane: str | None = None) -> None:
    """Lists the hosts, with `first` selected. That one's panel opens on `pane`."""
    if not (states := list(panel.nodes.states.values())):
        example = "{build1: {ssh: me@build1}}"
        return panel.tell(
            say("No host is set. Add one to the settings, as in: hosts: {example}", example=example)
        )
    # A row has no room for the advice, which ends the message.
    troubled = sorted((s for s in states if s.error or s.problem), key=lambda state: state.name != first)
    words: list[Block] = [
        say("A host's own panel has its logs, audits, doctor and lessons. Quit it to come back.")
    ]
    for state in troubled[:_MOST_EXPLAINED]:
        words.append(
            marked("bad", say("{place}: {message}", place=state.name, message=state.error or state.problem))
        )
    options = [Option(state.name, marked(_tone(state), state.name), _note(state)) for state in states]
    start = next((number for number, state in enumerate(states) if state.name == first), 0)

    def accept(name: str) -> None:
        _open_panel(panel, name, pane if name == first else None)

    panel.open(Choose(say("Hosts"), words, say("open its panel"), options, accept, start=start))


def _tone(state: HostState) -> str:
    return "bad" if state.down else "warn" if state.problem or not state.up else "ok"


def _note(state: HostState) -> str:
    if not state.up:
        return state.error or say("connecting…")
    words = say("up, with sofagent-tui {version}", version=state.version)
    return say("{place}: {message}", place=say("read-only"), message=words) if state.read_only else words


def _open_panel(panel: Panel, name: str, pane: str | None) -> None:
    panel.nodes.of(name)
    remote = panel.nodes.remotes[name]
    if remote.state.read_only and not panel.services.read_only:
        raise UserError(say("{host} lets you look, but change nothing.", host=name))
    if not remote.host.panel:
        raise UserError(say("Give {host} the setting 'panel': a command that opens its panel.", host=name))
    argv = [*remote.host.panel, *(["--pane", pane] if pane else [])]
    argv += ["--read-only"] if panel.services.read_only else []
    argv += ["--lang", "zh"] if language() == "zh" else []
    try:
        with panel.suspend():
            code = subprocess.call(argv)
    except SuspendNotSupported:
        raise UserError(say("This terminal cannot be handed to another program.")) from None
    remote.hurry()  # The operator may just have accepted its host key.
    if code:
        raise UserError(say("{command} ended with code {n}.", command=shlex.join(argv), n=code))
