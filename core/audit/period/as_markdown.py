"""Writes the report as Markdown, in which no outside text becomes a link, an image or HTML."""

from __future__ import annotations

import re
from collections.abc import Iterable

from sofagent_tui.core.audit.period.outline import Outline
from sofagent_tui.core.audit.period.tables import Cell
from sofagent_tui.core.base.i18n import _

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.", re.IGNORECASE)


def markdown(outline: Outline) -> str:
    lines = [f"# {_text(outline.title)}", "", outline.subtitle, ""]
    for label, value, remark, _tone in outline.figures:
        lines.append(f"- **{label}** {_text(value)} · {_text(remark)}")
    for table in outline.tables:
        lines += ["", f"## {table.title}", ""]
        if not table.rows:
            lines.append(_("None in this period."))
            continue
        lines += [table.note, ""] if table.note else []
        lines += [_row(table.headings), "|" + "---|" * len(table.headings), *map(_row, table.rows)]
    return "\n".join(lines) + "\n"


def _row(cells: Iterable[Cell]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _text(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else _MARKUP.sub(r"\\\g<0>", str(cell))
