"""All that waits for the operator, in one list: the gate's calls, and sofagent's two queues."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sofagent_tui.core.base.fields import text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.problems import EXPECTED, Problem, UserError, problem_of
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import time_of
from sofagent_tui.core.calls import queries, records
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll
from sofagent_tui.core.gate import queue
from sofagent_tui.core.gate.halt import halted_by
from sofagent_tui.core.node.values import ELSEWHERE, SOFAGENT, Decision
from sofagent_tui.core.sofagent import loops
from sofagent_tui.core.sofagent.loops import Run
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.call import Call, CallState


@dataclass
class SofagentQueues:
    """What is in sofagent's queues."""

    records: list[Record] = field(default_factory=list)
    runs: dict[str, Run] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


@dataclass(frozen=True)
class Waiting:
    parked: list[Record]
    """Oldest first."""
    sofagent: SofagentQueues
    halted_by: str | None

    @property
    def to_resume(self) -> list[Record]:
        """Loop runs whose answer takes effect only when they are resumed."""
        runs = self.sofagent.runs
        return [
            r for r in self.sofagent.records if r.id in runs and runs[r.id].to_resume and runs[r.id].latest
        ]


def read_sofagent(services: Services) -> SofagentQueues:
    sofagent = SofagentQueues()
    for folder in services.places.data():
        for run in loops.read_runs(folder.path, sofagent.problems):
            sofagent.runs[run.id] = run
            sofagent.records.append(_run_record(run))
        for path in loops.json_files(folder.path / "gateway" / "pending", sofagent.problems):
            try:
                sofagent.records.append(_gateway_record(path, folder.path, sofagent.problems))
            except EXPECTED as error:
                sofagent.problems.append(problem_of(path, error))
    return sofagent


def read_inbox(
    services: Services, sofagent: SofagentQueues | None = None, stored: list[Record] | None = None
) -> Waiting:
    """`stored` are the calls that the store has as parked, if they have just been read."""
    sofagent, now = sofagent or read_sofagent(services), services.clock()
    if stored is None or any(queue.ending(services.store, record, now) for record in stored):
        stored = queue.parked(services.store, now)
    parked = [*stored, *(r for r in sofagent.records if r.state == "parked")]
    return Waiting(
        sorted(parked, key=lambda r: (r.asked_at, r.seq, r.id)), sofagent, halted_by(services.store)
    )


def follow_inbox(services: Services) -> Poll[Waiting]:
    """Follows all that waits. The gate's queue is read on every poll, as a waiter's death changes no file."""
    seen: object = None
    sofagent, last, stored = SofagentQueues(), None, queries.follow_parked(services.store)

    def poll() -> Waiting | None:
        nonlocal seen, sofagent, last
        if seen != (now := sofagent_stamp(services)):
            sofagent, seen = read_sofagent(services), now
            for run in () if services.read_only else sofagent.runs.values():
                try:
                    loops.set_aside_stale_answer(services, run)
                except FileNotFoundError:
                    pass  # Another panel was quicker.
                except EXPECTED as error:
                    if (problem := problem_of(run.answer_file, error)) not in sofagent.problems:
                        sofagent.problems.append(problem)
        before, last = last, read_inbox(services, sofagent, stored())
        return None if last == before else last

    return poll


def sofagent_stamp(services: Services) -> object:
    folders = [folder.path for folder in services.places.data()]
    queues = [
        data / name for data in folders for name in ("hitl/pending", "hitl/resolved", "gateway/pending")
    ]
    files = [path for folder in queues for path in loops.json_files(folder, [])]
    checkpoints = [data / name for data in folders for name in ("checkpoint", "checkpoint/latest")]
    return [(path, stamp(path)) for path in (*files, *checkpoints)]


def as_it_stands(services: Services, call_id: str) -> Record | None:
    """Returns a call as it is now, or None if it is gone."""
    try:
        record = find(services, read_sofagent(services), call_id)
    except UserError:
        return None
    return swept(services, record) if record.seq else record


def swept(services: Services, record: Record) -> Record:
    """Gives a dead call its true state, as a read-only reader cannot take it out of the queue."""
    over = record.state == "parked" and queue.ending(services.store, record, services.clock())
    return record._replace(state=over) if over else record


def find(services: Services, sofagent: SofagentQueues, call_id: str) -> Record:
    """The call with this id. For one of the gate's, the start of its id will do."""
    foreign = next((record for record in sofagent.records if record.id == call_id), None)
    return foreign or records.get(services.store, records.whole_id(services.store, call_id))


def answer(
    services: Services,
    sofagent: SofagentQueues,
    record: Record,
    decision: Decision,
    note: str | None = None,
    edited: dict[str, Any] | None = None,
) -> Record:
    """Gives the operator's decision on `record`, in the queue that holds it."""
    if ELSEWHERE in record.flags:
        raise UserError(record.reason)
    if run := sofagent.runs.get(record.id):
        if edited is not None:
            raise UserError(say("This caller cannot take edited arguments."))
        return _run_record(loops.answer(services, run, decision, operator(), note))
    if decision == "aborted":
        raise UserError(say("Only a loop run of sofagent's can be aborted."))
    state: queue.Settlement = "approved" if decision == "approve" else "denied"
    return queue.settle(services.store, record.id, state, operator(), services.clock(), note, edited)


def _run_record(run: Run) -> Record:
    task = text(run.question, "task") or run.id
    reason = say("A round of sofagent's loop is finished, and waits for a person.")
    if anomaly := run.id.startswith("anomaly-"):
        reason = say("sofagent reports that a step stopped. Nothing in sofagent reads an answer to this.")
    record = _foreign(run.id, Call(SOFAGENT, "loop", run.question, str(run.data)), task, reason, run.asked_at)
    record = record._replace(flags=frozenset([ELSEWHERE] if anomaly else []))
    if given := run.answer:
        state: CallState = "approved" if given.decision == "approve" else "denied"
        note = given.comment and mask(given.comment)
        return record._replace(state=state, decided_at=given.at, decided_by=given.who, note=note)
    if run.waiting:
        return record
    ends: dict[str | None, CallState] = {"completed": "approved", "aborted": "denied", "blocked": "denied"}
    state = ends.get(run.status, "abandoned")
    return record._replace(state=state, note=say("The run is {status} in sofagent.", status=run.status))


def _gateway_record(path: Path, data: Path, problems: list[Problem]) -> Record:
    pending = read_object(path)
    request = pending["request"] if isinstance(pending.get("request"), dict) else {}
    call = Call(SOFAGENT, text(request, "tool") or "?", request, str(data), text(pending, "agentId"))
    reason = say(
        "Only the program that hosts sofagent's gateway can answer this. It says: {reason}",
        reason=mask(text(pending, "reason") or "-"),
    )
    asked_at = time_of(pending, "createdAt", path, problems) or path.stat().st_mtime
    target = request["target"] if isinstance(request.get("target"), dict) else {}
    summary = " ".join(filter(None, (text(request, "action"), text(target, "host"))))
    return _foreign(path.stem, call, summary, reason, asked_at)._replace(flags=frozenset([ELSEWHERE]))


def _foreign(call_id: str, call: Call, summary: str, reason: str, asked_at: float) -> Record:
    masked = call._replace(input=mask_json(call.input))
    known = {
        "seq": 0,
        "id": call_id,
        "state": "parked",
        "call": masked,
        "workspace": call.cwd,
        "reason": reason,
    }
    known |= {"summary": mask(summary)[:300], "fingerprint": f"{call_id} {asked_at}", "asked_at": asked_at}
    known |= {"flags": frozenset(), "reads": [], "writes": []}
    return Record._make(known.get(name) for name in Record._fields)
