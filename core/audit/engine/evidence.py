"""What agents read, wrote and ran before a change: the gate's record of it, and their own task logs."""

from __future__ import annotations

import os
from functools import cached_property
from typing import NamedTuple

from sofagent_tui.core.audit.engine.change import Change
from sofagent_tui.core.audit.engine.task_logs import read_claims
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import DAY, MINUTE
from sofagent_tui.core.calls import queries, records
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.table import effects_of


class Step(NamedTuple):
    """One thing that an agent did. Paths are from the repository's root where they lie inside it."""

    at: float
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    command: str = ""
    failed: bool = False
    session: tuple[str, str | None] | None = None
    """Vendor and session, for a step that the gate saw."""
    subagent: str | None = None
    note: str = ""
    """For a clause of a task log, all its words."""
    names: tuple[str, ...] = ()
    """The paths that a line of a Markdown log mentions."""


class Records:
    """The steps in one worktree between two times. They are read once for all the changes in that span."""

    def __init__(self, services: Services, root: str, since: float, until: float) -> None:
        self.services, self.root = services, os.path.realpath(root)
        self.since, self.until = since, until
        self.problems: list[Problem] = []

    @cached_property
    def seen(self) -> list[Step]:
        found = queries.let_run_in(self.services.store, self.root, self.since, self.until)
        return [self._step(record) for record in found]

    @cached_property
    def claimed(self) -> list[tuple[float, Step]]:
        """Each step of the task logs, after the earliest time that it can have."""
        steps = []
        for claim in read_claims(self.services.places, self.since, self.problems):
            reads, writes, names = (
                tuple(map(self.relative, paths)) for paths in (claim.reads, claim.writes, claim.names)
            )
            steps.append((claim.earliest, Step(claim.latest, reads, writes, note=claim.note, names=names)))
        return steps

    def relative(self, path: str) -> str:
        return os.path.normpath(path.replace("\\", "/")).removeprefix(self.root + "/")

    def _step(self, record: records.Record) -> Step:
        call = record.call if record.edited is None else record.call._replace(input=record.edited)
        failed, command = record.outcome == "failed", effects_of(call).command
        # A tool that failed did nothing. A command that failed may have got some way.
        paths = ([], []) if failed and not command else (record.reads, record.writes)
        reads, writes = (tuple(map(self.relative, some)) for some in paths)
        return Step(
            record.asked_at, reads, writes, command, failed, (call.vendor, call.session), call.subagent
        )


def span_of_work(base_time: float, time: float) -> tuple[float, float]:
    """Between which times a step can bear on a change.

    An agent need not read a file again after every commit, so reads count for a day at least.
    """
    return min(base_time, time - DAY), time


class Evidence:
    """The steps that bear on one change. `shared` is used if it spans them."""

    def __init__(self, services: Services, root: str, change: Change, shared: Records | None = None) -> None:
        self.began = change.base.time if change.base else 0
        """When the work on this change can have begun."""
        self._since, self._until = span_of_work(self.began, change.time)
        if not (shared and shared.since <= self._since and self._until <= shared.until):
            shared = Records(services, root, self._since, self._until)
        self._records, self.services = shared, services
        self.problems, self.relative = shared.problems, shared.relative

    @cached_property
    def seen(self) -> list[Step]:
        """The calls in this worktree that the gate let run, oldest first."""
        return [step for step in self._records.seen if self._since <= step.at <= self._until]

    @cached_property
    def claimed(self) -> list[Step]:
        """What the task logs say."""
        # An agent often writes its log just after it commits.
        until = self._until + 5 * MINUTE
        return [
            step for earliest, step in self._records.claimed if self._since <= step.at and earliest <= until
        ]
