"""Answering: each dialog holds the record that it was opened for, whatever the list does meanwhile."""

from __future__ import annotations

import json
import shlex
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.node.values import (
    ELSEWHERE,
    Answered,
    Decision,
    LoopRun,
    Record,
    Rule,
    agent_of,
    key_of,
    on_host,
    state_word,
    too_late,
)
from sofagent_tui.tui.dialogs.common import Ask, Confirm
from sofagent_tui.tui.panes.approvals.detail import STATE_TONES
from sofagent_tui.tui.panes.approvals.long_text import size_of
from sofagent_tui.tui.requests import Request, waiting_words
from sofagent_tui.widgets.blocks import Block, Cut, fields
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node
    from sofagent_tui.tui.app import Panel

T = TypeVar("T")
_MOST_EDITED = 100_000
"""In characters. The text box wraps all of its text on the key thread."""


def brief(record: Record) -> Line:
    agent = Span(on_host(record.host, agent_of(record)), "dim")
    return joined((agent, Span(record.call.tool, "accent"), record.summary[:120]), " ")


def _escaped(char: str) -> str:
    return char if visible(char) == char else json.dumps(char)[1:-1]


class Answers:
    """Asks the operator for each kind of answer, and sends it to the node of the call's host."""

    def __init__(self, panel: Panel, answered: Callable[[Record], None]) -> None:
        self._panel, self._answered = panel, answered
        self._sent: dict[str, Request] = {}

    def why_not(self, verb: str, record: Record) -> str | None:
        """Why this call cannot take this kind of answer."""
        if record.state != "parked" and (verb, record.state) != ("waive", "expired"):
            return too_late(record)
        self._sent = {key: request for key, request in self._sent.items() if request.pending}
        if key_of(record) in self._sent:
            return waiting_words()
        if ELSEWHERE in record.flags:
            return record.reason
        if not record.seq and verb in ("waive", "edit", "deny_all"):
            return say("A loop run can only be approved, denied or aborted.")
        if verb == "edit" and not record.call.editable:
            return say("This caller cannot take edited arguments.")
        return None

    def _send(self, record: Record, change: Callable[[Node], T], done: Callable[[T], None]) -> Request:
        node = self._panel.nodes.of(record.host)
        request = self._panel.requests.change(lambda: change(node), done, host=record.host)
        self._sent[key_of(record)] = request
        return request

    def give(
        self, record: Record, decision: Decision, note: str = "", edited: dict[str, Any] | None = None
    ) -> Request:
        return self._send(
            record,
            lambda node: node.answer(record.id, decision, note.strip() or None, edited, record.asked_at),
            self._report,
        )

    def _report(self, answered: Answered) -> None:
        done, run = answered
        self._answered(done)
        self._panel.tell(
            joined((Span(state_word(done.state), f"bold {STATE_TONES[done.state]}"), brief(done)), "  ")
        )
        if run and run.why_not_resume:
            self._panel.tell(say("Answered. {reason}", reason=run.why_not_resume), "warn")
        elif run:
            self.resume(run)

    def deny(self, record: Record) -> None:
        self._ask_reason(say("Deny this call?"), [record], lambda note: self.give(record, "reject", note))

    def deny_all(self, calls: list[Record]) -> None:
        def report(denied: list[Record]) -> None:
            for record in denied:
                self._answered(record)
            self._panel.tell(say("Denied {n} {n:call|calls}.", n=len(denied)), "ok")

        def deny(note: str) -> Request:
            ids = [record.id for record in calls]
            return self._send(calls[0], lambda node: node.deny_all(ids, note.strip() or None), report)

        self._ask_reason(say("Deny {n} {n:call|calls} of this agent?", n=len(calls)), calls, deny)

    def abort(self, record: Record) -> None:
        words = [brief(record), "", say("An aborted run cannot be taken up again.")]
        self._panel.open(
            Confirm(say("Abort this run?"), words, say("abort run"), lambda: self.give(record, "aborted"))
        )

    def save_rule(self, record: Record, rule: Rule) -> None:
        def save() -> Request:
            return self._send(record, lambda node: node.pass_always(record.id, rule), saved)

        def saved(file: str) -> None:
            self._answered(record)
            self._panel.tell(say("Saved a rule in {file}.", file=on_host(record.host, file)), "ok")

        words: list[Block] = [Cut(brief(record)), "", Span(rule.sentence, "warn")]
        self._panel.open(Confirm(say("Save a rule, and approve this call?"), words, say("save"), save))

    def edit(self, record: Record) -> None:
        from sofagent_tui.tui.dialogs.edit import Edit

        def approve(text: str) -> Request | bool:
            edited = parse_object(text, "JSON")
            if not self._panel.deliberate():
                return False
            return self.give(record, "approve", edited=edited)

        if size_of(record.call.input) > _MOST_EDITED:
            raise UserError(say("This call is too long to edit here. Deny it, and say what should change."))
        lines = json.dumps(record.call.input, ensure_ascii=False, indent=2).split("\n")
        text = "\n".join(line if visible(line) == line else "".join(map(_escaped, line)) for line in lines)
        above = [Span(say("The edit is judged again, and runs in place of what the agent sent."), "dim")]
        title = joined((say("Edit and approve"), record.call.tool, record.host or ""))
        self._panel.open(Edit(title, text, approve, verb=say("approve"), above=above, suffix=".json"))

    def add_lesson(self, denied: Record) -> None:
        from sofagent_tui.tui.dialogs.lesson import lesson_dialog

        what, why = f"{denied.call.tool} `{denied.summary}`", denied.note or denied.reason
        text = local(say("Do not use {call}: {reason}", call=what, reason=why))
        self._panel.open(lesson_dialog(self._panel, text))

    def resume(self, run: LoopRun) -> None:
        node = self._panel.nodes.of(run.host)
        self._panel.requests.read(node.resume_command, partial(self._confirm_resume, node, run), run.host)

    def _confirm_resume(self, node: Node, run: LoopRun, argv: list[str]) -> None:
        def finished(after: LoopRun) -> None:
            self._panel.tell(say("The run is {status} in sofagent.", status=after.status), "ok")

        def start() -> None:
            self._panel.tell(say("Resuming the run…"))
            self._panel.work(lambda: node.resume_run(run.id, run.asked_at), finished)

        places = self._panel.services.places
        words: list[Block] = [say("The answer takes effect only when sofagent resumes the run.")]
        if run.rejected:
            words.append(say("A rejected round is run again, with model calls and edits in this folder."))
        command = shlex.join(argv)
        where = (say("Host"), run.host) if run.host else (say("Folder"), places.short(places.repo))
        words += ["", *fields((say("Command"), command), where)]
        self._panel.open(Confirm(say("Resume the run now?"), words, say("resume run"), start))

    def _ask_reason(self, title: str, calls: list[Record], deny: Callable[[str], Request]) -> None:
        hint = say("a reason for the agent, if you like")
        self._panel.open(
            Ask(title, [Cut(brief(r)) for r in calls], say("deny"), deny, hint=hint, decides=True)
        )
