"""Asks what a new template starts from, and what it is called."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.hub.starting import OWN_TEMPLATES, Started, start_template
from sofagent_tui.core.hub.status import Listed
from sofagent_tui.tui.dialogs.common import Ask, Choose, Option

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def ask_for_template(panel: Panel, selected: Listed | None) -> None:
    services, title = panel.services, say("Start a template of your own")

    def done(started: Started) -> None:
        text = say(
            "Started {name} in {folder}.", name=started.name, folder=services.places.short(started.folder)
        )
        for note in started.notes:
            text = say("{first} {second}", first=text, second=note)
        panel.tell(text, "warn" if started.notes else "ok")

    def ask_name(source: str | None) -> None:
        def start(name: str) -> None:
            panel.work(lambda: start_template(services, name, source), done)

        where = say("It is written to {folder} in this repository.", folder=str(OWN_TEMPLATES))
        panel.open(Ask(title, [where], say("create"), start, hint=say("industry/scenario")))

    options: list[Option[str | None]] = [Option(None, say("An empty template"))]
    if selected:
        source = str(selected.found.folder) if selected.found and not selected.state else selected.name
        note = say("as deployed, with your edits") if selected.state else ""
        options.append(Option(source, say("A copy of {name}", name=selected.name), note))
    panel.open(Choose(title, (), say("choose"), options, ask_name))
