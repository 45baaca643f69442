"""One record in full: a preview below the timeline, which `Enter` opens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.logs.entries import TimelineEntry
from sofagent_tui.core.logs.tasklog import money
from sofagent_tui.tui.panes.logs.rows import TONES, origin_name
from sofagent_tui.tui.panes.logs.sources import source_name
from sofagent_tui.tui.panes.long_page import LongPage
from sofagent_tui.widgets.blocks import Block, Heading, code, fields, paragraphs
from sofagent_tui.widgets.diff import patch_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, joined

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_LONG = 20_000
"""A record of more characters is wrapped in another thread."""


class Preview(LongPage):
    def __init__(self, panel: Panel) -> None:
        super().__init__(panel, classes="detail")
        self._record: object = None

    def show_record(self, entry: TimelineEntry | None, raw: bool, opened: bool) -> bool:
        """Shows a record, or with `raw` one line of a file. Returns whether the page has changed."""
        if (record := (entry, raw, opened)) == self._record:
            return False
        self._record, places = record, self._panel.services.places
        key = None if opened else self._panel.actions["pane.open"].key
        if entry is None:
            self.show([Span(say("The selected record shows here."), "dim")])
        elif len(entry.text) > _LONG:
            self.show_soon(lambda _width: detail(entry, places, raw, key), entry.key)
        else:
            self.show(detail(entry, places, raw, key), entry.key)
        return True


def detail(entry: TimelineEntry, places: Places, raw: bool, key: str | None) -> list[Block]:
    """A record's facts, and then its text. `key` is the one that opens it, unless it is open."""
    gist = entry.gist
    assert gist
    task, tone = gist.task, TONES.get(gist.level)
    levels = {"warn": say("warning"), "error": say("failure")}
    pairs: list[tuple[str, Line | None]] = [
        (say("Time"), full_time(gist.time)),
        (say("From"), joined((origin_name(gist), source_name(entry.source, places)))),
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
    blocks = [] if raw else paragraphs(gist.headline, "bold")
    blocks += fields(*pairs)
    if gist.diff:
        blocks += ["", *patch_blocks(gist.diff)]
    if gist.report:
        blocks += ["", Heading(say("Findings")), *code(entry.text)] if entry.text else []
    elif entry.source != "own":
        blocks += ["", Heading(say("Arguments") if entry.source == "calls" else say("As written"))]
        blocks += code(entry.text) if entry.text else []
    if entry.cut:
        blocks.append(Span(_why_cut(entry, key), "warn"))
    return blocks


def _why_cut(entry: TimelineEntry, key: str | None) -> str:
    if entry.source == "calls" and not entry.text:
        return say("They are too long to show here. Approvals shows a parked call whole.")
    if key and entry.source.startswith("/"):
        return say("This is only the beginning. {key} reads on.", key=key)
    return say("This is only the beginning: the rest is too long to show.")
