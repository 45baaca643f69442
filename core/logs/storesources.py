"""The two sources of the timeline that are in the store: the gate's calls, and our own notices."""

from __future__ import annotations

from collections.abc import Iterator

from sofagent_tui.core.base.i18n import local, say
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.calls import queries, records
from sofagent_tui.core.logs.arguments import shown_arguments
from sofagent_tui.core.logs.entries import LINE_SHOWN, Gist, Level, Query, SourceKind, TimelineEntry, cut
from sofagent_tui.core.sessions.names import name_of
from sofagent_tui.core.sessions.rows import task_of
from sofagent_tui.core.store import Store, notices
from sofagent_tui.core.vendors.call import CallState

_PAGE = 40
_WATCHED_CALLS = 2000
"""So many of the latest calls are watched for a later change, and every call that is parked."""


class Table:
    """A table of the store as a source, read a few numbered rows at a time."""

    name: str
    kind: SourceKind

    def __init__(self, store: Store) -> None:
        self._store, self.end = store, 0
        self._newest: tuple[int, float | None] = 0, None
        """An end, and the time of the row before it."""

    @property
    def modified(self) -> float | None:
        if self._newest[0] != self.end:
            self._newest = self.end, next((entry.order for entry in self._page(self.end - 1, self.end)), None)
        return self._newest[1]

    def after(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        for first in range(max(place, self._first()), self.end, _PAGE):
            yield from self._wanted(first, min(first + _PAGE, self.end), query)

    def before(self, place: int, query: Query) -> Iterator[TimelineEntry]:
        for end in range(min(place, self.end), self._first(), -_PAGE):
            yield from reversed(self._wanted(end - _PAGE, end, query))

    def _wanted(self, first: int, end: int, query: Query) -> list[TimelineEntry]:
        return [e if wants(query, e) else e._replace(gist=None) for e in self._page(first, end)]

    def _first(self) -> int:
        raise NotImplementedError

    def _page(self, first: int, end: int) -> Iterator[TimelineEntry]:
        raise NotImplementedError


class OwnNotices(Table):
    name = "own"
    kind = "own"

    def look(self) -> int | None:
        """The place from which it has changed, if it has."""
        before, self.end = self.end, notices.next_number(self._store)
        return None if before == self.end else min(before, self.end)

    def _first(self) -> int:
        return notices.first_number(self._store) or self.end

    def _page(self, first: int, end: int) -> Iterator[TimelineEntry]:
        for seq, at, level, source, text, diff in notices.numbered(self._store, first, end):
            yield TimelineEntry(self.name, seq, at, Gist(at, level, source, text, diff=diff), text)


class Calls(Table):
    name = "calls"
    kind = "calls"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._states: dict[int, tuple[CallState, records.CallOutcome | None]] = {}

    def look(self) -> int | None:
        """The place from which it has changed, if it has."""
        before, self.end = self.end, queries.next_number(self._store)
        oldest = self.end - _WATCHED_CALLS
        old, self._states = self._states, queries.states_from(self._store, oldest)
        watched = (seq for seq, (state, _outcome) in old.items() if seq >= oldest or state == "parked")
        changed = [seq for seq in watched if self._states.get(seq) != old[seq]]
        if before != self.end:
            changed.append(min(before, self.end))
        return min(changed, default=None)

    def _first(self) -> int:
        return queries.first_number(self._store) or self.end

    def _page(self, first: int, end: int) -> Iterator[TimelineEntry]:
        for record in queries.numbered(self._store, first, end):
            gist = _gist(record, task_of(self._store, record.call))
            yield TimelineEntry(self.name, record.seq, record.asked_at, gist, *shown_arguments(record))


def _gist(record: records.Record, task: str | None) -> Gist:
    call, state = record.call, records.state_word(record.state)
    level: Level = "ok" if record.outcome == "ok" else "info" if record.state in records.MAY_RUN else "warn"
    if record.outcome == "failed" or record.state == "refused":
        level = "error"
    fields = (
        (say("Call"), record.id),
        (say("Session"), " · ".join(filter(None, (call.session, call.subagent)))),
        (say("Task"), task),
        (say("Folder"), call.cwd),
        (say("State"), state),
        (say("Because"), record.reason),
        (say("Decided by"), record.decided_by),
        (say("Note"), record.note),
        (say("Arguments"), say("as the operator edited them") if record.edited else None),
        (say("Outcome"), None if record.state == "parked" else records.outcome_word(record)),
        (say("Output"), cut(record.outcome_detail or "", LINE_SHOWN)),
    )
    went_wrong = record.outcome in ("failed", "interrupted")
    notes = (records.outcome_word(record), state) if went_wrong else (state,)
    present = tuple((label, mask(value)) for label, value in fields if value)
    return Gist(
        record.asked_at,
        level,
        name_of(call.vendor, call.session),
        record.summary,
        notes,
        present,
        call=record.id,
        tool=call.tool,
    )


def wants(query: Query, entry: TimelineEntry) -> bool:
    """Whether a query wants an entry, by what is shown of it in either language."""
    gist = entry.gist
    assert gist
    said = (gist.origin, gist.headline, *gist.notes, *(value for _label, value in gist.fields))
    return query.wants(gist, lambda: "\n".join((*said, *map(local, said), entry.text)))
