"""Writes the report as one sheet: a row for each item, under the headings of all its tables."""

from __future__ import annotations

import csv
import io
import re

from sofagent_tui.core.audit.period.outline import Outline
from sofagent_tui.core.audit.period.tables import Cell, Dollars
from sofagent_tui.core.base.i18n import _

# Where the list separator is a semicolon, Excel starts a new cell after each one.
_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@＝＋－＠])')
# A hash such as 1234567890e1 would be read as a number, and lose its digits.
_NUMBER = re.compile(r"\d+(?:e\d+)?", re.IGNORECASE)


def sheet(outline: Outline) -> str:
    """The text starts with a byte order mark, without which Excel does not read it as UTF-8."""
    section, title, state, detail = _("Section"), _("Title"), _("State"), _("Detail")
    rows: list[dict[str, Cell]] = [{section: _("Summary"), title: outline.title, detail: outline.subtitle}]
    rows += (
        {section: _("Summary"), title: f.label, state: f.value, detail: f.remark} for f in outline.figures
    )
    for table in outline.tables:
        rows += ({section: table.title, **dict(zip(table.headings, row, strict=True))} for row in table.rows)
    first = (
        section,
        _("Time"),
        _("Commit"),
        state,
        title,
        _("Who"),
        _("Session"),
        _("Rule"),
        _("Place"),
        detail,
    )
    headings = dict.fromkeys((*first, *(heading for table in outline.tables for heading in table.headings)))
    text = io.StringIO()
    writer = csv.DictWriter(text, list(headings))
    writer.writeheader()
    writer.writerows({heading: _inert(cell) for heading, cell in row.items()} for row in rows)
    return "\ufeff" + text.getvalue()


def _inert(cell: Cell) -> str | int:
    """Figures stay numbers. An apostrophe keeps text from being computed."""
    if isinstance(cell, Dollars):
        return cell.text if cell.amount is None else f"{cell.amount:.4f}"
    if isinstance(cell, int):
        return cell
    text = str(cell)
    return f"'{text}" if len(text) > 3 and _NUMBER.fullmatch(text) else _FORMULA.sub("'", text)
