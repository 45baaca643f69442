"""Connecting an agent from the panel: choose it, see the change to its settings, confirm."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.connect.survey import survey
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.tui.dialogs.common import Choose, Confirm, Option, Show
from sofagent_tui.widgets.blocks import Block, paragraphs
from sofagent_tui.widgets.diff import patch_blocks

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def connect_dialog(panel: Panel) -> Dialog:
    found = survey(panel.services.places)
    if not found.unconnected:
        every = say("Every agent that was found is connected.")
        raise UserError(
            every
            if found.installed
            else say("No agent was found. For any other program, see 'ask' and 'mcp'.")
        )
    options = [Option(vendor, connect.title(vendor)) for vendor in found.unconnected]
    words = [say("Its tool calls will go through the gate. You see the change to its settings first."), ""]
    return Choose(
        say("Connect an agent"), words, say("show the change"), options, lambda v: _preview(panel, v)
    )


def _preview(panel: Panel, vendor: str) -> None:
    agent = connect.title(vendor)

    def apply() -> None:
        done = connect.connect(panel.services, vendor)
        notes: list[Block] = [block for note in done.notes for block in (*paragraphs(note), "")]
        undo = say("To undo it: sofagent-tui disconnect {vendor}", vendor=vendor)
        panel.open(Show(say("{agent} is connected", agent=agent), [*notes, undo]))
        panel.live.wake()

    edits = connect.connect(panel.services, vendor, dry_run=True).edits
    diff = [block for edit in edits for block in patch_blocks(edit.diff())]
    panel.open(Confirm(say("Connect {agent}?", agent=agent), diff, say("connect"), apply, large=True))
