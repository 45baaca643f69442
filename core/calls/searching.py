"""Finds the calls that mention some words, in any script and case."""

import json
import re
import unicodedata

from sofagent_tui.core.base.i18n import local
from sofagent_tui.core.calls.records import STATES, Record, select, state_word
from sofagent_tui.core.store import Store, storable

_PLAIN = "id", "state", "vendor", "session", "subagent", "tool", "cwd", "summary", "decided_by", "outcome"
_JOINED = " || ' ' || ".join(f"COALESCE({name}, '')" for name in _PLAIN)
_TEXT = f"{_JOINED} || ' ' || COALESCE(note, '') || ' ' || input"
_BEYOND_ASCII = (
    f"instr(input, '\\u') OR instr(note, '\\u') OR length({_JOINED}) != length(CAST({_JOINED} AS BLOB))"
)


def search(store: Store, words: str, limit: int = -1, passed: bool = True) -> list[Record]:
    """The newest `limit` calls that mention each of `words`."""
    where = "1" if passed else "state != 'passed'"
    if not (wanted := _folded(storable(words)).split()):
        return select(store, where, (), limit)
    # SQLite knows the case of ASCII letters only, and the note and the input are JSON, in which other
    # letters stand as escapes. So it picks the rows that may match, and each of those is then read.
    values: list[object] = []
    for word in wanted:
        where += f" AND (state = ? OR instr(lower({_TEXT}), ?) OR {_BEYOND_ASCII})"
        state = next((state for state in STATES if _folded(local(state_word(state))) == word), "")
        # JSON escapes quotes and backslashes too, so SQLite looks for the longest piece without them.
        values += [state, max(re.split(r'["\\]', word), key=len)]
    found: list[int] = []
    columns = f"seq, {', '.join(_PLAIN)}, note, input"
    for row in store.each(f"SELECT {columns} FROM calls WHERE {where} ORDER BY seq DESC", values):
        if len(found) == limit:
            break
        texts = [*(row[name] for name in _PLAIN), local(state_word(row["state"]))]
        if _holds([*texts, *_readings(row["note"]), *_readings(row["input"])], wanted):
            found.append(row["seq"])
    return select(store, "seq IN (SELECT value FROM json_each(?))", (json.dumps(found),))


def mentions(record: Record, words: str) -> bool:
    """Whether each of `words` stands in a record that is not in the store."""
    call = record.call
    own = [record.id, record.state, local(state_word(record.state)), record.summary, record.decided_by]
    texts = [*own, record.note, call.vendor, call.session, call.subagent, call.tool, call.cwd]
    return _holds(texts, _folded(words).split())


def _readings(stored: str | None) -> list[str]:
    """Stored JSON with letters in place of their escapes, and then also with quotes and backslashes."""
    if not stored or "\\" not in stored:
        return [stored or ""]
    text = json.dumps(json.loads(stored), ensure_ascii=False)
    return [text, text.replace('\\"', '"').replace("\\\\", "\\")]


def _holds(texts: list[str | None], words: list[str]) -> bool:
    whole = _folded(" ".join(filter(None, texts)))
    return all(word in whole for word in words)


def _folded(text: str) -> str:
    """A text without case, and with one spelling for each letter, be it composed, full-width or Turkish."""
    return unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i").replace("\u0131", "i")
