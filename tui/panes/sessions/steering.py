"""Steering one session. Each dialog holds the session that it was opened for, whatever the list does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.node.sessions import Question, Sent, Session
from sofagent_tui.core.node.values import on_host
from sofagent_tui.tui.dialogs.common import Ask, Choose, Confirm, Option, Show
from sofagent_tui.tui.panes.sessions.rows import title_of
from sofagent_tui.tui.requests import Request
from sofagent_tui.widgets.blocks import Block, Cut, paragraphs
from sofagent_tui.widgets.text import Span, joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_Other = Literal["done", "type"]
"""The rows below a question's choices."""


def headline(session: Session) -> Block:
    """Says in a dialog which session it is about."""
    place = Span(on_host(session.host, session.place), "dim")
    return Cut(joined((Span(session.name, "accent"), place, session.task and title_of(session) or "")))


def message(panel: Panel, session: Session) -> None:
    node = panel.nodes.of(session.host)

    def told(sent: Sent) -> None:
        panel.tell(sent.outlook, "ok")

    def send(text: str) -> Request:
        return panel.requests.change(lambda: node.say(session.id, text), told, host=session.host)

    panel.open(Ask(say("Send a message"), [headline(session)], say("send"), send))


def stop(panel: Panel, session: Session) -> None:
    node = panel.nodes.of(session.host)

    def stopped(_denied: int) -> None:
        key = panel.actions["sessions.stop"].key
        panel.tell(say("{name} is stopped. {key} resumes it.", name=session.name, key=key), "ok")

    def accept() -> Request:
        return panel.requests.change(lambda: node.stop_session(session.id), stopped, host=session.host)

    effect = say("Its calls are denied until you resume it. A command that already runs goes on.")
    panel.open(Confirm(say("Stop this session?"), [headline(session), "", effect], say("stop"), accept))


def resume(panel: Panel, session: Session) -> None:
    node = panel.nodes.of(session.host)

    def resumed(_was_stopped: bool) -> None:
        panel.tell(say("{name} may make calls again.", name=session.name), "ok")

    def accept() -> Request:
        return panel.requests.change(lambda: node.resume_session(session.id), resumed, host=session.host)

    panel.open(Confirm(say("Resume this session?"), [headline(session)], say("resume"), accept))


def jump(panel: Panel, session: Session) -> None:
    node = panel.nodes.of(session.host)

    def jumped(command: str | None) -> None:
        if command:
            panel.tell(say("The panel is not in that tmux. Run: {command}", command=command))

    panel.requests.read(lambda: node.jump(session.id), jumped, session.host)


def answer(panel: Panel, session: Session, given: tuple[str, ...] = ()) -> None:
    """Puts the session's questions one after the other, and sends the answers together."""
    questions = session.asks.questions if session.asks else ()
    if not session.can.answer or not questions or panel.services.read_only:
        where = Span(say("Answer this in the agent's own window."), "dim")
        contents = [headline(session), "", *paragraphs(session.question or ""), "", where]
        return panel.open(Show(say("Asks"), contents))
    question, node = questions[len(given)], panel.nodes.of(session.host)
    title = say("Question {n} of {total}", n=len(given) + 1, total=len(questions))
    words = [headline(session), "", *paragraphs(question.text, "bold"), ""]

    def answered(_nothing: None) -> None:
        panel.tell(say("{name} has your answer.", name=session.name), "ok")

    def accept(text: str) -> Request | bool:
        answers = [*given, text.strip()]
        if not text.strip():
            return False
        if len(answers) < len(questions):
            answer(panel, session, tuple(answers))
            return True
        return panel.requests.change(
            lambda: node.answer_question(session.id, answers, session.since), answered, host=session.host
        )

    def type_it() -> None:
        panel.open(Ask(title, words, say("answer"), accept))

    def offer(ticked: frozenset[int], start: int) -> None:
        def picked(choice: int | _Other) -> Request | bool | None:
            if choice == "type":
                type_it()
            elif choice == "done":
                return accept(", ".join(question.choices[n] for n in sorted(ticked)))
            elif not question.several:
                return accept(question.choices[choice])
            else:
                offer(ticked ^ {choice}, choice)
            return None

        verb = say("choose") if question.several else say("answer")
        panel.open(Choose(title, words, verb, _options(question, ticked), picked, start=start, decides=True))

    return offer(frozenset(), 0) if question.choices else type_it()


def _options(question: Question, ticked: frozenset[int]) -> list[Option[int | _Other]]:
    """The choices, by their positions. Where several may be taken, each has a box to tick."""
    options: list[Option[int | _Other]] = []
    for number, (choice, means) in enumerate(zip(question.choices, question.descriptions, strict=True)):
        box = ("[x] " if number in ticked else "[ ] ") if question.several else ""
        options.append(Option(number, box + choice, " ".join(means.split())))
    if ticked:
        options.append(Option("done", say("Answer with those that are ticked")))
    return [*options, Option("type", say("Something else…"))]
