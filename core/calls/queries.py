"""The questions that other packages ask about the stored calls."""

import json
from collections.abc import Callable, Collection, Iterator

from sofagent_tui.core.calls.records import BY_AN_AGENT, MAY_RUN, RECENT, CallOutcome, Record, select
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.store.facts import read_fact
from sofagent_tui.core.vendors.call import Call, CallState, Event

OPEN_TURN = "open turn "
_PAGE = 50
_LONGEST_WAIT = 86400
"""How many seconds before a write its call is looked for."""
_LONGEST_UNREPORTED = 60
"""How many seconds a call is taken to have run, if its end was not reported."""
_CLOCK_SLACK = 0.1
"""A file's time comes from a coarser clock than a call's."""


def parked(store: Store) -> list[Record]:
    """The calls that are stored as parked, oldest first. Their agents may have stopped waiting."""
    return select(store, "state = 'parked'")


def follow_parked(store: Store) -> Callable[[], list[Record]]:
    """Returns a `parked` that reads a call again only if it has changed: its arguments may be megabytes."""
    from sofagent_tui.core.store import changes

    known: dict[int, Record] = {}
    then: changes.Position | None = None

    def read() -> list[Record]:
        nonlocal known, then
        now = changes.position(store)
        changed = changes.between(store, then, now) if then else None
        kept = {seq: record for seq, record in known.items() if changed and seq not in changed.calls}
        waiting = [seq for (seq,) in store.rows("SELECT seq FROM calls WHERE state = 'parked' ORDER BY seq")]
        for seq in set(waiting) - kept.keys():
            kept |= {each.seq: each for each in select(store, "seq = ? AND state = 'parked'", (seq,))}
        known, then = {seq: kept[seq] for seq in waiting if seq in kept}, now
        return list(known.values())

    return read


def is_parked(store: Store, call_id: str) -> bool:
    return bool(store.value("SELECT state = 'parked' FROM calls WHERE id = ?", (call_id,)))


def has_waivers(store: Store, now: float) -> bool:
    """Whether any waiver is in force. It is quicker than loading them."""
    return bool(store.value("SELECT 1 FROM waivers WHERE expires_at > ? AND revoked_at IS NULL", (now,)))


def checkouts_with_open_turn(store: Store, vendor: str | None, session: str | None) -> dict[str, float]:
    """Where a session's present turn has had its first checkpoint, and when."""
    found: dict[str, float] = json.loads(read_fact(store, open_turn_fact(vendor, session)) or "{}")
    return found


def open_turn_fact(vendor: str | None, session: str | None) -> str:
    return storable(f"{OPEN_TURN}{vendor} {session}")


def require_readable(store: Store) -> None:
    """Raises an error if the calls cannot be read."""
    store.value("SELECT 1 FROM calls LIMIT 1")


def unfinished_like(store: Store, call: Call, checksum: int, since: float, now: float) -> list[Record]:
    """The session's recent calls that may be this one and have no outcome yet, newest first."""
    # A call that was stored in format 1 has no checksum.
    where = f"{RECENT} AND COALESCE(checksum = ?, 1) AND outcome IS NULL AND COALESCE(decided_at, ?) > ?"
    session = call.session and storable(call.session)
    return select(store, where, (call.vendor, session, checksum, now, since))[::-1]


def left_open(store: Store, event: Event, since: float | None) -> list[Record]:
    """A session's recent calls whose end is not known. With `since`, only those that a person or a waiver let
    run after that moment."""
    states = "state NOT IN ('denied', 'refused', 'expired')"
    if since is not None:
        states = f"state IN ('approved', 'waived') AND decided_at > {since:f}"
    session = event.session and storable(event.session)
    return select(store, f"{RECENT} AND outcome IS NULL AND {states}", (event.vendor, session))


def let_run_in(store: Store, folder: str, since: float, until: float) -> list[Record]:
    """The calls that were free to run, and were made in a folder or touched a file in it."""
    where = "asked_at BETWEEN ? AND ? AND (workspace = ? OR instr(reads, ?) OR instr(writes, ?))"
    inside = json.dumps(folder + "/")[:-1]
    found = select(store, f"{where} AND {BY_AN_AGENT}", (since, until, storable(folder), inside, inside))
    return [record for record in found if record.state in MAY_RUN]


def writer_of(store: Store, names: Collection[str], moment: float) -> Record | None:
    """The last call that wrote a file of one of these names, and was running at that moment."""
    wrote = " OR ".join("instr(writes, ?)" for _name in names)
    values = moment - _LONGEST_WAIT, moment + _CLOCK_SLACK, *map(json.dumps, names)
    found = select(store, f"asked_at BETWEEN ? AND ? AND ({wrote})", values)
    for record in found[::-1]:
        began = record.decided_at or record.asked_at
        ended = record.ended_at or began + _LONGEST_UNREPORTED
        if record.state in MAY_RUN and began - _CLOCK_SLACK <= moment <= ended + _CLOCK_SLACK:
            return record
    return None


def numbered(store: Store, first: int, end: int) -> list[Record]:
    """The calls whose `seq` is from `first` up to, but not including, `end`."""
    return select(store, "seq >= ? AND seq < ?", (first, end))


def each_since(store: Store, since: float) -> Iterator[Record]:
    """The calls since a time, newest first, read a few at a time."""
    where = f"seq < ? AND seq >= ? AND asked_at >= ? AND {BY_AN_AGENT}"
    first = store.value("SELECT min(seq) FROM calls INDEXED BY calls_by_time WHERE asked_at >= ?", (since,))
    end = next_number(store)
    while page := select(store, where, (end, first, since), _PAGE):
        yield from reversed(page)
        end = page[0].seq


def approved_as_asked(store: Store, since: float, holding: str = "") -> list[str]:
    """The ids of the parked calls that a person let through unedited since a time, newest first.

    `holding` is a text that must stand in the JSON of their arguments.
    """
    rows = store.rows(
        "SELECT id FROM calls INDEXED BY calls_by_time WHERE asked_at >= ?"
        " AND state IN ('approved', 'waived') AND deadline IS NOT NULL AND edited IS NULL"
        " AND instr(input, ?) ORDER BY seq DESC",
        (since, holding),
    )
    return [row["id"] for row in rows]


def denied_by_a_person(store: Store) -> list[str]:
    """The ids of all calls that the operator ever denied."""
    rows = store.rows(
        "SELECT id FROM calls INDEXED BY calls_denied WHERE state = 'denied' AND deadline IS NOT NULL"
    )
    return [row["id"] for row in rows]


def first_number(store: Store) -> int | None:
    first: int | None = store.value("SELECT min(seq) FROM calls")
    return first


def next_number(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(seq) + 1, 0) FROM calls"))


def states_from(store: Store, first: int) -> dict[int, tuple[CallState, CallOutcome | None]]:
    """The state and outcome of each call from the number `first` on, and of each that is parked."""
    rows = store.rows(
        "SELECT seq, state, outcome FROM calls WHERE seq >= ?"
        " UNION ALL SELECT seq, state, outcome FROM calls WHERE state = 'parked'",
        (first,),
    )
    return {seq: (state, outcome) for seq, state, outcome in rows}
