"""Writes the report as one HTML file that has no script, and loads nothing."""

from __future__ import annotations

import os
from collections.abc import Iterable
from html import escape

from sofagent_tui.core.audit.period.outline import Figure, Outline
from sofagent_tui.core.audit.period.tables import Cell, Dollars, State, Table
from sofagent_tui.core.base.i18n import _, language
from sofagent_tui.core.files.reading import read_text

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_UNBROKEN = 20
"""A cell up to this length, such as a time or a hash, stays on one line."""


def page(outline: Outline, charts: Iterable[str]) -> str:
    style = read_text(os.path.join(os.path.dirname(__file__), "page.css"))
    contents = "".join(f'<a href="#{t.name}">{escape(t.title)}</a>' for t in outline.tables)
    lines = [
        "<!doctype html>",
        f'<html lang="{"zh-CN" if language() == "zh" else "en"}"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(outline.title)}</title><style>{style}</style></head><body>",
        f'<h1>{escape(outline.title)}</h1><p class="note">{escape(outline.subtitle)}</p>',
        f'<div class="figures">{"".join(map(_figure, outline.figures))}</div>',
        f'<div class="charts">{"".join(charts)}</div><nav>{contents}</nav>',
        *map(_section, outline.tables),
        "</body></html>\n",
    ]
    return "\n".join(lines)


def _figure(figure: Figure) -> str:
    label, value, remark = map(escape, figure[:3])
    return f'<div><span>{label}</span><b class="{figure.tone}">{value}</b><small>{remark}</small></div>'


def _section(table: Table) -> str:
    title = f'<h2 id="{table.name}">{escape(table.title)}</h2>'
    if not table.rows:
        return f'{title}<p class="note">{_("None in this period.")}</p>'
    note = f'<p class="note">{escape(table.note)}</p>' if table.note else ""
    kinds = ("number" if isinstance(cell, int | Dollars) else "" for cell in table.rows[0])
    head = "".join(
        f'<th class="{kind}">{escape(h)}</th>' for h, kind in zip(table.headings, kinds, strict=True)
    )
    body = "\n".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in table.rows)
    whole = f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
    return f'{title}{note}<div class="table">{whole}</div>'


def _cell(cell: Cell) -> str:
    if isinstance(cell, State):
        return f'<td><span class="state {cell.tone}">{escape(cell.word)}</span></td>'
    if isinstance(cell, int | Dollars):
        return f'<td class="number">{f"{cell:,}" if isinstance(cell, int) else escape(cell.text)}</td>'
    short = len(cell.encode(errors="replace")) <= _UNBROKEN
    return f'<td class="{"short" if short else "long"}">{escape(cell)}</td>'
