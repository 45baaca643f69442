"""Shows what a changed `config.yml` loosens, and asks whether that may count."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.audit.engine import accepted
from sofagent_tui.core.audit.reports.catalog import rule_name
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.home import operator
from sofagent_tui.tui.dialogs.common import Confirm
from sofagent_tui.widgets.blocks import Block, Indented
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def accept_dialog(panel: Panel) -> Confirm:
    services = panel.services
    standing = accepted.standing(services)
    if not standing.loosened:
        raise UserError(say("config.yml loosens nothing that you accepted."))

    def accept() -> None:
        accepted.accept(services, standing, operator())
        panel.tell(say("Accepted config.yml as it is now."), "ok")

    file = services.places.short(standing.found.file) if standing.found.file else None
    lead = (
        _("{file} loosens the audit:", file=file)
        if file
        else _("config.yml is gone, which loosens the audit:")
    )
    blocks: list[Block] = [lead, ""]
    for key, _line, text in standing.loosened:
        name = rule_name(key.upper()) if key.upper() in standing.effective.enabled else ""
        blocks.append(Indented([Span(text, "warn"), Span("  "), Span(name, "dim")], "  • "))
    blocks += ["", Span(_("None of this has any effect until you accept it."), "dim")]
    return Confirm(_("Accept config.yml?"), blocks, say("accept"), accept)
