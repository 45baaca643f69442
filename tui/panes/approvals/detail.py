"""A call, shown whole."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from sofagent_tui.core.base.effects import ORDINARY, Effect, gravity
from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.safetext import disguised
from sofagent_tui.core.base.times import full_time, span
from sofagent_tui.core.node.values import (
    MAY_RUN,
    SOFAGENT,
    CallContext,
    Record,
    Waiver,
    agent_of,
    on_host,
    outcome_word,
    state_word,
)
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.call import Call, Change, Effects
from sofagent_tui.core.vendors.table import effects_of
from sofagent_tui.tui.panes.approvals.long_text import excerpts, is_long
from sofagent_tui.widgets.blocks import Block, Heading, code, fields, lines_of, paragraphs
from sofagent_tui.widgets.diff import compare_blocks, diff_line, patch_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, joined, width_of

_WIDEST_LABEL = 24
_CHECKED_AT_ONCE = 100_000
STATE_TONES = {
    "parked": "accent",
    "approved": "ok",
    "waived": "ok",
    "passed": "dim",
    "denied": "bad",
    "refused": "bad",
    "expired": "warn",
    "abandoned": "warn",
}


class Shown(NamedTuple):
    title: Line
    call: list[Block]
    """What must have been on screen before the call can be approved."""
    reports: list[Block]
    """What a loop run's agents wrote."""


def show_call(
    services: Services, record: Record, context: CallContext, pause: Callable[[], object] = lambda: None
) -> Shown:
    """Sets a call out as text. For a large one that is slow, so it calls `pause` between its steps."""
    call, effects = record.call, effects_of(record.call)
    folder = _folder(services, record.host, call.cwd)
    title = joined((call.tool, call.vendor, folder))
    is_run = (call.vendor, call.tool) == (SOFAGENT, "loop")
    body, rest = _run_body(call.input) if is_run else _body(context, call, effects)
    if record.edited is not None:
        edit = call._replace(input=record.edited)
        edited, more = _body(context, edit, effects_of(edit))
        body = [
            *body,
            Heading(say("Edited to")),
            *edited,
            *labelled(more),
        ]
    agent = joined((agent_of(record), call.subagent or ""))
    facts = [
        *rest,
        *_consequences(record, context),
        (
            say("Parked because") if record.deadline or not record.seq else say("Reason"),
            _reason(record, context),
        ),
        (say("Agent says"), effects.purpose or None),
        (say("Agent"), agent),
        (say("Folder"), [folder]),
        *_decision(record),
    ]
    known = [(label, value) for label, value in facts if value is not None]
    required = [*_warnings(record, pause), *body, *([""] if body else []), *labelled(known)]
    return Shown(title, required, _run_reports(call.input) if is_run else [])


def labelled(facts: Sequence[tuple[str, Line | None]]) -> list[Block]:
    """As `fields`, but a value may be very long, and the label of one that is None keeps its room."""
    margin = min(_WIDEST_LABEL, max((width_of(label) for label, _value in facts), default=0))
    blocks: list[Block] = []
    for label, value in facts:
        padded = local(label) + " " * (margin - width_of(label))
        if isinstance(value, str) and is_long(value):
            blocks += [*fields((padded, "")), *excerpts(value, code)]
        else:
            blocks += fields((padded, value))
    return blocks


def _folder(services: Services, host: str | None, path: str) -> str:
    return on_host(host, path) if host else services.places.short(path)


def effect_span(effect: Effect) -> Span:
    """An effect's name, which looks the graver the more it can cost."""
    tones = {"destroy": "bad bold reverse", "discard": "bad bold", "secret": "bad bold"}
    return Span(effect, tones.get(effect) or ("dim" if effect in ORDINARY else "warn"))


def gravest_effect(record: Record) -> Line:
    return effect_span(max(record.effects, key=lambda each: gravity([each]))) if record.effects else ""


def _consequences(record: Record, context: CallContext) -> list[tuple[str, Line | None]]:
    lines: list[Line] = [joined((effect_span(effect), words), " ") for effect, words in context.consequences]
    if record.state != "parked" and record.effects:
        # The files and settings may have changed since, so the record's own word counts.
        said = {effect: line for (effect, _words), line in zip(context.consequences, lines, strict=True)}
        lines = [said.get(effect) or effect_span(effect) for effect in record.effects]
    return [("" if number else say("Effects"), line) for number, line in enumerate(lines)]


def _reason(record: Record, context: CallContext) -> str | None:
    """The policy's reason, unless it only says again what the effects say."""
    repeats = getattr(record.reason, "template", "") in ("it {does}", "{command} {does}")
    return None if repeats and context.consequences and record.state == "parked" else record.reason


def _warnings(record: Record, pause: Callable[[], object]) -> list[Block]:
    call = record.call
    warnings: list[Block] = []
    if record.state != "parked":
        warnings.append(Span(state_word(record.state), f"bold {STATE_TONES[record.state]}"))
    if record.state == "parked" and {"destroy", "discard"}.intersection(record.effects or ()):
        warnings.append(Span(say(" This cannot be taken back. "), "bad bold reverse"))
    if call.escalation:
        warnings.append(marked("warn", say("The agent asks to run this outside its sandbox.")))
    elif call.restricted and record.state == "parked":
        warnings.append(
            marked("warn", say("Approving lifts the agent's own mode, sandbox or rule for this call."))
        )
    names = call.tool, call.vendor, call.session or "", call.subagent or "", call.cwd
    if any(disguised(name) or "\n" in name for name in names) or _hides(call.input, pause):
        warnings.append(marked("warn", say("It holds hidden characters, shown here as escapes.")))
    return warnings


def _hides(value: Any, pause: Callable[[], object]) -> bool:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return any(_hides(each, pause) for each in value)
    for piece in _in_pieces(value) if isinstance(value, str) else ():
        if len(piece) >= _CHECKED_AT_ONCE:
            pause()
        if disguised(piece):
            return True
    return False


def _in_pieces(text: str) -> Iterator[str]:
    """One search through megabytes would hold every thread. A line end or an emoji is never cut in two."""
    start = 0
    while start < len(text):
        end = start + _CHECKED_AT_ONCE
        end += text[end : end + 1] in ("\n", "\ufe0f")
        yield text[start:end]
        start = end


def _body(
    context: CallContext, call: Call, effects: Effects
) -> tuple[list[Block], list[tuple[str, Line | None]]]:
    """The command or the diff, and then every argument that those do not already show."""
    blocks: list[Block] = []
    if command := effects.command:
        blocks += excerpts(command, code) if is_long(command) else code(command, "bold", "command.sh")
    if patch := effects.patch:
        blocks += excerpts(patch, code) if is_long(patch) else patch_blocks(patch)
    shown = Counter(filter(None, (effects.command, effects.patch, effects.purpose)))
    for change in effects.changes:
        blocks += _change(context, change)
        shown.update(text for text in change if text is not None)
    rest: list[tuple[str, Line | None]] = []
    for key, value in call.input.items():
        if isinstance(value, str) and shown[value] > 0:
            shown[value] -= 1
        else:
            rest.append((key, value if isinstance(value, str) and value else _as_json(value)))
    return blocks, rest


def _as_json(value: Any) -> str:
    short = json.dumps(value, ensure_ascii=False)
    return short if len(short) <= 60 else json.dumps(value, ensure_ascii=False, indent=2)


def _change(context: CallContext, change: Change) -> list[Block]:
    old, remark = change.old, ""
    if old is None and change.path in context.overwritten:
        old = context.overwritten[change.path]
        remark = say("new or empty file") if old == "" else say("replaces the whole file")
    heading, old = Heading(joined((change.path, Span(remark, "dim") if remark else ""))), old or ""
    if not (is_long(old) or is_long(change.new)):
        return [heading, *compare_blocks(old, change.new, None, change.path)]
    sides = [(sign, text) for sign, text in (("-", old), ("+", change.new)) if text]
    return [heading, *(block for sign, text in sides for block in excerpts(text, partial(_signed, sign)))]


def _signed(sign: str, text: str) -> list[Block]:
    return [diff_line(sign, line) for line in lines_of(text)]


def _run_body(question: dict[str, Any]) -> tuple[list[Block], list[tuple[str, Line | None]]]:
    def value(key: str) -> str:
        return say("unknown") if question.get(key) in (None, "") else str(question[key])

    facts = (say("Audit"), "auditResult"), (say("Review"), "reviewReport"), (say("Retries"), "retryCount")
    return paragraphs(value("task"), "bold"), [(label, value(key)) for label, key in facts]


def _run_reports(question: dict[str, Any]) -> list[Block]:
    parts = (say("Audit"), question.get("auditReport")), (say("Engineer"), question.get("engineerOutput"))
    return [block for title, text in parts if text for block in ("", Heading(title), *paragraphs(str(text)))]


def _decision(record: Record) -> list[tuple[str, Line | None]]:
    if record.state == "parked":
        return []
    ran = joined((outcome_word(record), record.outcome_detail or ""))
    return [
        (say("Asked"), full_time(record.asked_at)),
        (say("Decided"), joined((full_time(record.decided_at), record.decided_by or ""))),
        (say("Note"), record.note),
        (say("Outcome"), ran if record.seq and (record.state in MAY_RUN or record.outcome) else None),
        (
            say("Stored"),
            say("with secrets masked, or without file contents") if "masked" in record.flags else None,
        ),
    ]


def time_left(record: Record | None, now: float) -> str:
    if record is None or record.state != "parked" or record.deadline is None:
        return ""
    return say("expires in {time}", time=span(record.deadline - now))


def waiver_blocks(services: Services, waiver: Waiver) -> list[Block]:
    facts = fields(
        (say("Agent"), say("any agent") if waiver.any_agent else waiver.vendor),
        (say("Tool"), waiver.tool),
        (say("Workspace"), _folder(services, waiver.host, waiver.workspace)),
        (say("Ends"), full_time(waiver.expires_at)),
        (say("Used"), say("{n} {n:use|uses}", n=waiver.uses)),
        (say("Id"), waiver.id),
    )
    return [waiver.sentence, "", *facts]
