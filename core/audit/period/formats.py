"""The formats in which a period's report can be had."""

from __future__ import annotations

from typing import Literal, get_args

from sofagent_tui.core.audit.period.as_csv import sheet
from sofagent_tui.core.audit.period.as_html import page
from sofagent_tui.core.audit.period.as_markdown import markdown
from sofagent_tui.core.audit.period.charts import charts
from sofagent_tui.core.audit.period.gathering import Period
from sofagent_tui.core.audit.period.outline import outline_of
from sofagent_tui.core.env.locations import Places

Format = Literal["md", "html", "csv"]
FORMATS: tuple[Format, ...] = get_args(Format)


def written(period: Period, form: Format, places: Places) -> bytes:
    """The report as a file in the operator's language. It is UTF-8, whatever the locale."""
    outline = outline_of(period, places)
    if form == "html":
        return page(outline, charts(period)).encode()
    return (sheet(outline) if form == "csv" else markdown(outline)).encode()
