"""How results are drawn: the summary, a row, a check's detail, and the fixes that are about to be made."""

from __future__ import annotations

from collections.abc import Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.doctor.result import TONES, Fault, Repair, Result, tally
from sofagent_tui.core.env.locations import Places
from sofagent_tui.widgets.blocks import Block, Heading, Indented, lines_of
from sofagent_tui.widgets.diff import patch_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, joined


def summary(results: Sequence[Result]) -> list[Span]:
    counts = (
        Span(words, "dim") if status in ("unused", "running") else marked(TONES[status], words)
        for status, words in tally(results)
    )
    return joined(counts, "   ")


def _sign(result: Result) -> list[Span]:
    if result.running or not result.used:
        return [Span("…" if result.running else "·", "dim")]
    return marked(TONES[result.status])


def cells(result: Result) -> Sequence[Line]:
    quiet = "dim" if result.running or not result.used else ""
    # The place is in the detail. A narrow row is better spent on what is wrong.
    what = lines_of(result.faults[0].message)[0] if result.faults else result.message
    count = Span(f"({len(result.faults)}) ", "dim") if len(result.faults) > 1 else ""
    title: Line = [*_sign(result), " ", Span(result.title, "bold" if result.faults else quiet)]
    return Span(result.group, "dim"), title, [count, Span(what, "" if result.faults else "dim")]


def detail(places: Places, result: Result, fix_key: str | None) -> list[Block]:
    blocks: list[Block] = [] if result.faults else [Indented(result.message, [*_sign(result), " "])]
    for fault, after in zip(result.faults, (*result.faults[1:], None), strict=False):
        blocks += _fault(places, fault)
        # Problems that have one fix say it once.
        if not after or (after.fix, after.repair) != (fault.fix, fault.repair):
            blocks += _remedy(fault, fix_key)
            if after:
                blocks.append("")
    if result.notes:
        title = say("Gaps that remain") if result.id.startswith("gate.") else say("Also")
        blocks += ["", Heading(Span(title, "dim"))]
    for note in result.notes:
        blocks += (Indented(line, "  " if n else Span("· ", "dim")) for n, line in enumerate(lines_of(note)))
    return blocks


def to_do(places: Places, results: Sequence[Result]) -> list[Block]:
    """The worst fault of each check, with its remedy."""
    blocks: list[Block] = []
    for result in results:
        title = Heading(joined((result.group, result.title)))
        blocks += [title, *_fault(places, result.faults[0]), *_remedy(result.faults[0], None), ""]
    return blocks[:-1]


def _fault(places: Places, fault: Fault) -> list[Block]:
    tone = TONES[fault.level]
    lines: list[Line] = [Span(line, "" if tone == "dim" else tone) for line in lines_of(fault.message)]
    lines += [Span(place, "dim")] if (place := fault.place(places.short)) else []
    return [Indented(line, "  " if n else [*marked(tone), " "]) for n, line in enumerate(lines)]


def _remedy(fault: Fault, fix_key: str | None) -> list[Block]:
    blocks: list[Block] = [Indented(fault.fix, Span("  → ", "accent"))] if fault.fix else []
    if fault.repair and fix_key:
        blocks.append(Indented(Span(say("Or press {key} for a safe fix.", key=fix_key), "accent"), "    "))
    return blocks


def plan(repairs: Sequence[Repair]) -> list[Block]:
    blocks: list[Block] = [Indented(repair.text, Span("• ", "accent")) for repair in repairs]
    for repair in (repair for repair in repairs if repair.diff):
        blocks += ["", *patch_blocks(repair.diff)]
    return blocks
