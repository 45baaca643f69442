"""The text of a call that a search looks through."""

import json
import sqlite3
import unicodedata
from collections.abc import Iterable

PLAIN = "id", "state", "vendor", "session", "subagent", "tool", "cwd", "summary", "decided_by", "outcome"
"""The searched columns, beside `note` and `input`, which are JSON."""
COLUMNS = f"{', '.join(PLAIN)}, note, input, seq, asked_at"


def of_row(row: sqlite3.Row) -> str:
    """The folded text of a row with the `COLUMNS`."""
    return joined([*row[: len(PLAIN)], *_readings(row["note"]), *_readings(row["input"])])


def joined(texts: Iterable[str | None]) -> str:
    return folded(" ".join(filter(None, texts)))


def folded(text: str) -> str:
    """A text without case, and with one spelling for each letter, be it composed, full-width or Turkish."""
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("\u0131", "i")


def _readings(stored: str | None) -> list[str]:
    """Stored JSON with letters in place of their escapes, and then also with quotes and backslashes."""
    if not stored or "\\" not in stored:
        return [stored or ""]
    text = json.dumps(json.loads(stored), ensure_ascii=False)
    return [text, text.replace('\\"', '"').replace("\\\\", "\\")]
