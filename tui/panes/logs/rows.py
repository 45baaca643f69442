"""The rows of the Logs pane: a record in the timeline's columns, or a line of a file as it stands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sofagent_tui.core.audit.reports.report import trigger_word
from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.logs.entries import Gist, TimelineEntry
from sofagent_tui.core.logs.retained import RETAINED
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, fit, joined, plain, width_of

TONES = {"ok": "ok", "warn": "warn", "error": "bad"}
_ORIGINS: dict[str, str] = {
    word: word
    for word in (say("task"), say("daemon"), say("log"), say("watcher"), say("output"), say("health"))
}
_TASK_KINDS = {"checkpoint": say("checkpoint"), "loop": say("loop"), "operation": say("file")}
_TITLES = say("Time"), say("Source"), say("Kind"), say("Record"), say("Result")
_ROOMY, _CRAMPED = 100, 56
"""From the first width on there are all columns. Below the second there is none for the result."""
_MOST_ORIGIN, _LEAST_RESULT = 17, 14


class Columns(NamedTuple):
    """The width of each column. One of 0 is left out, and the mark always takes one cell."""

    time: int
    origin: int
    kind: int
    text: int
    result: int
    roomy: bool

    @property
    def gap(self) -> str:
        return "  " if self.roomy else " "


def columns_for(entries: Sequence[TimelineEntry], width: int, now: float) -> Columns:
    """Makes each column as wide as these records need, within what a row of this width can spare."""
    gists, roomy = [entry.gist for entry in entries if entry.gist], width >= _ROOMY
    times = [gist.time for gist in gists if gist.time is not None] or [now]
    time = 8 if all(len(short_time(time, now)) == 8 for time in (min(times), max(times))) else 11
    origin = _widest(_TITLES[1], (_origin(gist, roomy) for gist in gists), _MOST_ORIGIN)
    kind = _widest(_TITLES[2], map(_kind, gists), width // 7) if roomy else 0
    most = width // 4 if roomy else _LEAST_RESULT if width >= _CRAMPED else 0
    result = _widest(_TITLES[4], (_result(notes, most) for notes in {gist.notes for gist in gists}), most)
    gaps = (2 if roomy else 1) * sum(map(bool, (time, origin, kind, result)))
    text = max(0, width - time - origin - kind - result - gaps - 2)
    if result:
        # The result stands near the text. It moves in steps, so that it seldom moves at all.
        beside = (_text(e.gist, roomy)[:text] + _lost(e) for e in entries if e.gist and e.gist.notes)
        longest = _widest(_TITLES[3], beside, text)
        text = min(text, longest + 10 - longest % 10)
    return Columns(time, origin, kind, text, result, roomy)


def header(columns: Columns) -> Line:
    time, origin, kind, text, result = _TITLES
    lead = _lead(columns, time, origin)
    tail = _cell(kind, columns.kind, columns.gap) + _cell(text, columns.text, columns.gap)
    return Span(f"{lead}  {tail}{local(result) if columns.result else ''}".rstrip(), "dim")


def record_row(
    entry: TimelineEntry, columns: Columns, width: int, now: float, words: Sequence[str], pan: int
) -> Line:
    """Draws a record. One that has no result lets its text run on through that column."""
    gist = entry.gist
    assert gist
    lead = _lead(
        columns, "" if gist.time is None else short_time(gist.time, now), _origin(gist, columns.roomy)
    )
    tone, kind = TONES.get(gist.level, ""), _cell(_kind(gist), columns.kind, columns.gap)
    if tone:
        start = [Span(lead, "dim"), Span(marked(tone)[0].text + " ", tone), Span(kind, "dim" if kind else "")]
    else:
        start = [Span(f"{lead}  {kind}", "dim")]
    result = _result(gist.notes, columns.result) if columns.result else ""
    room = columns.text if result else width - width_of(start)
    text = _text(gist, columns.roomy)[pan : pan + 2 * width].replace("\t", " ")
    lost = _lost(entry)
    title = fit(highlighted(text, words, "bad" if tone == "bad" else ""), room - width_of(lost))[:-1]
    if not (result or lost):
        return [*start, *title]
    padding = " " * (room - width_of([*title, lost])) + columns.gap if result else ""
    notes = lost + padding + plain(fit(result, columns.result)[:-1])
    return [*start, *title, Span(notes, "dim" if tone in ("ok", "") else tone)]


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


def origin_name(gist: Gist) -> str:
    """Who wrote a record, in the panel's language where the word is ours."""
    return _ORIGINS.get(gist.origin, gist.origin)


def _origin(gist: Gist, roomy: bool) -> str:
    """A narrow row names a call's agent without its session."""
    return gist.origin.partition(" ")[0] if gist.call and not roomy else origin_name(gist)


def _kind(gist: Gist) -> str:
    if gist.report:
        return trigger_word(gist.report.trigger)
    return _TASK_KINDS.get(gist.task.kind, "") if gist.task else gist.tool.removeprefix("mcp__")


def _text(gist: Gist, roomy: bool) -> str:
    """A narrow row has no column for the tool, which then starts the text."""
    return local(gist.title if roomy else gist.headline)


def _lost(entry: TimelineEntry) -> str:
    """What follows the text of a record that its file no longer holds."""
    return "  " + local(say("no longer in the file")) if entry.source.startswith(RETAINED) else ""


def _result(notes: Sequence[str], width: int) -> str:
    """As many of the notes as fit whole, and always the first."""
    results = (plain(joined(notes[:count])) for count in range(len(notes), 0, -1))
    return next((each for each in results if width_of(each) <= width), local(notes[0]) if notes else "")


def _widest(title: str, texts: Iterable[str], most: int) -> int:
    """The width of a column, which is 0 if none of its texts says anything."""
    widest = max(map(width_of, set(texts)), default=0)
    return widest and min(most, max(widest, width_of(title)))


def _lead(columns: Columns, time: str, origin: str) -> str:
    return (
        plain(fit(time, columns.time, right=True)) + columns.gap + _cell(origin, columns.origin, columns.gap)
    )


def _cell(text: str, width: int, gap: str) -> str:
    return plain(fit(text, width)) + gap if width else ""
