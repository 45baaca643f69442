"""The waive dialog: what to cover, for how long, and a sentence that says what that means."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import HOUR, span
from sofagent_tui.core.calls import waivers
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.gate import waivers_always
from sofagent_tui.core.gate.waivers_grant import draft, grant, require_waivable
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.tui.dialogs.common import Show
from sofagent_tui.widgets.blocks import Block, Cut
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_ALWAYS = 0
_DURATIONS = (waivers.DEFAULT_SECONDS, HOUR, 4 * HOUR, waivers.MAX_SECONDS, _ALWAYS)


def waive_dialog(panel: Panel, record: Record) -> Dialog:
    """Raises an error that says why, if the call cannot be waived."""
    require_waivable(panel.services.store, record, panel.services.clock())
    return _Waive(panel.services, record)


class _Waive(Show):
    DEFAULT_CSS = """
    _Waive .choices { layout: horizontal; height: auto; margin-bottom: 1; }
    _Waive RecordList { width: 1fr; height: auto; }
    _Waive _Body { min-height: 7; }
    """

    def __init__(self, services: Services, record: Record) -> None:
        super().__init__(say("Waive {tool}", tool=record.call.tool), [], say("waive"))
        self._services, self._record = services, record
        self._accept: Callable[[], str] | None = None
        """Does what the sentence on screen says."""
        self.scope = RecordList[waivers.Scope](
            None, [Column(say("Cover"))], self._scope_row, str, on_select=lambda _scope: self._explain()
        )
        self.duration = RecordList[int](
            None, [Column(say("For (Tab)"))], _duration_row, int, on_select=lambda _seconds: self._explain()
        )
        self._offered = {scope for scope in waivers.SCOPES if self._is_offered(scope)}

    def parts(self) -> Iterable[Widget]:
        return Widget(self.scope, self.duration, classes="choices"), self.page

    def boxes(self) -> list[Widget]:
        return [self.scope, self.duration]

    def on_mount(self) -> None:
        self.scope.show(waivers.SCOPES)
        self.duration.show(_DURATIONS)

    def why_not(self, verb: str) -> str | None:
        if verb == "confirm" and self._accept is None:
            return say("This choice is not on offer for this call.")
        if verb == "confirm" and self.page.below:
            return say("Read the rest of what it covers first.")
        return None

    def do_confirm(self) -> None:
        if (accept := self._accept) and self.panel.deliberate():
            self.finish(lambda: self.panel.tell(accept(), "ok"))

    def _is_offered(self, scope: waivers.Scope) -> bool:
        try:
            draft(self._services.store, self._record, scope, waivers.DEFAULT_SECONDS, "", 0)
        except UserError:
            return False
        return True

    def _scope_row(self, scope: waivers.Scope) -> list[Line]:
        labels = {
            "call": say("this exact call"),
            "command": say("this program and subcommand"),
            "tool": say("the whole tool"),
        }
        return [
            labels[scope]
            if scope in self._offered
            else Span(say("{choice} (not on offer)", choice=labels[scope]), "dim")
        ]

    def _explain(self) -> None:
        scope, seconds = self.scope.selected, self.duration.selected
        if scope is None or seconds is None:
            return
        try:
            sentence, self._accept = self._always(scope) if seconds == _ALWAYS else self._for(scope, seconds)
            line = Span(sentence, "warn" if scope == "tool" or seconds == _ALWAYS else "")
        except UserError as error:
            self._accept, line = None, Span(say("Not on offer: {reason}", reason=error.message), "dim")
        blocks: list[Block] = [Cut(Span(self._record.summary, "bold")), "", line]
        if self._accept and self._record.state != "parked":
            blocks.append(Span(say("This call no longer waits, so that is for its retry."), "dim"))
        self.page.show(blocks, (scope, seconds))

    def _for(self, scope: waivers.Scope, seconds: int) -> tuple[str, Callable[[], str]]:
        store, clock, record = self._services.store, self._services.clock, self._record
        shown = draft(store, record, scope, seconds, operator(), clock())

        def accept() -> str:
            with store.writing():
                waiver = grant(store, record.id, scope, seconds, operator(), clock())
                if waiver.covers != shown.covers:
                    self._explain()
                    raise UserError(say("What this would cover has just changed: read it again."))
            return say("Waived {what} for {time}.", what=waiver.label, time=_length(seconds))

        return say("{sentence} It lasts {time}.", sentence=shown.sentence, time=_length(seconds)), accept

    def _always(self, scope: waivers.Scope) -> tuple[str, Callable[[], str]]:
        store, clock, record = self._services.store, self._services.clock, self._record
        rule = waivers_always.rule_for(store, record, scope, clock())

        def accept() -> str:
            waivers_always.pass_always(store, record, rule, operator(), clock())
            return say("Saved a rule in {file}.", file=self._services.places.short(store.home.settings))

        return waivers_always.sentence(rule), accept


def _duration_row(seconds: int) -> list[Line]:
    return [say("always, in this workspace") if seconds == _ALWAYS else _length(seconds)]


def _length(seconds: int) -> str:
    return say("{n} h", n=seconds // HOUR) if seconds >= HOUR else span(seconds)
