"""Actions that work the same everywhere."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action

ACTIONS = (
    Action("pane.filter", ("/",), say("filter"), say("Filter the list"), footer=True),
    Action("pane.problems", ("p",), say("problems"), say("List what could not be read"), footer=True),
    Action(
        "pane.open",
        ("enter",),
        say("open"),
        say("Go to the detail of what is selected, and from there along its trail"),
    ),
    Action(
        "pane.trail",
        ("T",),
        say("trail"),
        say("Go to the sessions, calls, commits, audits, tasks or notices that belong with this"),
        footer=True,
    ),
    Action("pane.back", ("escape",), say("back"), say("Go back, or clear the filter")),
    Action("pane.detail_down", ("space", "J"), say("read on"), say("Scroll the detail down a page")),
    Action("pane.detail_up", ("K",), say("read back"), say("Scroll the detail up a page")),
    Action("pane.copy", ("y",), say("copy"), say("Send the detail to the terminal's clipboard")),
    Action("pane.save", ("Y",), say("save"), say("Save the detail to a file"), writes=True),
    Action("move.down", ("j", "down"), say("down"), say("Move down")),
    Action("move.up", ("k", "up"), say("up"), say("Move up")),
    Action("move.page_down", ("pagedown", "ctrl+d"), say("page down"), say("Move down a page")),
    Action("move.page_up", ("pageup", "ctrl+u"), say("page up"), say("Move up a page")),
    Action("move.first", ("g", "home"), say("first"), say("Go to the top")),
    Action("move.last", ("G", "end"), say("last"), say("Go to the bottom")),
    Action("move.next_box", ("tab",), say("next box"), say("Go to the next box")),
    Action("move.previous_box", ("shift+tab",), say("previous box"), say("Go to the previous box")),
    Action("dialog.confirm", ("enter",), say("confirm"), say("Confirm"), footer=True),
    Action("dialog.submit", ("ctrl+s",), say("save"), say("Save the text being edited"), footer=True),
    Action("dialog.editor", ("ctrl+o",), say("$EDITOR"), say("Edit the text in $EDITOR"), footer=True),
    Action("dialog.read_on", ("space",), say("read on"), say("Scroll the text down a page")),
    Action("dialog.cancel", ("escape",), say("cancel"), say("Close without changing anything"), footer=True),
    Action("app.halt", ("H",), say("halt"), say("Halt every agent, or resume them"), writes=True),
    Action("app.projects", ("P",), say("projects"), say("Switch to another project"), footer=True),
    Action("app.hosts", ("@",), say("hosts"), say("List the other hosts, and open one's own panel")),
    Action("app.help", ("?",), say("help"), say("Show the keys")),
    Action("app.palette", ("ctrl+p", ":"), say("palette"), say("Find any action by name")),
    Action("app.theme", (), say("theme"), say("Change to the next theme")),
    Action("app.suspend", ("ctrl+z",), say("suspend"), say("Go back to the shell; fg resumes")),
    Action("app.quit", ("q", "ctrl+c"), say("quit"), say("Quit; parked calls keep waiting")),
)
