"""The operator's words to a session: a message, or the answers to its questions. Both go in the ledger."""

from __future__ import annotations

import json
import re
import time
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.calls import waiting
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.sessions import listeners, messages, rows, seen, turns
from sofagent_tui.core.sessions.listing import can_answer, can_wake, stands
from sofagent_tui.core.sessions.rows import Row
from sofagent_tui.core.sessions.standing import known_of
from sofagent_tui.core.store import Store, ledger
from sofagent_tui.core.vendors.call import Question
from sofagent_tui.core.vendors.steering import steering_of

_WAKES_WITHIN = 2.0


class Sent(NamedTuple):
    """What has become of a message so far."""

    session: str
    delivered: bool
    outlook: str
    """A sentence that says so, or when the agent will get it."""


def send(store: Store, row: Row, text: str, who: str, now: float) -> Sent:
    """Queues a message, and wakes the session with it if it is idle and its vendor allows that."""
    text = _usable(text)
    if not steering_of(row.vendor).carriers or row.vendor_id is None:
        raise UserError(say("{name} cannot be sent messages: its vendor offers no way", name=row.name))
    if row.event == "end":
        raise UserError(say("{name} has ended, so the message was not sent", name=row.name))
    with store.writing():
        number = messages.add(store, row.vendor, row.session, text, who, now)
        ledger.append(store, now, "session.message", row.id, who, {**named(row), "text": mask(text)})
    failure = wake(store, row, now)
    if messages.is_delivered(store, number):
        return Sent(row.id, True, say("Delivered to {name}.", name=row.name))
    return Sent(row.id, False, failure or _outlook(store, row, now))


def wake(store: Store, row: Row, now: float) -> str | None:
    """Hands an idle session its queued messages, where that can be done. Returns why it failed, if it did."""
    with store.writing(durable=False):
        row = rows.get(store, row.vendor, row.session) or row
        found = stands(store, row, now)
        if found.state != "done" or not can_wake(store, row, found.ending):
            return None
        # An interrupted turn has had no event, and a hook that waits goes by the row.
        turns.change(store, row, {"state": "done", "ending": found.ending, "changed_at": found.since})
    steering = steering_of(row.vendor)
    if steering.wakes == "hook":
        waiting.listening(store.home, waiting.SESSIONS, row.id, wake=True)
        end = time.monotonic() + _WAKES_WITHIN
        while seen.has_message(store, row.vendor, row.session) and time.monotonic() < end:
            time.sleep(0.02)
    elif taken := messages.take(store, row.vendor, row.session, now):
        try:
            steering.wake(known_of(row), "\n\n".join(taken.values()))
        except UserError as error:
            messages.put_back(store, taken)
            return say(
                "Queued for its next prompt, as {name} could not be woken: {cause}",
                name=row.name,
                cause=mask(error.message),
            )
    return None


def answer(store: Store, row: Row, answers: list[str], since: float | None, who: str, now: float) -> None:
    """Answers each of a session's questions. With `since`, only if they are still those asked then."""
    answers = [_usable(each) for each in answers]
    with store.writing():
        row = rows.get(store, row.vendor, row.session) or row
        asks = turns.asks_of(row)
        if asks is None or stands(store, row, now).state != "asking":
            raise UserError(say("{name} is not asking anything", name=row.name))
        if since not in (None, row.changed_at):
            raise UserError(say("{name} has asked something else since: read it again", name=row.name))
        if not can_answer(store, row):
            raise UserError(say("This can be answered only in the window of {name}.", name=row.name))
        if len(answers) != len(asks.questions):
            raise UserError(
                say("it asks {n} {n:question|questions}: give one answer for each", n=len(asks.questions))
            )
        chosen = list(map(_chosen, asks.questions, answers))
        body = {"questions": [each.text for each in asks.questions], "answers": list(map(mask, chosen))}
        ledger.append(store, now, "session.answered", row.id, who, {**named(row), **body})
        write_atomic(listeners.answer_file(store.home, row), json.dumps(chosen).encode(), 0o600)
        turns.change(store, row, {"state": "working", "changed_at": now})
    waiting.listening(store.home, waiting.SESSIONS, listeners.question_pipe(row), wake=True)


def named(row: Row) -> dict[str, object]:
    """How a ledger entry names a session."""
    return {"vendor": row.vendor, "session": row.session}


def _usable(text: str) -> str:
    if not (text := text.strip()):
        raise UserError(say("there is nothing to send"))
    if len(text) > messages.LONGEST:
        raise UserError(say("the text is longer than the limit of {n:,} characters", n=messages.LONGEST))
    if "\0" in text or text.encode(errors="replace").decode() != text:
        raise UserError(say("the text holds bytes that are not text"))
    return text


def _chosen(question: Question, answer: str) -> str:
    """The answer as the agent gets it. Several choices are parted by commas, as Claude Code wants them."""
    if (whole := _choice(question, answer)) in question.choices or not question.several:
        return whole
    parts = (
        re.findall(r"\d+", answer) if re.fullmatch(r"[\d\s,，、]+", answer) else re.split("[,，、]", answer)
    )
    taken = dict.fromkeys(_choice(question, part.strip()) for part in parts if part.strip())
    return ", ".join(taken) if taken and set(taken) <= set(question.choices) else answer


def _choice(question: Question, answer: str) -> str:
    """A choice may be given in any case, or by its number, unless choices are themselves numbers."""
    by_name = {choice.casefold(): choice for choice in question.choices}
    if answer.casefold() in by_name:
        return answer if answer in question.choices else by_name[answer.casefold()]
    numbered = answer.isdecimal() and len(answer) < 3 and not any(map(str.isdecimal, question.choices))
    return question.choices[int(answer) - 1] if numbered and 0 < int(answer) <= len(by_name) else answer


def _outlook(store: Store, row: Row, now: float) -> str:
    row = rows.get(store, row.vendor, row.session) or row
    (state, _since, ending, _unseen), name = stands(store, row, now), row.name
    if state == "stopped":
        return say("Queued until {name} is resumed.", name=name)
    if state == "gone":
        return say("Queued, but {name} seems to be gone. It gets the message if it comes back.", name=name)
    if state == "done" and not can_wake(store, row, ending):
        return say("Queued for its next prompt, as {name} is idle and cannot be woken.", name=name)
    return say("Queued for the next step of {name}.", name=name)
