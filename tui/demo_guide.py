"""What the panel shows only in the demo: its mark, and a line that says what to try next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.demo.guide import next_step
from sofagent_tui.tui.live import if_different
from sofagent_tui.widgets.bar import Bar
from sofagent_tui.widgets.blocks import Cut
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def start_guide(panel: Panel) -> None:
    services, bar = panel.services, Bar()
    panel.set_status("demo", Span(say("DEMO"), "warn bold reverse"))
    panel.screen.mount(bar, after="#body")
    panel.live.follow(
        if_different(lambda: next_step(services)),
        lambda step: bar.show([Cut([Span(say("Try:"), "warn bold"), " ", step])]),
    )
