"""The waive dialog: what to cover, for how long, and a sentence that says what that means."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from textual.widget import Widget

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import HOUR, span
from sofagent_tui.core.node.values import (
    DEFAULT_SECONDS,
    HERE,
    MAX_SECONDS,
    REACHES,
    SCOPES,
    Offers,
    Reach,
    Record,
    Rule,
    Scope,
    Unavailable,
    Waiver,
    on_host,
)
from sofagent_tui.tui.dialogs.common import Show
from sofagent_tui.tui.requests import Request
from sofagent_tui.widgets.blocks import Block, Cut
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span, joined

_ALWAYS = 0
_DURATIONS = (DEFAULT_SECONDS, HOUR, 4 * HOUR, MAX_SECONDS, _ALWAYS)


class Waive(Show):
    DEFAULT_CSS = """
    Waive .choices { layout: horizontal; height: auto; margin-bottom: 1; }
    Waive RecordList { width: 1fr; height: auto; }
    Waive _Body { min-height: 7; }
    """

    def __init__(self, record: Record, offers: Offers) -> None:
        title = joined((say("Waive {tool}", tool=record.call.tool), record.host or ""))
        super().__init__(title, [], say("waive"))
        self._record, self._offers = record, offers
        self._accept: Callable[[], Request] | None = None
        """Does what the sentence on screen says."""
        self.scope = RecordList[Scope](
            None, [Column(say("Cover"))], self._scope_row, str, on_select=lambda _scope: self._explain()
        )
        self.duration = RecordList[int](
            None, [Column(say("For (Tab)"))], _duration_row, int, on_select=lambda _seconds: self._explain()
        )
        self.reach = RecordList[Reach](
            None, [Column(say("Where (Tab)"))], _reach_row, str, on_select=lambda _reach: self._explain()
        )

    def parts(self) -> Iterable[Widget]:
        return Widget(self.scope, self.duration, self.reach, classes="choices"), self.page

    def boxes(self) -> list[Widget]:
        return [self.scope, self.duration, self.reach]

    def on_mount(self) -> None:
        pushes = isinstance(self._offers["branch", HERE].waiver, Waiver)
        self.scope.show([scope for scope in SCOPES if scope != "branch" or pushes])
        self.reach.show(REACHES)
        self.duration.show(_DURATIONS)

    def why_not(self, verb: str) -> str | None:
        if verb == "confirm" and self._accept is None:
            return say("This choice is not on offer for this call.")
        if verb == "confirm" and self.page.below:
            return say("Read the rest of what it covers first.")
        return None

    def do_confirm(self) -> None:
        if (accept := self._accept) and self.panel.deliberate():
            self.finish(accept)

    def _scope_row(self, scope: Scope) -> list[Line]:
        labels = {
            "call": say("this exact call"),
            "command": say("this command"),
            "tool": say("the whole tool"),
            "effect": say("these effects"),
            "branch": say("pushing this branch"),
        }
        return [
            labels[scope]
            if isinstance(self._offers[scope, HERE].waiver, Waiver)
            else Span(say("{choice} (no)", choice=labels[scope]), "dim")
        ]

    def _explain(self) -> None:
        scope, seconds, reach = self.scope.selected, self.duration.selected, self.reach.selected
        if scope is None or seconds is None or reach is None:
            return
        offer = self._offers[scope, reach].rule if seconds == _ALWAYS else self._offers[scope, reach].waiver
        if isinstance(offer, Unavailable):
            self._accept, line = None, Span(say("Not on offer: {reason}", reason=offer.reason), "dim")
        elif isinstance(offer, Rule):
            self._accept, line = partial(self._save, offer), Span(offer.sentence, "warn")
        else:
            sentence = say("{sentence} It lasts {time}.", sentence=offer.sentence, time=_length(seconds))
            self._accept = partial(self._grant, offer, seconds, reach)
            line = Span(sentence, "warn" if scope in ("tool", "effect") else "")
        blocks: list[Block] = [Cut(Span(self._record.summary, "bold")), "", line]
        if self._accept and self._record.state != "parked":
            blocks.append(Span(say("This call no longer waits, so that is for its retry."), "dim"))
        self.page.show(blocks, (scope, seconds, reach))

    def _grant(self, shown: Waiver, seconds: int, reach: Reach) -> Request:
        panel, call_id, host = self.panel, self._record.id, self._record.host
        node = panel.nodes.of(host)

        def granted(waiver: Waiver) -> None:
            panel.tell(say("Waived {what} for {time}.", what=waiver.label, time=_length(seconds)), "ok")

        def draft_again() -> None:
            panel.requests.read(lambda: node.offers(call_id), self._show_offers, host)

        return panel.requests.change(
            lambda: node.grant(call_id, shown.scope, seconds, shown, reach), granted, draft_again, host
        )

    def _show_offers(self, offers: Offers) -> None:
        if self.is_attached:
            self._offers = offers
            self._explain()
            self.panel.restart_quiet()

    def _save(self, rule: Rule) -> Request:
        panel, host = self.panel, self._record.host
        node = panel.nodes.of(host)
        return panel.requests.change(
            lambda: node.pass_always(self._record.id, rule),
            lambda file: panel.tell(say("Saved a rule in {file}.", file=on_host(host, file)), "ok"),
            host=host,
        )


def _reach_row(reach: Reach) -> list[Line]:
    if reach.any_agent:
        return [say("project, any agent")]
    return [say("the whole project") if reach.project else say("this workspace")]


def _duration_row(seconds: int) -> list[Line]:
    return [say("always, as a rule") if seconds == _ALWAYS else _length(seconds)]


def _length(seconds: int) -> str:
    return say("{n} h", n=seconds // HOUR) if seconds >= HOUR else span(seconds)
