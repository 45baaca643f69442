"""Finds the call that made a commit.

Git does not record who ran it, so the gate's record is asked what was running in the project at that second.
The link is sure if that call is a `git commit` that gives the commit's title, and else a guess by time.
"""

from __future__ import annotations

import functools
import os
import re
from typing import NamedTuple

from sofagent_tui.core.audit.reports.commits import Commit
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.calls.periods import running_in_second
from sofagent_tui.core.calls.records import Record
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.sessions.names import id_of, name_of
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.table import effects_of

_COMMIT = re.compile(r"\bgit\b[^\n;|&]{0,300}?[\s_]commit\b|\bgit_commit\b")
_MAKING = re.compile("commit|merge|rebase|cherry-pick|revert|am|pull")
"""The first word of a reflog's entry for a commit that was made in that checkout."""


class Maker(NamedTuple):
    record: Record
    guess: bool

    @property
    def session_id(self) -> str:
        call = self.record.call
        return id_of(call.vendor, call.session or self.record.workspace)

    @property
    def session_name(self) -> str:
        return name_of(self.record.call.vendor, self.record.call.session)

    def as_json(self) -> dict[str, object]:
        call = self.record.call
        return {
            "session": self.session_id,
            "vendor": call.vendor,
            "call": self.record.id,
            "guess": self.guess,
        }


class Makers:
    """Answers for the commits of one project. It reads each checkout's reflog once."""

    def __init__(self, store: Store, project: str) -> None:
        self._store, self._project = store, project
        self._made_in = functools.cache(_made_in)
        self._project_of = functools.cache(project_of)

    def of_commit(self, commit: Commit) -> Maker | None:
        # A rebase keeps the author's time and the title, so the link outlasts it.
        running = {at: self._running(at) for at in (commit.authored, commit.time)}
        for records in running.values():
            if named := _giving_title(records, commit.title):
                here = [record for record in named if commit.sha in self._made_in(record.workspace)]
                return _one_of(here or named)
        # What was fetched, or typed in another checkout, is no call's work.
        possible = [
            record
            for record in running[commit.time]
            if _commits(record) or (record.ended_at and effects_of(record.call).command)
            if commit.sha in self._made_in(record.workspace)
            or (_commits(record) and not os.path.isdir(record.workspace))
        ]
        return Maker(max(reversed(possible), key=_commits), guess=True) if possible else None

    def of_attempt(self, report: Report) -> Maker | None:
        """The call whose `git commit` a hook audited, where no commit came of it."""
        if report.trigger != "hook" or report.time is None:
            return None
        running = [
            record
            for record in self._running(int(report.time))
            if _commits(record) and report.repository in (None, record.workspace)
        ]
        if named := _giving_title(running, (report.message or report.title).strip().partition("\n")[0]):
            return _one_of(named)
        return Maker(running[-1], guess=True) if running else None

    def _running(self, second: float) -> list[Record]:
        records = running_in_second(self._store, second)
        return [r for r in records if self._project_of(r.project or r.workspace) == self._project]


def _one_of(named: list[Record]) -> Maker:
    """Where two sessions gave the same title at once, it is a guess after all."""
    return Maker(named[-1], guess=len({(each.call.vendor, each.call.session) for each in named}) > 1)


def _command(record: Record) -> str:
    """A call's shell line as it ran. For another tool, such as an MCP server's, its name and texts."""
    call = record.call._replace(input=record.edited or record.call.input)
    effects = effects_of(call)
    if effects.command or effects.kind in ("files", "inert"):
        return effects.command or ""
    return " ".join((call.tool.replace("__", " "), *(v for v in call.input.values() if isinstance(v, str))))


def _commits(record: Record) -> bool:
    return bool(_COMMIT.search(_command(record)))


def _giving_title(records: list[Record], title: str) -> list[Record]:
    """The calls that run `git commit` with this title. Only words are compared, as quoting varies."""
    wanted = _words(mask(title)) if records else ""
    return [
        record
        for record in records
        if wanted.strip() and (found := _COMMIT.search(line := _command(record)))
        if wanted in _words(line[: found.start()] + " " + line[found.end() :])
    ]


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.replace("\\n", " "))) + " "


def _made_in(checkout: str) -> set[str]:
    """The commits that were made in a checkout, by its reflog."""
    if not os.path.isdir(checkout):
        return set()
    listing = run_git(
        checkout, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"
    )
    entries = (line.partition(" ") for line in listing.stdout.decode(errors="replace").split("\n"))
    return {sha for sha, _gap, what in entries if _MAKING.match(what) and not what.endswith("Fast-forward")}
