"""What the gate writes down as calls and events arrive."""

import json
import os
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import pack
from sofagent_tui.core.base.masked_json import Masked, mask_json, masked_json
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.calls import index
from sofagent_tui.core.calls.records import CALL_FLAGS, RECENT, CallOutcome, Record
from sofagent_tui.core.calls.summaries import summary_of, without_contents
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.vendors.call import Call, CallState, Effects, Outcome, Verdict, checksum, fingerprint
from sofagent_tui.core.vendors.table import effects_of


def new_id() -> str:
    return os.urandom(6).hex()


def workspace_of(cwd: str) -> str:
    try:
        return git_root(cwd) or os.path.realpath(cwd)
    except ValueError:
        return cwd


def _project_of(cwd: str) -> str:
    try:
        return project_of(cwd)
    except ValueError:
        return cwd


class Texts(NamedTuple):
    """A call's stored texts. They take long for a large call, so they are made before the store is locked."""

    state: CallState
    input: str
    masked: bool
    summary: str
    fingerprint: str
    checksum: int
    shown: Masked


def texts_of(call: Call, effects: Effects, state: CallState) -> Texts:
    """The texts to store for a call in this state. Only a parked call is stored whole."""
    shown = without_contents(call, effects)
    if state == "parked":
        kept = call.input
    else:
        kept = shown.value if state in ("passed", "waived") or not effects.contents else mask_json(call.input)
    summary = summary_of(call, effects, workspace_of(call.cwd), shown)
    digest = "" if state == "passed" else fingerprint(call, effects)
    return Texts(state, json.dumps(kept), kept != call.input, summary, digest, checksum(call, effects), shown)


def _paths(paths: tuple[str, ...], arguments: Masked) -> str:
    """Paths to store. A word of a command that was taken for a path may be a secret."""
    return json.dumps([arguments.mask_repeats(path) for path in paths])


def add(
    store: Store,
    call_id: str,
    call: Call,
    effects: Effects,
    verdict: Verdict,
    now: float,
    *,
    deadline: float | None = None,
    who: str | None = None,
    note: str | None = None,
    flags: Iterable[str] = (),
    texts: Texts | None = None,
) -> None:
    if texts is None or texts.state != verdict.state:
        texts = texts_of(call, effects, verdict.state)
    marks = [*flags, *(flag for flag in CALL_FLAGS if getattr(call, flag))]
    if verdict.guard:
        marks.append("guard")
    if verdict.grants:
        marks.append("granted")
    if texts.masked:
        marks.append("masked")
    row = {
        "id": call_id,
        "state": verdict.state,
        **{name: getattr(call, name) for name in ("vendor", "session", "subagent", "vendor_id", "turn")},
        "tool": call.tool,
        "input": texts.input,
        "cwd": call.cwd,
        "workspace": workspace_of(call.cwd),
        "project": _project_of(call.cwd),
        "effects": " ".join(verdict.effects) or None,
        "summary": texts.summary,
        "fingerprint": texts.fingerprint,
        "checksum": texts.checksum,
        "traits": " ".join(marks),
        "reason": pack(verdict.reason, mask),
        "note": note and pack(note),
        "reads": _paths(verdict.reads, texts.shown),
        "writes": _paths(verdict.writes, texts.shown),
        "asked_at": now,
        "deadline": deadline,
        "decided_at": None if verdict.state == "parked" else now,
        "decided_by": who,
    }
    with store.writing() as db:
        values = [storable(value) if isinstance(value, str) else value for value in row.values()]
        sql = f"INSERT INTO calls ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        index.keep_up(store, db.execute(sql, values).lastrowid or 0)


def reuse(store: Store, earlier: Record, flag: Literal["prompted", "joined"]) -> str:
    """Marks that a call's row has answered its second event, which it does only once."""
    with store.writing() as db:
        db.execute("UPDATE calls SET traits = traits || ' ' || ? WHERE id = ?", (flag, earlier.id))
    return earlier.id


def note_covered(store: Store, call_id: str, verdict: Verdict) -> None:
    """Marks that a parked call is let go by a new waiver or rule, and not by an answer of its own."""
    marks = " covered granted" if verdict.grants else " covered"
    with store.writing() as db:
        db.execute("UPDATE calls SET traits = traits || ? WHERE id = ?", (marks, call_id))


def succeed(store: Store, earlier: Record | None, call: Call) -> Call:
    """Prepares a row of its own for a call's second event. A first one that only passed gives way."""
    if earlier is None:
        return call
    if earlier.state == "passed":
        with store.writing() as db:
            db.execute("DELETE FROM calls WHERE id = ?", (earlier.id,))
    else:
        reuse(store, earlier, "prompted" if call.prompt else "joined")
    # A vendor that asks although its routine prompt was answered has one of its limits in mind.
    restricted = call.restricted or call.prompt and "granted" in earlier.flags
    return call._replace(vendor_id=call.vendor_id or earlier.call.vendor_id, restricted=restricted)


def note_unsent(store: Store, call_id: str, why: str, now: float) -> None:
    """Records that a call which was free to run never reached its tool."""
    note_ending(store, call_id, "unsent", str(why), now)


def note_ending(store: Store, call_id: str, outcome: CallOutcome, detail: str, now: float) -> None:
    """Records how one call ended."""
    with store.writing(durable=False) as db:
        db.execute(
            "UPDATE calls SET outcome = ?, outcome_detail = ?, ended_at = ? WHERE id = ?",
            (outcome, storable(mask(detail)) or None, now, call_id),
        )


def note_outcome(store: Store, outcome: Outcome, now: float) -> str | None:
    """Records how a call ended, on the session's latest row for that call that has no outcome yet.

    Returns the row's id if the call had been parked, and ran although nobody answered it here.
    """
    call = outcome.call
    value: str | int
    if call.vendor_id:
        same, value = "vendor_id = ?", storable(call.vendor_id)
    else:
        same, value = "checksum = ? AND state != 'parked'", checksum(call, effects_of(call))
    ending: CallOutcome = "ran" if outcome.ok is None else "ok" if outcome.ok else "failed"
    # An error often repeats the command, or a word of it.
    detail = outcome.detail and without_contents(call, effects_of(call)).mask_start(outcome.detail, 500)
    with store.writing(durable=False) as db:
        row = db.execute(
            "SELECT id, deadline IS NOT NULL AND state IN ('parked', 'expired', 'abandoned', 'passed')"
            f" AS unanswered FROM calls WHERE {RECENT} AND {same} AND outcome IS NULL"
            " ORDER BY state IN ('approved', 'waived', 'passed') DESC, seq DESC LIMIT 1",
            (call.vendor, call.session and storable(call.session), value),
        ).fetchone()
        if row is None:
            return None
        note_ending(store, row["id"], ending, detail, now)
    return row["id"] if row["unanswered"] else None


def note_edit(store: Store, record: Record, edited: Call, effects: Effects, verdict: Verdict) -> None:
    """Records the arguments that the operator put in place of a parked call's own."""
    masked = masked_json(edited.input)
    with store.writing() as db:
        db.execute(
            "UPDATE calls SET edited = ?, fingerprint = ?, checksum = ?, summary = ?, reads = ?, writes = ?"
            ", effects = ? WHERE id = ?",
            (
                json.dumps(masked.value),
                fingerprint(edited, effects),
                checksum(edited, effects),
                storable(summary_of(edited, effects, record.workspace)),
                _paths(verdict.reads, masked),
                _paths(verdict.writes, masked),
                " ".join(verdict.effects),
                record.id,
            ),
        )


def close(
    store: Store,
    record: Record,
    masked: Masked,
    state: CallState,
    who: str | None,
    now: float,
    note: str | None,
) -> None:
    """Takes a call out of the queue. `masked` replaces its arguments, which were stored whole."""
    flags = record.flags
    with store.writing() as db:
        if masked.value != record.call.input:
            flags |= {"masked"}
            store.erase_old_versions()
        db.execute(
            "UPDATE calls SET state = ?, decided_at = ?, decided_by = ?, note = ?, input = ?, traits = ?"
            " WHERE id = ?",
            (
                state,
                now,
                who,
                pack(note, masked.mask) if note else None,
                json.dumps(masked.value),
                " ".join(flags),
                record.id,
            ),
        )


def signed_columns(store: Store, call_id: str) -> tuple[object, ...]:
    """The stored values for which a decision's ledger entry holds a digest."""
    return tuple(store.rows("SELECT input, edited, cwd, session FROM calls WHERE id = ?", (call_id,))[0])


def forget_passed(store: Store, before: float, most: int) -> int:
    """Deletes up to `most` old calls that needed nobody, and returns how many."""
    with store.writing(durable=False) as db:
        # A call that was waived while it was parked is in the ledger, and stays.
        unasked = "state = 'passed' OR state = 'waived' AND deadline IS NULL"
        sql = f"SELECT seq FROM calls WHERE asked_at < ? AND ({unasked}) LIMIT ?"
        old = [seq for (seq,) in db.execute(sql, (before, most))]
        db.execute("DELETE FROM calls WHERE seq IN (SELECT value FROM json_each(?))", (json.dumps(old),))
        index.drop_parts_with(store, old)
        return len(old)
