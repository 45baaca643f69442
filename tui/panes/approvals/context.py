"""What stands below a call: its session's task and last words, and the calls before it.

None of it has to be read before the call can be approved.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.values import MAY_RUN, CallContext, Habit, Record, outcome_word, state_word
from sofagent_tui.tui.panes.approvals.detail import STATE_TONES
from sofagent_tui.widgets.blocks import Block, Cut, Heading
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.node.interface import Node

_STEPS_READ, _LONGEST_WORDS = 20, 400


class Extras(NamedTuple):
    """What takes longer to find than the call itself, and is added once that is on screen."""

    habit: Habit | None = None
    prompt: str | None = None
    """The last that the session was given, and `words` the last that it has said since."""
    words: str | None = None


def read_extras(node: Node, record: Record) -> Extras:
    """Goes through a week's approvals and the end of the transcript, so it is not for the key thread."""
    from sofagent_tui.core.node.usage import Wanted

    extras, session = Extras(node.habit(record.id)), record.call.session
    try:
        steps = node.story(session, Wanted(limit=_STEPS_READ)).steps if session else []
    except UserError:
        return extras  # The session has been pruned, or two vendors use its id.
    for step in steps:
        if step.kind == "prompt":
            extras = extras._replace(prompt=step.text, words=None)
        elif step.kind == "reply":
            extras = extras._replace(words=step.text)
    return extras


def session_facts(record: Record, context: CallContext, extras: Extras) -> list[tuple[str, Line | None]]:
    task, prompt, words = map(_shortened, (context.task, extras.prompt, extras.words))
    # The task is the start of the session's first prompt.
    repeats = task and prompt and prompt.startswith(task.removesuffix("…"))
    return [
        (say("Task"), task),
        (say("Last prompt"), None if repeats else prompt),
        (say("Last words"), words),
        (say("Id"), record.id),
    ]


def earlier_blocks(record: Record, context: CallContext) -> list[Block]:
    """The session's calls before this one, the latest first."""
    rows = [Cut(_earlier(each, record.asked_at)) for each in reversed(context.earlier)]
    return ["", Heading(say("Before this")), *rows] if rows else []


def _shortened(text: str | None) -> str | None:
    words = " ".join((text or "").split())
    return words[: _LONGEST_WORDS - 1] + "…" if len(words) > _LONGEST_WORDS else words or None


def _earlier(record: Record, now: float) -> Line:
    """Sums up an earlier call, with what became of it unless it simply ran."""
    fate: Line = ""
    if record.state not in MAY_RUN:
        fate = Span(state_word(record.state), STATE_TONES[record.state])
    elif record.outcome not in (None, "ok", "ran"):
        fate = Span(outcome_word(record), "bad")
    when, tool = Span(short_time(record.asked_at, now), "dim"), Span(record.call.tool, "accent")
    return joined((when, fate, tool, record.summary), " ")
