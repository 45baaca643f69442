"""What the gate writes down as calls and events arrive."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from sofagent_tui.core.gate.agents import effects_of
from sofagent_tui.core.gate.call import Call, Effects, Event, Verdict, fingerprint
from sofagent_tui.core.gate.records import CALL_TRAITS, RECENT, Record, summary_of
from sofagent_tui.core.home import git_root
from sofagent_tui.core.i18n import pack
from sofagent_tui.core.secrets import mask, mask_json
from sofagent_tui.core.store import Store, storable

_HOUR, _DAY = 3600, 86400
_PRUNED_AT_ONCE = 2000


def new_id() -> str:
    return os.urandom(6).hex()


def workspace_of(cwd: str) -> str:
    try:
        return git_root(cwd) or os.path.realpath(cwd)
    except ValueError:
        return cwd


class Texts(NamedTuple):
    """What takes long for a large call, and so is worked out before the store is locked."""

    state: str
    input: str
    masked: bool
    summary: str
    fingerprint: str


def texts_of(call: Call, effects: Effects, state: str) -> Texts:
    """Only a parked call is stored whole."""
    kept = call.input
    if state == "passed":
        kept = {key: value for key, value in kept.items() if key not in effects.contents}
    if state != "parked":
        kept = mask_json(kept)
    summary = summary_of(call, effects, workspace_of(call.cwd))
    return Texts(state, json.dumps(kept), kept != call.input, summary, fingerprint(call, effects))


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
    traits: Iterable[str] = (),
    texts: Texts | None = None,
) -> None:
    if texts is None or texts.state != verdict.state:
        texts = texts_of(call, effects, verdict.state)
    marks = [*traits, *(trait for trait in CALL_TRAITS if getattr(call, trait))]
    marks += ["guard"] * verdict.guard + ["masked"] * texts.masked
    row = {
        "id": call_id,
        "state": verdict.state,
        **{name: getattr(call, name) for name in ("vendor", "session", "subagent", "vendor_id", "turn")},
        "tool": call.tool,
        "input": texts.input,
        "cwd": call.cwd,
        "workspace": workspace_of(call.cwd),
        "summary": texts.summary,
        "fingerprint": texts.fingerprint,
        "traits": " ".join(marks),
        "reason": pack(verdict.reason, mask),
        "note": note and pack(note),
        "reads": json.dumps(verdict.reads),
        "writes": json.dumps(verdict.writes),
        "asked_at": now,
        "deadline": deadline,
        "decided_at": None if verdict.state == "parked" else now,
        "decided_by": who,
    }
    with store.writing() as db:
        values = [storable(value) if isinstance(value, str) else value for value in row.values()]
        db.execute(f"INSERT INTO calls ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)


def reuse(store: Store, earlier: Record, trait: str) -> str:
    """Marks that a call's row has answered its second event, which it does only once."""
    with store.writing() as db:
        db.execute("UPDATE calls SET traits = traits || ' ' || ? WHERE id = ?", (trait, earlier.id))
    return earlier.id


def succeed(store: Store, earlier: Record | None, call: Call) -> Call:
    """Prepares a row of its own for a call's second event. A first one that only passed gives way."""
    if earlier is None:
        return call
    if earlier.state == "passed":
        with store.writing() as db:
            db.execute("DELETE FROM calls WHERE id = ?", (earlier.id,))
    else:
        reuse(store, earlier, "prompted" if call.prompt else "joined")
    return call._replace(vendor_id=call.vendor_id or earlier.call.vendor_id)


def see(
    store: Store, vendor: str, session: str | None, cwd: str, event: str, pid: int | None, now: float
) -> None:
    """Notes an agent's latest sign of life. Callers that name no session count as one for each workspace."""
    workspace = storable(workspace_of(cwd)) if cwd else ""
    with store.writing(durable=False) as db:
        db.execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (vendor, session) DO UPDATE SET"
            " workspace = CASE excluded.workspace WHEN '' THEN workspace ELSE excluded.workspace END,"
            " pid = excluded.pid, event = excluded.event, last_seen = excluded.last_seen",
            (vendor, storable(session or workspace), workspace, pid, event, now, now),
        )


def note_event(store: Store, event: Event, pid: int | None, now: float) -> None:
    """Records anything but a call: a start, a stop, or how a call ended."""
    with store.writing(durable=False) as db:
        see(store, event.vendor, event.session, event.cwd, event.kind, pid, now)
        if not (outcome := event.outcome):
            return
        call = outcome.call
        if call.vendor_id:
            same, value = "vendor_id = ?", storable(call.vendor_id)
        else:
            same, value = "fingerprint = ? AND state != 'parked'", fingerprint(call, effects_of(call))
        db.execute(
            "UPDATE calls SET outcome = ?, outcome_detail = ?, ended_at = ?"
            f" WHERE seq = (SELECT seq FROM calls WHERE {RECENT} AND {same} AND outcome IS NULL"
            " ORDER BY state IN ('approved', 'waived', 'passed') DESC, seq DESC LIMIT 1)",
            (
                {True: "ok", False: "failed", None: "ran"}[outcome.ok],
                storable(mask(outcome.detail[:4000])[:500]) or None,
                now,
                call.vendor,
                call.session and storable(call.session),
                value,
            ),
        )


def note_unsent(store: Store, call_id: str, why: str, now: float) -> None:
    """A call that was free to run never reached its tool."""
    with store.writing(durable=False) as db:
        db.execute(
            "UPDATE calls SET outcome = 'unsent', outcome_detail = ?, ended_at = ? WHERE id = ?",
            (storable(str(why)), now, call_id),
        )


def prune(store: Store, keep_days: float, now: float) -> None:
    """Forgets old calls that needed nobody: at most hourly, and in batches, as an agent waits."""
    if abs(now - float(store.value("SELECT value FROM facts WHERE name = 'pruned'") or 0)) < _HOUR:
        return
    before = now - keep_days * _DAY
    with store.writing(durable=False) as db:
        old = "SELECT seq FROM calls WHERE asked_at < ? AND state = 'passed' LIMIT ?"
        if (
            db.execute(f"DELETE FROM calls WHERE seq IN ({old})", (before, _PRUNED_AT_ONCE)).rowcount
            < _PRUNED_AT_ONCE
        ):
            db.execute("DELETE FROM sessions WHERE last_seen < ?", (before,))
            db.execute("INSERT OR REPLACE INTO facts VALUES ('pruned', ?)", (str(now),))
