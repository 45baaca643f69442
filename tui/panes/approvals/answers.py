"""Answering: each dialog holds the record that it was opened for, whatever the list does meanwhile."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.calls.records import Record, state_word
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.gate import queue
from sofagent_tui.core.node import inbox
from sofagent_tui.core.node.inbox import Theirs
from sofagent_tui.core.sofagent import loops
from sofagent_tui.core.sofagent.loops import Run
from sofagent_tui.tui.dialogs.common import Ask, Confirm
from sofagent_tui.tui.panes.approvals.detail import STATE_TONES
from sofagent_tui.widgets.blocks import Block, Cut, fields
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel


def brief(record: Record) -> Line:
    return joined(
        (Span(record.call.vendor, "dim"), Span(record.call.tool, "accent"), record.summary[:120]), " "
    )


class Answers:
    def __init__(self, panel: Panel, theirs: Theirs, answered: Callable[[Record], None]) -> None:
        self._panel, self._services, self._theirs, self._answered = panel, panel.services, theirs, answered

    def give(
        self, record: Record, decision: str, note: str = "", edited: dict[str, Any] | None = None
    ) -> None:
        try:
            done = inbox.answer(self._services, self._theirs, record, decision, note.strip() or None, edited)
        finally:
            self._panel.live.wake()
        self._answered(done)
        self._panel.tell(
            joined((Span(state_word(done.state), f"bold {STATE_TONES[done.state]}"), brief(done)), "  ")
        )
        if record.id in self._theirs.runs:
            run = inbox.read_theirs(self._services).runs[record.id]
            if reason := loops.why_not_resume(run):
                self._panel.tell(say("Answered. {reason}", reason=reason), "warn")
            else:
                self.resume(run)

    def deny(self, record: Record) -> None:
        self._ask_reason(say("Deny this call?"), [record], lambda note: self.give(record, "reject", note))

    def deny_all(self, calls: list[Record]) -> None:
        def deny(note: str) -> None:
            store, now = self._services.store, self._services.clock()
            denied = queue.deny_each(store, calls, operator(), now, note.strip() or None)
            for record in denied:
                self._answered(record)
            self._panel.tell(say("Denied {n} {n:call|calls}.", n=len(denied)), "ok")
            self._panel.live.wake()

        self._ask_reason(say("Deny {n} {n:call|calls} of this agent?", n=len(calls)), calls, deny)

    def abort(self, record: Record) -> None:
        words = [brief(record), "", say("An aborted run cannot be taken up again.")]
        self._panel.open(
            Confirm(say("Abort this run?"), words, say("abort run"), lambda: self.give(record, "aborted"))
        )

    def edit(self, record: Record) -> None:
        from sofagent_tui.tui.dialogs.edit import Edit

        def approve(text: str) -> bool | None:
            edited = parse_object(text, "JSON")
            if not self._panel.deliberate():
                return False
            self.give(record, "approve", edited=edited)
            return None

        lines = json.dumps(record.call.input, ensure_ascii=False, indent=2).split("\n")
        text = "\n".join(
            "".join(c if visible(c) == c else json.dumps(c)[1:-1] for c in line) for line in lines
        )
        above = [Span(say("The edit is judged again, and runs in place of what the agent sent."), "dim")]
        title = joined((say("Edit and approve"), record.call.tool))
        self._panel.open(Edit(title, text, approve, verb=say("approve"), above=above, suffix=".json"))

    def resume(self, run: Run) -> None:
        def finished(after: Run) -> None:
            self._panel.tell(say("The run is {status} in sofagent.", status=after.status), "ok")

        def start() -> None:
            self._panel.tell(say("Resuming the run…"))
            self._panel.work(lambda: loops.resume(self._services, run), finished)

        places, rejected = self._services.places, run.answer and run.answer.decision == "reject"
        words: list[Block] = [say("The answer takes effect only when sofagent resumes the run.")]
        words += [say("A rejected round is run again, with model calls and edits in this folder.")] * bool(
            rejected
        )
        command = shlex.join(loops.resume_command(self._services))
        words += ["", *fields((say("Command"), command), (say("Folder"), places.short(places.repo)))]
        self._panel.open(Confirm(say("Resume the run now?"), words, say("resume run"), start))

    def _ask_reason(self, title: str, calls: list[Record], deny: Callable[[str], None]) -> None:
        hint = say("a reason for the agent, if you like")
        self._panel.open(
            Ask(title, [Cut(brief(r)) for r in calls], say("deny"), deny, hint=hint, decides=True)
        )
