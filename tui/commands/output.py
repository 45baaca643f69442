"""What commands print: JSON for scripts, tables for people, warnings on stderr. It is all made safe here."""

from __future__ import annotations

import json
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain

from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.safetext import visible

_TABLE_IN_MEMORY = 1 << 20


def print_json(value: object) -> None:
    print(_as_json(value))


def print_json_list(items: Iterable[object]) -> None:
    """Prints what `print_json` would for a list, holding one item at a time."""
    before = "["
    for item in items:
        print(before, _as_json(item).replace("\n", "\n  "), sep="\n  ", end="")
        before = ","
    print("[]" if before == "[" else "\n]")


def _as_json(value: object) -> str:
    """Chinese stays readable where stdout can carry it. What `visible` would escape becomes a JSON escape."""
    unicode = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    lines = json.dumps(value, ensure_ascii=not unicode, indent=2).split("\n")
    return "\n".join(line if visible(line) == line else _escaped(line) for line in lines)


def _escaped(line: str) -> str:
    return "".join(char if visible(char) == char else json.dumps(char)[1:-1] for char in line)


def tell(text: str) -> None:
    """Prints text for people. Its line breaks and tabs stay."""
    for line in local(text).split("\n"):
        print("\t".join(map(visible, line.split("\t"))))


def warn(text: str) -> None:
    print(f"sofagent-tui: {visible(local(text))}", file=sys.stderr)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    """Prints rows under their headings. `empty` says what would fill the table. None shows as a dash."""
    from tempfile import SpooledTemporaryFile

    widths, count = [0] * len(headings), 0
    # The widths are known only after the last row. Until then, a long table waits in a file with no name.
    with SpooledTemporaryFile(_TABLE_IN_MEMORY) as lines:
        for row in chain([headings], rows):
            cells = [_cell(value) for value in row]
            widths = [max(width, _width(cell)) for width, cell in zip(widths, cells, strict=True)]
            lines.write("\t".join(cells).encode() + b"\n")
            count += 1
        if count == 1:
            return tell(empty)
        lines.seek(0)
        for line in lines:
            *cells, last = line[:-1].decode().split("\t")
            padded = (cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=False))
            print("  ".join((*padded, last)).rstrip())


def confirm(question: str, yes: bool) -> None:
    """Returns only with the operator's consent: `--yes`, or a "y" typed at a terminal."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise UserError(say("nothing was changed: there is no terminal to ask on, so add --yes"))
    if not agrees(question):
        raise UserError(say("nothing was changed"))


def agrees(question: str) -> bool:
    """Asks at the terminal."""
    print(_("{question} [y/N] ", question=question), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "是")


def _cell(value: object) -> str:
    return "-" if value is None else visible(local(value) if isinstance(value, str) else str(value))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
