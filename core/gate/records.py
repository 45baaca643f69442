"""The gate's record of calls, as the panel and the commands read it."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from typing import Any, NamedTuple

from sofagent_tui.core.gate.call import Call
from sofagent_tui.core.i18n import say, unpack
from sofagent_tui.core.problems import UserError
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.times import iso

MAY_RUN = ("approved", "waived", "passed")
CALL_TRAITS = ("prompt", "escalation", "vendor_asks", "editable")


class Record(NamedTuple):
    seq: int
    id: str
    state: str
    call: Call
    """Whole while it is parked. Afterwards its secrets are masked."""
    edited: dict[str, Any] | None
    workspace: str
    """The git root of the call's folder, or else that folder."""
    summary: str
    """One short line with secrets masked: the command, or the path."""
    fingerprint: str
    """Equal for calls that are the same, whatever their ids and descriptions."""
    traits: frozenset[str]
    """Those of `CALL_TRAITS` that hold; `guard` if a guard parked it; `masked` if its input is not whole."""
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
    outcome: str | None
    """`ok`, `failed`, or `ran` with no word on how it went. None is unknown."""
    outcome_detail: str | None
    ended_at: float | None

    def as_json(self) -> dict[str, object]:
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
            "reason": self.reason,
            "note": self.note,
            "asked_at": iso(self.asked_at),
            "expires_at": iso(self.deadline),
            "decided_at": iso(self.decided_at),
            "decided_by": self.decided_by,
            "outcome": self.outcome,
        }


def state_word(state: str) -> str:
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
    if record.outcome:
        return words[record.outcome]
    return say("unknown") if record.state in MAY_RUN else say("did not run")


def select(store: Store, where: str = "1", values: Sequence[object] = (), limit: int = -1) -> list[Record]:
    """The newest `limit` calls that match, oldest first. `where` is our own SQL, never outside text."""
    rows = store.rows(f"SELECT * FROM calls WHERE {where} ORDER BY seq DESC LIMIT ?", (*values, limit))
    return [_record(row) for row in reversed(rows)]


def get(store: Store, call_id: str) -> Record:
    if not (found := select(store, "id = ?", (storable(call_id),))):
        raise UserError(say("there is no call with the id '{id}'", id=call_id))
    return found[0]


def _record(row: sqlite3.Row) -> Record:
    traits = frozenset(row["traits"].split())
    call = Call(
        row["vendor"],
        row["tool"],
        json.loads(row["input"]),
        row["cwd"],
        row["session"],
        row["subagent"],
        row["vendor_id"],
        row["turn"],
        *(trait in traits for trait in CALL_TRAITS),
    )
    decoded = {
        "call": call,
        "traits": traits,
        "edited": json.loads(row["edited"] or "null"),
        "reason": unpack(row["reason"]),
        "note": row["note"] and unpack(row["note"]),
        "reads": json.loads(row["reads"]),
        "writes": json.loads(row["writes"]),
    }
    return Record(*(decoded[name] if name in decoded else row[name] for name in Record._fields))
