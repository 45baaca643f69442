"""How the memory is drawn: its summary, a lesson's row, and a lesson's page."""

from __future__ import annotations

from collections import Counter
from datetime import date

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.think.confidence import STATES, Scale
from sofagent_tui.core.think.lessons import Lesson, Sighting, ThinkFile, course
from sofagent_tui.core.think.memory import Memory
from sofagent_tui.core.think.rewrite import for_editing
from sofagent_tui.widgets.blocks import Block, Cut, Heading, code, fields
from sofagent_tui.widgets.curve import Mark, curve
from sofagent_tui.widgets.meters import marked, meter
from sofagent_tui.widgets.records import Column
from sofagent_tui.widgets.text import Line, Span, fit, joined, width_of

_TONES = {"fresh": "ok", "fading": "warn", "stale": "bad", "undated": "dim"}
_MOST_ENTRIES, _LOW_PAGE = 30, 22


def summary(memory: Memory, problems: list[Problem], places: Places, width: int) -> list[Block]:
    """A meter for each file, as an agent loads one file whole; then the counts."""
    margin = max((width_of(file.folder.label) for file in memory.files), default=0)
    rows: list[Block] = [Cut(_budget(file, memory.budget, places, margin, width)) for file in memory.files]
    states = Counter(lesson.state for lesson in memory.lessons)
    counts: list[Line] = [
        [Span(f"{states[state]:,} "), Span(name, _TONES[state])]
        for state, name in STATES.items()
        if states[state]
    ]
    if memory.lessons:
        counts.append(Span(say("{n:,} reviewed", n=sum(each.reviewed for each in memory.lessons)), "dim"))
    if counts:
        rows.append(Cut(joined(counts, Span(" · ", "dim"))))
    if problems:
        first = problems[0]._replace(file=places.short(problems[0].file))
        rows.append(Cut([*marked("bad" if first.level == "fail" else "warn"), " ", first.text]))
    return rows


def _budget(file: ThinkFile, budget: int, places: Places, margin: int, width: int) -> Line:
    return [
        *fit(Span(file.folder.label, "bold"), margin + 1),
        *token_meter(file.tokens, budget, 20 if width >= 100 else 10),
        Span(f"  {places.short(file.path)}", "dim"),
    ]


def token_meter(tokens: int, budget: int, width: int) -> list[Span]:
    over = tokens > budget
    warning = [Span(" "), *marked("warn", say("over budget"))] if over else []
    count = say("about {n:,} of {budget:,} tokens", n=tokens, budget=budget)
    return [*meter(tokens / budget, width, "bad" if over else "accent"), Span(" "), Span(count), *warning]


def columns(labelled: bool) -> list[Column]:
    """The list's columns. `labelled` adds one that says which file a lesson is from."""
    origin = [Column(say("From"), 14)] if labelled else []
    return [
        Column(say("Confidence"), 10),
        Column(say("State"), 8),
        Column(say("Idle"), 7, right=True),
        *origin,
        Column(most=1),
        Column(say("Lesson")),
    ]


def cells(lesson: Lesson, labelled: bool, is_marked: bool) -> list[Line]:
    tone, files = _TONES[lesson.state], lesson.files if labelled else []
    origin = [Span(say("both") if len(files) > 1 else files[0].folder.label, "dim")] if labelled else []
    return [
        [*meter(lesson.confidence, 5, tone), f" {lesson.confidence:.2f}"],
        Span(STATES[lesson.state], tone),
        Span("?", "dim") if lesson.idle_days is None else say("{n} d", n=lesson.idle_days),
        *origin,
        flag(lesson, is_marked),
        Span(lesson.text, "accent") if is_marked else lesson.text,
    ]


def flag(lesson: Lesson, is_marked: bool) -> Line:
    if is_marked:
        return Span("*", "accent bold")
    return marked("warn") if lesson.has_secret else marked("ok") if lesson.reviewed else " "


def page(lesson: Lesson, scale: Scale, places: Places, now: float, width: int, height: int) -> list[Block]:
    """A lesson in full. A low page starts with a flatter curve, which would else be out of sight."""
    blocks: list[Block] = [Span(lesson.text, "bold")]
    if lesson.has_secret:
        blocks.append(marked("warn", say("text that looks like a secret is masked here, but agents read it")))
    if height < _LOW_PAGE:
        blocks = [*_course(lesson, scale, now, width, 3), *blocks, "", *_sum(lesson, scale)]
    else:
        blocks += ["", *_sum(lesson, scale), "", *_course(lesson, scale, now, width, height // 4)]
    for sighting in lesson.sightings[::-1][:_MOST_ENTRIES]:
        text = "\n".join(filter(str.strip, for_editing(sighting.file.text_of(sighting.entry)).split("\n")))
        blocks += ["", Heading(Span(place_of(sighting, places), "dim")), *code(text)]
    if (older := len(lesson.sightings) - _MOST_ENTRIES) > 0:
        blocks += ["", Span(say("and {n:,} older {n:entry|entries}", n=older), "dim")]
    return blocks


def place_of(sighting: Sighting, places: Places) -> str:
    return f"{places.short(sighting.file.path)}:{sighting.entry.line}"


def _sum(lesson: Lesson, scale: Scale) -> list[Block]:
    """The working that gives a lesson's confidence."""
    figure, idle, count = lesson.figure, lesson.idle_days, len(lesson.sightings)
    source = {
        "sightings": say("{n:,} {n:sighting|sightings}", n=count),
        "weight": say("the weight stored in the entry"),
        "confirmed": say("tagged as confirmed by the user"),
    }[figure.source]
    if idle is None:
        age = say("no readable date, so no decay")
    elif lesson.state == "fresh":
        age = say("{n:,} {n:day|days} idle; none up to {fresh}", n=idle, fresh=scale.fresh_days)
    else:
        power = f"{scale.decay:g} ^ (({idle} − {scale.fresh_days}) / {scale.stale_days - scale.fresh_days})"
        age = say("{n:,} {n:day|days} idle: {power}", n=idle, power=power)

    def term(sign: str, value: float, why: str, tone: str = "") -> Line:
        return [Span(f"{sign} {value:.2f}  ", tone), Span(why, "dim")]

    unproven = say("only the model vouches for it")
    if not lesson.reviewed:
        told = Span(say("left out: you have not reviewed it"), "dim")
    elif lesson.state == "stale":
        told = Span(say("left out: reviewed, but stale"), "dim")
    else:
        told = Span(say("reviewed, so told as far as the budget goes"), "ok")
    return fields(
        (say("Base"), term(" ", figure.base, source)),
        (say("Self-assessed"), None if figure.discount is None else term("×", figure.discount, unproven)),
        (say("Decay"), term("×", figure.decay, age)),
        (say("Confidence"), term("=", figure.value, say("our figure, derived from the file"), "bold")),
        (say("Brief"), told),
    )


def _course(lesson: Lesson, scale: Scale, now: float, width: int, height: int) -> list[Block]:
    """The curve of a lesson's confidence over time."""
    if lesson.last_seen is None:
        return [Span(say("Its age is unknown, so it has no curve."), "dim")]
    first = next(time for sighting in lesson.sightings if (time := sighting.entry.time) is not None)
    due = lesson.last_seen + (scale.stale_days + 1) * DAY
    marks = [
        Mark(now, "▲", say("today"), "accent"),
        Mark(due, "✗", say("archive {date}", date=_day(due)), "bad"),
        Mark(first, "○", say("first seen {date}", date=_day(first)), "dim"),
    ]
    start, end = min(first, now), max(due, now)
    return curve(
        lambda times: course(lesson, scale, times), start, end + (end - start) / 10, now, marks, width, height
    )


def _day(moment: float) -> str:
    try:
        return date.fromtimestamp(moment).isoformat()
    except (ValueError, OverflowError):
        return "?"
