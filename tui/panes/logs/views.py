"""How the Logs pane draws a record, its detail, and the state of the whole."""

from __future__ import annotations

import re
from collections.abc import Sequence

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.times import full_time, short_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.logs.auditsources import HISTORY
from sofagent_tui.core.logs.entries import TimelineEntry
from sofagent_tui.core.logs.retained import RETAINED
from sofagent_tui.core.logs.tasklog import money
from sofagent_tui.core.logs.timeline import Sight
from sofagent_tui.widgets.blocks import Block, Heading, code, fields, paragraphs
from sofagent_tui.widgets.diff import patch_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, fit, joined, plain, width_of

TONES = {"ok": "ok", "warn": "warn", "error": "bad"}
_ORIGIN_WIDTH = 8
_NAME_WIDTH = 15
"""A call comes from a session, with a name such as `claude 12310dde`."""
_ORIGINS: dict[str, str] = {
    word: word
    for word in (say("task"), say("daemon"), say("log"), say("watcher"), say("output"), say("health"))
}


def time_width(entries: Sequence[TimelineEntry], now: float) -> int:
    """The width of the time column, which holds the date too unless all entries are of today."""
    times = [entry.gist.time for entry in entries if entry.gist and entry.gist.time is not None] or [now]
    return 8 if all(len(short_time(time, now)) == 8 for time in (min(times), max(times))) else 11


def record_row(
    entry: TimelineEntry, width: int, now: float, room: int, words: Sequence[str], pan: int
) -> Line:
    """Draws a record. `room` is the time's width. The title gives the notes up to half of the row."""
    gist = entry.gist
    assert gist
    time = "" if gist.time is None else short_time(gist.time, now)
    origin_width = _NAME_WIDTH if entry.source == "calls" else _ORIGIN_WIDTH
    lead = f"{time:>{room}} {plain(fit(_ORIGINS.get(gist.origin, gist.origin), origin_width))} "
    tone = TONES.get(gist.level, "")
    sign = marked(tone)[0].text if tone else " "
    left = width - width_of(lead) - 2
    text = local(gist.title)[pan : pan + 2 * width].replace("\t", " ")
    notes = plain(joined((*gist.notes, kind_name("retained") if entry.source.startswith(RETAINED) else "")))
    notes = notes and plain(fit(f"  {notes}", max(left // 2, left - width_of(text)))[:-1])
    title = fit(highlighted(text, words, "bad" if tone == "bad" else ""), left - width_of(notes))[:-1]
    if not tone:
        return [Span(lead + "  ", "dim"), *title, Span(notes, "dim" if notes else "")]
    return [Span(lead, "dim"), Span(sign + " ", tone), *title, Span(notes, "dim" if tone == "ok" else tone)]


def raw_row(entry: TimelineEntry, width: int, words: Sequence[str], pan: int) -> Line:
    tone = TONES.get(entry.gist.level, "") if entry.gist else ""
    text = entry.text.expandtabs(4)[pan : pan + 2 * width]
    sign = Span(marked(tone)[0].text + " ", tone) if tone else Span("  ")
    return [sign, *highlighted(text, words, "" if tone == "ok" else tone)]


def highlighted(text: str, words: Sequence[str], tone: str = "") -> list[Span]:
    if not words:
        return [Span(text, tone)]
    pieces = re.split(f"({'|'.join(map(re.escape, words))})", text, flags=re.IGNORECASE)
    return [Span(piece, "accent reverse" if n % 2 else tone) for n, piece in enumerate(pieces) if piece]


def source_name(name: str, places: Places) -> str:
    names = {"calls": say("the gate's calls"), "own": say("the panel's notices"), "audits": say("our audits")}
    if name.startswith(HISTORY):
        return places.short(name.removeprefix(HISTORY))
    if name.startswith(RETAINED):
        return say("{file}, as it was", file=places.short(name.removeprefix(RETAINED)))
    return names.get(name) or places.short(name)


def kind_name(kind: str) -> str:
    names = {
        "tasks": say("task log"),
        "notices": say("daemon notices"),
        "log": say("daemon log"),
        "progress": say("sub-agent progress"),
        "audits": say("audits"),
        "retained": say("no longer in the file"),
    }
    return names.get(kind, "")


def detail(entry: TimelineEntry, places: Places, raw: bool) -> list[Block]:
    gist = entry.gist
    assert gist
    task, tone = gist.task, TONES.get(gist.level)
    levels = {"warn": say("warning"), "error": say("failure")}
    pairs: list[tuple[str, Line | None]] = [
        (say("Time"), full_time(gist.time)),
        (say("From"), joined((_ORIGINS.get(gist.origin, gist.origin), source_name(entry.source, places)))),
        (say("Level"), marked(tone, levels[gist.level]) if tone and gist.level in levels else None),
        (say("Problem"), gist.trouble and Span(gist.trouble, "warn")),
        *gist.fields,
    ]
    if task and task.kind in ("task", "checkpoint"):
        unknown = Span(say("unknown"), "dim")
        pairs += [
            (say("Status"), task.status or unknown),
            (say("Tokens"), unknown if task.tokens is None else f"{task.tokens:,}"),
            (say("Cost"), unknown if task.cost is None else money(task.cost, task.currency)),
        ]
    blocks = [] if raw else [*paragraphs(gist.title, "bold"), ""]
    blocks += fields(*pairs)
    if gist.diff:
        blocks += ["", *patch_blocks(gist.diff)]
    if gist.report:
        blocks += ["", Heading(say("Findings")), *code(entry.text)] if entry.text else []
    elif entry.source != "own":
        blocks += ["", Heading(say("Arguments") if entry.source == "calls" else say("As written"))]
        blocks += code(entry.text)
    if entry.cut:
        blocks.append(Span(say("This is only the beginning: the rest is too long to show."), "warn"))
    return blocks


def state(sight: Sight, following: bool) -> Line:
    if following:
        parts: list[Line] = [marked("accent", say("following"))]
    else:
        new = say("▼ {n} new", n=f"{sight.new:,}+" if sight.counting else f"{sight.new:,}")
        parts = [Span(say("‖ paused"), "warn"), Span(new, "warn bold") if sight.new else ""]
    if sight.searched is not None:
        parts.append(say("searching, {n}% read", n=int(100 * min(sight.searched, 0.99))))
    return joined(parts, Span(" · ", "dim"))
