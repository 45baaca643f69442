"""From a key to an action: what is on offer, why not, and whether a confirming key was meant."""

from __future__ import annotations

import asyncio
import time
from typing import TYPE_CHECKING

from textual import events
from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.tui.actions.action import Action
from sofagent_tui.widgets.field import Field

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

QUIET_SECONDS = 0.3
"""A confirming key counts only after this long with no other input, so pasted or held keys decide nothing."""
_DRAWING_SECONDS = 0.1
"""For how long after a key heavy work in other threads pauses."""


class Keyboard:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._last_input = self._silence = 0.0

    def offered(self) -> list[Action]:
        """The actions that keys stand for just now. Of two with one key, the first has it."""
        panel, host = self._panel, self._panel.host
        scopes = (*host.scopes, "move") if panel.dialogs else (*host.scopes, "move", "tab", "app")
        return [
            action
            for scope in scopes
            for action in panel.actions.values()
            if action.scope == scope and (scope not in host.scopes or host.offers(action.verb))
        ]

    def why_not(self, action: Action) -> str | None:
        host = self._panel.host
        if action.writes and self._panel.services.read_only:
            return say("Read-only mode: nothing can be changed.")
        if action.scope not in host.scopes:
            return None
        return host.why_not(action.verb) if host.offers(action.verb) else say("Not available here.")

    def too_soon(self) -> str | None:
        """What to say if the key just pressed did not come after a quiet moment."""
        if self._silence >= QUIET_SECONDS:
            return None
        key = next((action.key for action in self.offered() if action.verb in ("confirm", "submit")), "Enter")
        return say("Too soon after other input: press {key} again.", key=key)

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self._last_input

    def give_way(self) -> None:
        """Pauses the calling thread while a key is being answered, as all threads share one interpreter.

        Long work calls it between its steps. Under a held key, each call still returns.
        """
        if (left := _DRAWING_SECONDS - self.idle_seconds) > 0:
            time.sleep(min(left, _DRAWING_SECONDS))

    def restart_quiet(self) -> None:
        self._last_input = events.Event().time

    async def take(self, event: events.Key | events.Paste | events.MouseDown) -> bool:
        """Whether the input has been dealt with. If not, it is for Textual to pass on to a widget."""
        # By when it was read from the terminal: keys that piled up behind a busy panel are no less a burst.
        self._silence, self._last_input = event.time - self._last_input, max(event.time, self._last_input)
        panel, focused = self._panel, self._panel.focused
        if isinstance(event, events.Key):
            return await self._take_key(event)
        panel.host.before_input(None)
        if isinstance(event, events.MouseDown):
            return bool(panel.dialogs) and not panel.dialogs[-1].box.region.contains(event.x, event.y)
        if isinstance(focused, Field):
            focused.insert(event.text)
        return not _is_text_box(focused)

    async def _take_key(self, event: events.Key) -> bool:
        panel, focused = self._panel, self._panel.focused
        if isinstance(focused, Field) and focused.take_key(event.key, event.character):
            return True
        key = event.character if event.is_printable and event.key != "space" else event.key
        suspend = panel.actions["app.suspend"]
        on_offer = [*self.offered(), *([] if event.is_printable else [suspend])]  # Also in a dialog.
        action = next((action for action in on_offer if key in action.keys), None)
        if focused and _is_text_box(focused):
            bound = panel.active_bindings.get(event.key)
            its_own = bound.binding.action if bound and bound.node is focused else None
            for_panel = action is not None and action.scope != "move" and not event.is_printable
            if not (its_own or for_panel):
                return False
            await _caught_up(focused)
            if its_own and not for_panel:
                await panel.run_action(its_own, focused)
                return True
        panel.host.before_input(action)
        if action:
            panel.perform(action)
        elif event.key == "ctrl+c" and panel.dialogs:
            panel.dialogs[-1].do_cancel()
        return True


def _is_text_box(widget: Widget | None) -> bool:
    """Whether the widget is a text box. Looks for an attribute, as its class is slow to import."""
    return hasattr(widget, "document")


async def _caught_up(text_box: Widget) -> None:
    """A text box takes letters through a queue of its own, which a later key must not overtake."""
    done = asyncio.Event()
    if text_box.call_later(done.set):
        await done.wait()
