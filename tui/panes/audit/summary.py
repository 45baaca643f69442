"""What the pane says about all reports at once: the badge, the chains and the trend."""

from __future__ import annotations

from collections.abc import Iterator

from sofagent_tui.core.audit.chains.result import DOUBTFUL, INTACT, TAMPERED, status_word
from sofagent_tui.core.audit.chains.verify import Verification
from sofagent_tui.core.audit.reports.catalog import rule_name
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.locations import Places
from sofagent_tui.tui.panes.audit.feeds import Missed, Sifted
from sofagent_tui.widgets.blocks import Block, Cut, Indented
from sofagent_tui.widgets.meters import marked, meter
from sofagent_tui.widgets.text import Line, Span, joined
from sofagent_tui.widgets.trend import rate_blocks, trend_blocks

_TONES = {INTACT: "ok", DOUBTFUL: "warn", TAMPERED: "bad"}
_MOST_FLAWS = 100


def status_row(checked: Verification | None, missed: Missed | None, progress: float | None) -> list[Block]:
    parts: list[Line] = [_badge(checked)]
    if progress is not None:
        parts.append([*meter(progress), " ", say("reading the history: {n}%", n=int(100 * progress))])
    elif missed and missed.rows:
        text = say("{n:,} of {total:,} commits unaudited", n=len(missed.rows), total=missed.looked)
        parts.append(marked("warn", text))
    elif missed and missed.looked:
        parts.append(Span(say("{n:,} {n:commit|commits}, all audited", n=missed.looked), "dim"))
    if checked and checked.status in (DOUBTFUL, TAMPERED):
        flaws = (flaw for chain in checked.chains for flaw in chain.problems if flaw.status == checked.status)
        parts.append(Span(next(flaws).text, "dim"))
    return [Cut(joined(parts, Span("  ·  ", "frame")))]


def progress_row(done: int, total: int) -> list[Block]:
    """What stands in its place while all that is unaudited is being audited."""
    if not total:
        return [Cut(Span(say("Auditing…"), "dim"))]
    return [Cut([*meter(done / total), " ", say("auditing: {n:,} of {total:,}", n=done, total=total)])]


def _badge(checked: Verification | None) -> Line:
    if checked is None:
        return Span(say("checking the chains…"), "dim")
    if checked.status not in _TONES:
        return Span(say("no chain yet"), "dim")
    return marked(_TONES[checked.status], say("chain {status}", status=status_word(checked.status)))


def chain_blocks(checked: Verification, places: Places) -> Iterator[Block]:
    for position, chain in enumerate(checked.chains):
        count = say("{n:,} {n:record|records}", n=chain.records)
        if position:
            yield ""
        yield joined((marked(_TONES.get(chain.status, "dim"), status_word(chain.status)), chain.name, count))
        yield Indented(Span(places.short(chain.file), "dim"), "  ")
        for flaw in chain.problems[:_MOST_FLAWS]:
            yield Indented(flaw.text, ["  ", *marked(_TONES[flaw.status]), " "])
        if (more := len(chain.problems) - _MOST_FLAWS) > 0:
            yield Indented(Span(say("and {n:,} more", n=more), "dim"), "  ")
        if chain.note:
            yield Indented(Span(chain.note, "dim"), "  ")


def trend_page(sifted: Sifted, width: int, height: int, rules: int | None) -> list[Block]:
    """The chart, `height` rows high, and the first so many `rules`."""
    rates = sifted.rates[:rules]
    blocks = trend_blocks(sifted.days, width, height)
    if rates:
        blocks += "", Cut(Span(say("Fired most, of the audits that ran the rule"), "dim"))
    return blocks + rate_blocks(rates, width, [rule_name(rate.rule) for rate in rates])
