"""Finds the calls that mention some words, in any script and case."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from sofagent_tui.core.base.i18n import language, local
from sofagent_tui.core.calls import index, texts
from sofagent_tui.core.calls.index import parts
from sofagent_tui.core.calls.records import STATES, Record, select, state_word
from sofagent_tui.core.store import Store, changes, storable

_JOINED = " || ' ' || ".join(f"COALESCE({name}, '')" for name in texts.PLAIN)
_TEXT = f"{_JOINED} || ' ' || COALESCE(note, '') || ' ' || input"
_BEYOND_ASCII = (
    f"instr(input, '\\u') OR instr(note, '\\u') OR length({_JOINED}) != length(CAST({_JOINED} AS BLOB))"
)
_AMONG = "seq IN (SELECT value FROM json_each(?))"
_END = 1 << 62


class Query:
    """The calls that mention each of some words. Without `passed`, only those that did not simply pass."""

    def __init__(self, store: Store, words: str, passed: bool = True) -> None:
        self._store, self._words = store, texts.folded(storable(words)).split()
        self._state_words = {state: texts.folded(local(state_word(state))) for state in STATES}
        self._where = "1" if passed else "state != 'passed'"
        self._values: list[object] = []
        expressions = [] if passed else [parts.expression_for(parts.NOT_PASSED)]
        # SQLite knows the case of ASCII letters only, and the note and the input are JSON, in which other
        # letters stand as escapes. So it picks the rows that may match, and each of those is then read.
        for word in self._words:
            self._where += f" AND (state = ? OR instr(lower({_TEXT}), ?) OR {_BEYOND_ASCII})"
            named = next((state for state, said in self._state_words.items() if said == word), "")
            # JSON escapes quotes and backslashes too, so SQLite looks for the longest piece without them.
            self._values += [named, max(re.split(r'["\\]', word), key=len)]
            # The index has each state by its English name alone.
            states = [
                state for state, said in self._state_words.items() if word in said and word not in state
            ]
            expressions.append(f"({' OR '.join(map(parts.expression_for, (word, *states)))})")
        self._expression = " AND ".join(expressions)

    def hits(self, before: int = _END) -> Iterator[sqlite3.Row]:
        """The `seq` and `asked_at` of each such call with a number below `before`, newest first."""
        if not self._expression:
            yield from self._read("seq < ?", before)
            return
        known, changed = parts.coverage(self._store, index.PART_SIZE)
        parked = [row[0] for row in self._store.rows("SELECT seq FROM calls WHERE state = 'parked'")]
        unindexed = sum(map(len, changed.values()))
        while last := self._store.value("SELECT max(seq) FROM calls WHERE seq < ?", (before,)):
            before = first = last - last % index.PART_SIZE
            part = known.get(first)
            found = part and parts.matching(self._store, part, self._expression)
            covered = first - 1 if part is None or found is None else min(part.last, last)
            if covered < last:
                unindexed += last - covered
                if unindexed >= index.MOST_BEHIND:
                    index.start_indexing(self._store)
                yield from self._read("seq > ? AND seq <= ?", covered, last)
            maybe = *(found or ()), *changed.get(first, ()), *parked
            yield from self.among([seq for seq in maybe if first <= seq <= covered])

    def among(self, numbers: Collection[int]) -> Iterator[sqlite3.Row]:
        """The hits among the calls with these numbers, newest first."""
        return self._read(_AMONG, json.dumps(list(numbers))) if numbers else iter(())

    def _read(self, where: str, *values: object) -> Iterator[sqlite3.Row]:
        columns = texts.COLUMNS if self._words else "seq, asked_at"
        sql = f"SELECT {columns} FROM calls WHERE {where} AND {self._where} ORDER BY seq DESC"
        for row in self._store.each(sql, (*values, *self._values)):
            text = f"{texts.of_row(row)} {self._state_words.get(row['state'], '')}" if self._words else ""
            if all(word in text for word in self._words):
                yield row


class Found(NamedTuple):
    """What a search found, and what is needed to go on from there."""

    records: list[Record]
    """Oldest first."""
    asked: object
    position: changes.Position


def search(
    store: Store, words: str, limit: int = -1, passed: bool = True, last: Found | None = None
) -> Found:
    """The newest `limit` calls that mention each of `words`.

    Given the `last` result of the same search, it reads only the calls that are new or changed since.
    """
    query, now = Query(store, words, passed), changes.position(store)
    asked, most = (words, limit, passed, language()), None if limit < 0 else limit
    changed = changes.between(store, last.position, now) if last and last.asked == asked else None
    if last is None or changed is None or now.call - last.position.call > index.PART_SIZE:
        return Found(_records(store, islice(query.hits(), most)), asked, now)
    # A full list says nothing of the calls below its oldest.
    floor = last.records[0].seq if last.records and len(last.records) == limit else 0
    again = {seq for seq in changed.calls if seq >= floor} | {*range(last.position.call + 1, now.call + 1)}
    found = [record for record in last.records if record.seq not in again and record.seq <= now.call]
    found += _records(store, islice(query.among(again), most))
    if floor and len(found) < limit:
        found += _records(store, islice(query.hits(floor), limit - len(found)))
    return Found(sorted(found, key=lambda record: record.seq)[-(most or 0) :], asked, now)


def mentions(record: Record, words: str) -> bool:
    """Whether each of `words` stands in a record that is not in the store."""
    call = record.call
    own = [record.id, record.state, local(state_word(record.state)), record.summary, record.decided_by]
    text = texts.joined([*own, record.note, call.vendor, call.session, call.subagent, call.tool, call.cwd])
    return all(word in text for word in texts.folded(words).split())


def _records(store: Store, hits: Iterable[sqlite3.Row]) -> list[Record]:
    return select(store, _AMONG, (json.dumps([hit["seq"] for hit in hits]),))
