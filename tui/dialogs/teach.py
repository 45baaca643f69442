"""Teaching the gate the effect of a program or a tool."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from sofagent_tui.core.base.effects import EFFECTS, Effect, effect_phrase
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.values import Teachable, on_host
from sofagent_tui.tui.dialogs.common import Choose, Option
from sofagent_tui.tui.requests import Request

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def teach_dialog(
    panel: Panel, what: Teachable, host: str | None, taught: Callable[[], None]
) -> Choose[Effect]:
    def saved(file: str) -> None:
        panel.tell(
            say("Saved in {file}. This call still waits for your answer.", file=on_host(host, file)), "ok"
        )
        taught()

    def save(effect: Effect) -> Request:
        node = panel.nodes.of(host)
        return panel.requests.change(lambda: node.teach(what, effect), saved, host=host)

    options = [
        Option[Effect](effect, effect, effect_phrase(effect)) for effect in EFFECTS if effect != "unknown"
    ]
    words = [say("With any arguments, in every project, it will count as:")]
    return Choose(
        say("What does {name} do?", name=what.name), words, say("save"), options, save, decides=True
    )
