"""One part of the index: what its file holds, and how it is asked.

FTS5's trigram tokenizer finds any three characters in a row. So that one or two are found too, each text is
also indexed with a space between all its characters: `部署` is then looked up as `部 署`, and `部` as ` 部 `.
Only the presence of each trigram in a call is stored, with neither its place nor the text.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

from sofagent_tui.core.calls.index import FOLDER
from sofagent_tui.core.store import Store, file_address

NOT_PASSED = "\t\t\t"
"""Stands in the index for each call that did not simply pass. No word holds a tab."""
_MOST_TRIGRAMS = 24
_TABLE = (
    "CREATE VIRTUAL TABLE calls USING fts5"
    "(text, tokenize = 'trigram case_sensitive 1', content = '', detail = none, columnsize = 0)"
)


class Part(NamedTuple):
    first: int
    last: int
    as_of: int
    file: str


class Coverage(NamedTuple):
    parts: dict[int, Part]
    """By their first numbers."""
    changed: dict[int, set[int]]
    """For each part, those of its calls that have changed since it was made."""


def coverage(store: Store, part_size: int) -> Coverage:
    parts = {row[0]: Part(*row) for row in store.rows("SELECT first, last, as_of, file FROM index_parts")}
    changed: dict[int, set[int]] = {}
    if parts:
        sql = "SELECT number, call FROM changes WHERE number > ? AND call IS NOT NULL"
        for number, seq in store.each(sql, (min(part.as_of for part in parts.values()),)):
            if (part := parts.get(seq - seq % part_size)) and number > part.as_of and seq <= part.last:
                changed.setdefault(part.first, set()).add(seq)
    return Coverage(parts, changed)


def contents(calls: Iterable[tuple[int, str, bool]]) -> bytes:
    """The file for some calls, each given as its number, its folded text and whether it passed."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(_TABLE)
        documents = ((seq, _document(text, passed)) for seq, text, passed in calls)
        db.executemany("INSERT INTO calls (rowid, text) VALUES (?, ?)", documents)
        db.execute("INSERT INTO calls (calls) VALUES ('optimize')")
        db.commit()
        db.execute("VACUUM")
        return db.serialize()


def expression_for(word: str) -> str:
    """FTS5's query for the calls that may hold a folded word."""
    word = _indexable(word)
    spread = {1: f" {word} ", 2: " ".join(word)}.get(len(word), word)
    trigrams = list(dict.fromkeys(spread[at : at + 3] for at in range(len(spread) - 2)))
    every = -(-len(trigrams) // _MOST_TRIGRAMS)
    return " AND ".join('"' + trigram.replace('"', '""') + '"' for trigram in trigrams[::-every])


def matching(store: Store, part: Part, expression: str) -> list[int] | None:
    """The numbers of a part's calls that may match. None if its file is gone or damaged."""
    path = store.home.path(FOLDER, os.path.basename(part.file))
    try:
        with closing(sqlite3.connect(file_address(path, "mode=ro&immutable=1"), uri=True)) as db:
            return [seq for (seq,) in db.execute("SELECT rowid FROM calls(?)", (expression,))]
    except sqlite3.DatabaseError:
        return None


def is_readable(store: Store, part: Part) -> bool:
    return matching(store, part, expression_for(NOT_PASSED)) is not None


def _document(text: str, passed: bool) -> str:
    words = _indexable(" ".join(set(text.split())))
    return f"{words} {' '.join(words)} {'' if passed else NOT_PASSED}"


def _indexable(text: str) -> str:
    """SQLite takes no lone surrogate, and its tokenizer stops at a NUL."""
    return text.encode(errors="replace").decode().replace("\0", "?")
