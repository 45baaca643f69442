"""The Overview's page on sofagent's loop: schedules, failures, skill scores and A/B results."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.logs.loop_report import read_loop
from sofagent_tui.core.store.services import Services
from sofagent_tui.widgets.blocks import Block, Heading, Indented, fields
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Span

_MOST_LISTED = 100


def loop_blocks(services: Services) -> list[Block]:
    """Reads the files and draws the page, so it belongs in a worker."""
    report = read_loop(services)
    problems = [problem._replace(file=services.places.short(problem.file)) for problem in report.problems]
    blocks: list[Block] = [Indented(problem.text, [*marked("warn"), " "]) for problem in problems[:5]]
    for part in report.parts():
        blocks += [*([""] if blocks else []), Heading(part.title)]
        rows = [
            ("" if n else item.name, marked("warn", fact) if item.warns else Span(fact, "dim" if n else ""))
            for item in part.items[:_MOST_LISTED]
            for n, fact in enumerate(item.facts)
        ]
        blocks += fields(*rows) or [Indented(Span(part.empty, "dim"), "")]
        if len(part.items) > _MOST_LISTED:
            blocks.append(Span(say("and {n:,} more", n=len(part.items) - _MOST_LISTED), "dim"))
    return blocks
