"""Shows what a changed `config.yml` loosens, and asks whether that may count."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.audit.engine import accepted
from sofagent_tui.core.audit.reports.catalog import rule_name
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.dialogs.common import Confirm
from sofagent_tui.tui.requests import Request
from sofagent_tui.widgets.blocks import Block, Indented
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def accept_dialog(panel: Panel) -> Confirm:
    """It opens empty, and can be confirmed once the file has been read and is shown."""
    services = panel.services
    shown: list[accepted.Standing] = []

    def show(standing: accepted.Standing) -> None:
        if not standing.loosened:
            dialog.close()
            raise UserError(say("config.yml loosens nothing that you accepted."))
        shown.append(standing)
        dialog.page.show(_loosened_blocks(services, standing))
        panel.restart_quiet()

    def accept() -> Request | bool:
        return bool(shown) and panel.requests.change(
            lambda: accepted.accept(services, shown[0], operator()),
            lambda _nothing: panel.tell(say("Accepted config.yml as it is now."), "ok"),
        )

    dialog = Confirm(_("Accept config.yml?"), [""], say("accept"), accept)
    panel.requests.read(lambda: accepted.standing(services), show).failed = dialog.close
    return dialog


def _loosened_blocks(services: Services, standing: accepted.Standing) -> list[Block]:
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
    return blocks
