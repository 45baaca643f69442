"""The gate's record of calls, as the panel and the commands read it."""

import json
import sqlite3
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, get_args

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say, unpack
from sofagent_tui.core.base.problems import UnknownId, UserError
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Call, CallState
from sofagent_tui.core.vendors.hook_terms import TRIAL_VENDOR

GATE, VENDOR = "gate", "vendor"
"""Who decided a call that no person answered: the gate itself, or the vendor's own prompt."""
RECENT = "seq IN (SELECT seq FROM calls WHERE vendor = ? AND session IS ? ORDER BY seq DESC LIMIT 200)"
"""SQL for one session's latest calls, which stays quick however long the session is."""
BY_AN_AGENT = f"vendor != '{TRIAL_VENDOR}'"
"""SQL that leaves out the guided setup's test call, which is no agent's work."""
STATES: tuple[CallState, ...] = get_args(CallState)
MAY_RUN: tuple[CallState, ...] = ("approved", "waived", "passed")
CALL_FLAGS = ("prompt", "escalation", "vendor_asks", "editable", "restricted", "routine_edit", "remote")
"""The switches of a `Call` that are kept among its record's flags."""
HANDED_OVER = "handed-over"
"""The flag of a call that is to park at its second event, beside the vendor's own dialog."""
STANDS = "stands"
"""The flag of a call that only the vendor asks about. If nobody answers here, its dialog stays open."""
CallOutcome = Literal["ok", "failed", "ran", "interrupted", "unsent"]
"""How a call ended. `ran` comes with no word on how it went, and an `unsent` call never reached its tool."""
_SHORTEST_ID = 6
_COLUMNS = (
    "seq, id, state, vendor, session, subagent, vendor_id, turn, tool, cwd, workspace, summary, fingerprint,"
    " traits AS flags, reason, note, reads, writes, asked_at, deadline, decided_at, decided_by, outcome,"
    " outcome_detail, ended_at, edited, input, effects, COALESCE(project, workspace) AS project"
)


class Record(NamedTuple):
    seq: int
    id: str
    state: CallState
    call: Call
    """Whole while it is parked. Afterwards its secrets are masked."""
    edited: dict[str, Any] | None
    workspace: str
    """The git root of the call's folder, or else that folder."""
    summary: str
    """One short line with secrets masked: the command, or the path."""
    fingerprint: str
    """Equal for calls that are the same, whatever their ids and descriptions. Empty for one that passed."""
    flags: frozenset[str]
    """Those of `CALL_FLAGS` that hold; `guard` if a guard parked it; `masked` if its input is not whole;
    `granted` if it skips the vendor's routine prompt; `covered` if another call's waiver or rule let it go;
    `via:<hook>`; `HANDED_OVER` or `STANDS`;
    and `prompted` or `joined` once it has also answered a second event for the same call."""
    reason: str
    """Why the policy passed, parked or refused it."""
    note: str | None
    """What was said when it left the queue: the operator's reason, or why it expired."""
    reads: list[str]
    writes: list[str]
    asked_at: float
    deadline: float | None
    """Set for every call that was ever parked."""
    decided_at: float | None
    decided_by: str | None
    outcome: CallOutcome | None
    """None is unknown."""
    outcome_detail: str | None
    ended_at: float | None
    effects: tuple[Effect, ...] | None = None
    """None for a call that an earlier release judged, or that is not ours."""
    project: str | None = None
    host: str | None = None
    """None on this machine."""

    def as_json(self) -> dict[str, object]:
        from sofagent_tui.core.base.times import iso

        call = self.call
        return {
            "id": self.id,
            "state": self.state,
            "vendor": call.vendor,
            "session": call.session,
            "subagent": call.subagent,
            "tool": call.tool,
            "input": call.input,
            "edited_input": self.edited,
            "cwd": call.cwd,
            "workspace": self.workspace,
            "project": self.project or self.workspace,
            "host": self.host,
            "effects": self.effects and list(self.effects),
            "reason": self.reason,
            "note": self.note,
            "asked_at": iso(self.asked_at),
            "expires_at": iso(self.deadline),
            "decided_at": iso(self.decided_at),
            "decided_by": self.decided_by,
            "outcome": self.outcome,
        }


def state_word(state: CallState) -> str:
    words = {
        "parked": say("parked"),
        "approved": say("approved"),
        "denied": say("denied"),
        "waived": say("waived"),
        "passed": say("passed"),
        "refused": say("refused"),
        "expired": say("expired"),
        "abandoned": say("abandoned"),
    }
    return words.get(state, state)


def outcome_word(record: Record) -> str:
    words = {"ok": say("ran and succeeded"), "failed": say("ran and failed"), "ran": say("ran")}
    words["interrupted"] = say("was interrupted")
    unknown = record.state in MAY_RUN and record.outcome is None
    return words.get(record.outcome or "") or (say("unknown") if unknown else say("did not run"))


def select(store: Store, where: str = "1", values: Sequence[object] = (), limit: int = -1) -> list[Record]:
    """The newest `limit` calls that match, oldest first. `where` is SQL of this package's own."""
    rows = store.rows(
        f"SELECT {_COLUMNS} FROM calls WHERE {where} ORDER BY seq DESC LIMIT ?", (*values, limit)
    )
    return [_record(row) for row in reversed(rows)]


def with_numbers(store: Store, numbers: list[int], most_bytes: int) -> list[tuple[Record, int]]:
    """These calls in this order, each with the size of its arguments, until those fill `most_bytes`."""
    sql = f"SELECT {_COLUMNS} FROM (SELECT value FROM json_each(?)) CROSS JOIN calls ON seq = value"
    found = []
    for row in store.each(sql, (json.dumps(numbers),)):
        found.append((_record(row), size := len(row["input"]) + len(row["edited"] or "")))
        if (most_bytes := most_bytes - size) <= 0:
            break
    return found


def find(store: Store, call_id: str) -> Record | None:
    return next(iter(select(store, "id = ?", (storable(call_id),))), None)


def get(store: Store, call_id: str) -> Record:
    if (record := find(store, call_id)) is None:
        raise UnknownId(say("there is no call with the id '{id}'", id=call_id))
    return record


def whole_id(store: Store, start: str) -> str:
    """The id of the one call that has this id, or whose id starts so. Otherwise `start` as it is."""
    if len(start) < _SHORTEST_ID:
        return start
    sql = "SELECT id FROM calls WHERE id >= ?1 AND id < ?1 || char(0x10ffff) ORDER BY id LIMIT 6"
    ids: list[str] = [row["id"] for row in store.rows(sql, (storable(start),))]
    if len(ids) > 1 and ids[0] != start:
        listed = ", ".join(ids[:5]) + ", …" * (len(ids) > 5)
        raise UserError(say("'{id}' fits more than one call: {ids}", id=start, ids=listed))
    return ids[0] if ids else start


def _record(row: sqlite3.Row) -> Record:
    flags = frozenset(row["flags"].split())
    call = Call(
        row["vendor"],
        row["tool"],
        json.loads(row["input"]),
        row["cwd"],
        row["session"],
        row["subagent"],
        row["vendor_id"],
        row["turn"],
        *(flag in flags for flag in CALL_FLAGS),
    )
    decoded = {
        "call": call,
        "flags": flags,
        "edited": json.loads(row["edited"] or "null"),
        "reason": unpack(row["reason"]),
        "note": row["note"] and unpack(row["note"]),
        "effects": None if row["effects"] is None else tuple(row["effects"].split()),
        "host": None,
        "reads": json.loads(row["reads"]),
        "writes": json.loads(row["writes"]),
    }
    return Record(*(decoded[name] if name in decoded else row[name] for name in Record._fields))
