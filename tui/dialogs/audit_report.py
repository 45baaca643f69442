"""Asks for a period and a file, and writes this project's report there."""

from __future__ import annotations

import os
from datetime import date
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.period.formats import FORMATS, written
from sofagent_tui.core.audit.period.gathering import bounds, gather
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import FileError, cause
from sofagent_tui.core.env.projects import name_of
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.tui.dialogs.common import Ask
from sofagent_tui.widgets.blocks import fields

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def period_dialog(panel: Panel) -> Ask:
    def chosen(text: str) -> bool:
        since, dots, until = text.partition("..")
        period = bounds(
            since.strip() or "7d", until.strip() or None if dots else None, panel.services.clock()
        )
        dialog.close()
        panel.open(_file_dialog(panel, *period))
        return False

    examples = fields(
        ("30d", _("the last 30 days")),
        ("2026-12-01", _("from that day on")),
        ("2026-11-01..2026-11-30", _("these days and all between")),
    )
    dialog = Ask(_("Report on which period?"), examples, say("next"), chosen, hint=_("the last 7 days"))
    return dialog


def _file_dialog(panel: Panel, since: float, until: float) -> Ask:
    """It stays open while the report is made, so that a name that will not do can be put right."""
    services, running = panel.services, False

    def save(name: str) -> str:
        path = os.path.abspath(os.path.expanduser(name.strip()))
        form = next((each for each in FORMATS if path.lower().endswith(f".{each}")), None)
        if form is None:
            raise FileError(path, say("the name must end in .html, .md or .csv"))
        if os.path.lexists(path):
            raise FileError(path, say("it exists already; choose another name"))
        write_atomic(path, written(gather(services, since, until), form, services.places), 0o600)
        return path

    def start(name: str) -> bool:
        nonlocal running
        if not running:
            running = True
            panel.tell(say("Making the report…"))
            panel.work(lambda: save(name), saved, failed)
        return False

    def failed(error: Exception) -> None:
        nonlocal running
        running = False
        panel.tell(cause(error), "bad")

    def saved(path: str) -> None:
        if dialog in panel.dialogs:
            dialog.close()
        panel.tell(say("Saved to {file}.", file=path), "ok")

    formats = fields(
        (".html", _("one page with charts, to send")),
        (".md", "Markdown"),
        (".csv", _("a sheet for Excel")),
    )
    proposed = f"~/{name_of(str(services.places.repo))}-report-{date.fromtimestamp(until - 1)}.html"
    contents = [say("The file is on this machine."), "", *formats]
    dialog = Ask(_("Save the report"), contents, say("save"), start, value=proposed)
    return dialog
