"""sofagent's loop runs, which park in `hitl/` after a round of engineer, audit and review.

sofagent deletes neither its question nor our answer, so only a run's newest checkpoint says whether it waits.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.fields import text
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, UserError, problem_of
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import HOUR, parse_time, time_of
from sofagent_tui.core.env import programs
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.reading import read_text, stamp
from sofagent_tui.core.files.unreachable import blocked
from sofagent_tui.core.store import ledger
from sofagent_tui.core.store.file_commit import write_with
from sofagent_tui.core.store.services import Services

DECISIONS = ("approve", "reject", "aborted")


class Resolution(NamedTuple):
    decision: str
    at: float
    who: str | None
    comment: str | None


class _Checkpoint(NamedTuple):
    order: tuple[float, bool]
    run: str | None
    status: str | None
    path: Path
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Run:
    id: str
    data: Path
    asked_at: float
    question: dict[str, Any]
    """The pending file, with the audit's and the engineer's texts from the checkpoint."""
    status: str | None
    """`running`, `awaiting_human`, `completed`, `aborted` or `blocked`. None without a checkpoint."""
    answer: Resolution | None
    """Only one that sofagent would accept, and that was given to this round."""
    latest: bool
    """sofagent can resume only the run that `checkpoint/latest` names."""

    @property
    def answer_file(self) -> Path:
        return self.data / "hitl" / "resolved" / f"{self.id}.json"

    @property
    def waiting(self) -> bool:
        return self.status in (None, "awaiting_human") and self.answer is None

    @property
    def to_resume(self) -> bool:
        return self.status == "awaiting_human" and self.answer is not None


def json_files(folder: Path, problems: list[Problem]) -> list[Path]:
    try:
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(".json")]
    except FileNotFoundError:
        problems += (problem for problem in blocked(folder) if problem not in problems)
        return []
    except OSError as error:
        problems.append(problem_of(folder, error))
        return []


def read_runs(data: Path, problems: list[Problem]) -> list[Run]:
    """Every run that has ever parked in this data folder."""
    if not (pending := json_files(data / "hitl" / "pending", problems)):
        return []
    newest: dict[str | None, _Checkpoint] = {}
    checkpoints = json_files(data / "checkpoint", problems)
    for path in checkpoints:
        try:
            found = _checkpoint(path, stamp(path))
            problems += found.problems
            newest[found.run] = max(found, newest.get(found.run, found), key=lambda each: each.order)
        except EXPECTED as error:
            problems.append(problem_of(path, error))
    latest, runs = _latest_run(data, problems), []
    for path in pending:
        try:
            runs.append(_run(data, path, newest.get(path.stem), path.stem == latest, problems))
        except EXPECTED as error:
            problems.append(problem_of(path, error))
    return runs


@lru_cache(8192)
def _checkpoint(path: Path, _stamp: object) -> _Checkpoint:
    saved = read_object(path)
    problems: list[Problem] = []
    order = time_of(saved, "savedAt", path, problems) or path.stat().st_mtime, saved.get("phase") == "after"
    run, status = text(saved, "checkpointId"), text(_part(saved, "state"), "finalStatus")
    if not (run and status):
        raise FileError(path, say("a checkpoint needs 'checkpointId' and 'state.finalStatus', as texts"))
    return _Checkpoint(order, run, status, path, tuple(problems))


def _part(values: dict[str, Any], key: str) -> dict[str, Any]:
    return part if isinstance(part := values.get(key), dict) else {}


def _latest_run(data: Path, problems: list[Problem]) -> str | None:
    pointer = data / "checkpoint" / "latest"
    try:
        name = os.readlink(pointer) if pointer.is_symlink() else read_text(pointer).strip()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except EXPECTED as error:
        problems.append(problem_of(pointer, error))
        return None
    path = pointer.parent / os.path.basename(name)
    if not os.path.isfile(path):
        problems.append(Problem(str(pointer), say("it names no checkpoint, so no run can be resumed")))
        return None
    try:
        return _checkpoint(path, stamp(path)).run
    except EXPECTED:
        # It is among the problems, with the other checkpoints.
        return None


def _run(
    data: Path, path: Path, checkpoint: _Checkpoint | None, latest: bool, problems: list[Problem]
) -> Run:
    question = read_object(path)
    asked_at = time_of(question, "createdAt", path, problems) or path.stat().st_mtime
    if checkpoint and checkpoint.status == "awaiting_human":
        artifacts = _part(_part(read_object(checkpoint.path), "state"), "artifacts")
        question |= {key: artifacts[key] for key in ("auditReport", "engineerOutput") if key in artifacts}
    answer_file, answer = data / "hitl" / "resolved" / path.name, None
    try:
        answer = _resolution(answer_file, asked_at)
    except FileNotFoundError:
        problems += (problem for problem in blocked(answer_file) if problem not in problems)
    except EXPECTED as error:
        problems.append(problem_of(answer_file, error))
    return Run(path.stem, data, asked_at, question, checkpoint and checkpoint.status, answer, latest)


def _resolution(file: Path, asked_at: float) -> Resolution | None:
    answer = read_object(file)
    at = parse_time(answer.get("resolvedAt"))
    if at is None or answer.get("decision") not in DECISIONS or not text(answer, "checkpointId"):
        message = say(
            "an answer needs 'checkpointId', a time in 'resolvedAt', and a 'decision' of {choices}",
            choices=", ".join(DECISIONS),
        )
        raise FileError(file, message)
    if at < asked_at:
        return None
    return Resolution(answer["decision"], at, text(answer, "resolvedBy"), text(answer, "comment"))


def _now_on_disk(run: Run) -> Run:
    current = next((other for other in read_runs(run.data, []) if other.id == run.id), None)
    if current is None or current.asked_at != run.asked_at:
        raise UserError(say("Run {id} has moved on since it was shown. Look at it again.", id=run.id))
    return current


def answer(services: Services, run: Run, decision: str, who: str, comment: str | None) -> Run:
    """Writes the answer in sofagent's form. It takes effect when the run is resumed."""
    now = services.clock()
    # The store's lock settles a race between two of us. sofagent itself has none for this.
    with services.store.writing():
        if not _now_on_disk(run).waiting:
            raise UserError(say("Run {id} no longer waits for an answer.", id=run.id))
        # By a clock that is behind the asker's, the answer would be stale at birth.
        moment = datetime.fromtimestamp(max(now, run.asked_at + 0.002), UTC).isoformat(
            timespec="milliseconds"
        )
        written = {"checkpointId": run.id, "decision": decision, "resolvedAt": moment.replace("+00:00", "Z")}
        written |= {"resolvedBy": who, **({"comment": comment} if comment else {})}
        body = {"decision": decision, "round": run.asked_at, "note": comment and mask(comment)}
        ledger.append(services.store, now, "loop.answered", run.id, who, body)
        run.answer_file.parent.mkdir(exist_ok=True)
        write_with(services.store, run.answer_file, json.dumps(written, indent=2).encode())
    return _now_on_disk(run)


def resume_command(services: Services) -> list[str]:
    section = services.settings().section("sofagent")
    return section.command("resume_command", "sofagent-orchestrator loop --resume")


def why_not_resume(run: Run) -> str | None:
    if run.status is None:
        return say("This run has no checkpoint, so sofagent cannot resume it.")
    if not run.latest:
        return say("sofagent can resume only its latest run, and this is an older one.")
    return None if run.to_resume else say("Only a run that has been answered can be resumed.")


def resume(services: Services, run: Run) -> Run:
    """Runs sofagent's resume command, and returns the run as that left it."""
    services.require_writable()
    if reason := why_not_resume(_now_on_disk(run)):
        raise UserError(reason)
    argv, env = resume_command(services), {"SOFAGENT_DATA": str(run.data)}
    finished = programs.run(argv, timeout=2 * HOUR, cwd=services.places.repo, env=env)
    # The exit code describes sofagent's latest run, whichever that is by now. The checkpoint is the truth.
    after = next((other for other in read_runs(run.data, []) if other.id == run.id), run)
    set_aside_stale_answer(services, after)
    if after.to_resume:
        complaint = finished.complaint or finished.text.strip().rpartition("\n")[2]
        raise UserError(
            say("The run was not resumed (exit {n}): {cause}", n=finished.code, cause=mask(complaint))
        )
    return after


def set_aside_stale_answer(services: Services, run: Run) -> None:
    """Renames an answer that was given to an earlier round.

    sofagent would apply an answer to an earlier round again on every resume, until the run is blocked.
    """
    if run.status != "awaiting_human" or run.answer is not None or not run.answer_file.exists():
        return
    with services.store.writing():
        at = parse_time(read_object(run.answer_file).get("resolvedAt"))
        if at is not None and at < run.asked_at:
            run.answer_file.replace(run.answer_file.with_suffix(f".{int(at)}.stale"))
