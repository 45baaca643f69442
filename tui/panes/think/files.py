"""How the instruction files are drawn: each vendor's total, a file's row, and a file's page."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import full_time, short_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.widgets.blocks import Block, Heading, code, fields
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.records import Column
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.core.think.standing import InstructionFile, Standing, Use

COLUMNS = (
    Column(say("Tokens"), 9, right=True),
    Column(say("Loaded by"), 28),
    Column(say("Changed"), 11),
    Column(most=1),
    Column(say("File")),
)


def summary(standing: Standing) -> list[Block]:
    totals: list[Line] = [[f"{vendor} ", Span(f"{n:,}", "bold")] for vendor, n in standing.totals.items()]
    return [joined([Span(say("Tokens at each start"), "dim"), *totals], Span(" · ", "dim"))] if totals else []


def cells(file: InstructionFile, places: Places, now: float) -> list[Line]:
    names = [Span(use.vendor) if use.at_start else Span(f"({use.vendor})", "dim") for use in file.uses]
    path = places.short(file.path)
    if len(path) > 32 and len(file.path.parts) > 3:
        path = "…/" + "/".join(file.path.parts[-2:])
    flag = marked("warn") if file.secrets else " "
    return [f"{file.tokens:,}", joined(names, " "), Span(short_time(file.changed_at, now), "dim"), flag, path]


def page(file: InstructionFile, places: Places) -> list[Block]:
    writer = file.writer_name or Span(say("no call through the gate"), "dim")
    blocks: list[Block] = [
        marked("warn", say("line {n} holds what looks like a secret ({kind})", n=line, kind=kind))
        for line, kind in file.secrets[:10]
    ]
    blocks += fields(
        (say("Changed"), joined([full_time(file.changed_at), writer])),
        *((use.vendor, _use(use, places)) for use in file.uses),
    )
    return [*blocks, "", Heading(say("As written")), *code(file.preview)]


def _use(use: Use, places: Places) -> Line:
    when = say("at each start") if use.at_start else say("when the work calls for it")
    source = say("imported by {file}", file=places.short(use.imported_by)) if use.imported_by else ""
    cut = Span(say("the rest is past its limit"), "warn") if use.cut else ""
    return joined([say("about {n:,} tokens", n=use.tokens), when, source, cut])
