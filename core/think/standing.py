"""What agents are told before any task: each instruction file, its cost, last change and secrets."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.personal import find_private
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.base.secrets import blank_out
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.notify.instruction_files import SOFAGENT, last_writer, sofagent_files, vendor_files
from sofagent_tui.core.sessions.names import name_of
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think.lessons import NAME, think_folders
from sofagent_tui.core.think.wording import estimate_tokens
from sofagent_tui.core.vendors.instructions import Load, existing

_PREVIEW = 20_000


class Use(NamedTuple):
    """How one vendor loads a file."""

    vendor: str
    tokens: int
    at_start: bool
    cut: bool
    imported_by: Path | None


class InstructionFile(NamedTuple):
    path: Path
    uses: Sequence[Use]
    tokens: int
    """Of the whole file."""
    changed_at: float
    writer: tuple[str, str | None] | None
    """The vendor and its id for the session that last changed it. None if no call through the gate did."""
    secrets: Sequence[tuple[int, str]]
    """The line and the kind of each."""
    preview: str
    """Its start, masked."""

    @property
    def writer_name(self) -> str | None:
        return self.writer and name_of(*self.writer)

    @property
    def secret_problems(self) -> list[Problem]:
        message = say("text that looks like a secret is masked here, but agents read it")
        return [Problem(str(self.path), message, line) for line, _kind in self.secrets]


class Standing(NamedTuple):
    files: Sequence[InstructionFile] = ()
    problems: Sequence[Problem] = ()

    @property
    def totals(self) -> dict[str, int]:
        """The tokens that each vendor loads at its start, most first."""
        totals = Counter[str]()
        for use in (use for file in self.files for use in file.uses if use.at_start):
            totals[use.vendor] += use.tokens
        return dict(totals.most_common())


def load_standing(services: Services) -> Standing:
    """Reads the files. What cannot be read becomes a problem, and the rest is still there."""
    loads, problems = vendor_files(services.places)
    own = {load.path: {SOFAGENT: load} for load in existing(_own_files(services))}
    problems += [load.problem for by_vendor in own.values() if (load := by_vendor[SOFAGENT]).problem]
    files = []
    for path in own | loads:
        try:
            files.append(_described(services, path, own.get(path, {}) | loads.get(path, {})))
        except EXPECTED as error:
            problems.append(problem_of(path, error))
    return Standing(files, problems)


def _own_files(services: Services) -> list[Path]:
    memories = [folder.path / NAME for folder in think_folders(services.places)]
    return [*memories, *(path for path in sofagent_files(services.places) if path.name != NAME)]


def _described(services: Services, path: Path, loads: dict[str, Load]) -> InstructionFile:
    changed_at, text = os.stat(path).st_mtime, "".join(load.text for load in existing([path]))
    secrets: dict[int, str] = {}
    found, line, done = find_private(text), 1, 0
    for secret in found:
        line, done = line + text.count("\n", done, secret.start), secret.start
        secrets.setdefault(line, secret.kind)
    preview = blank_out(text[:_PREVIEW], [secret for secret in found if secret.start < _PREVIEW])
    uses = [
        Use(vendor, estimate_tokens(load.text), load.at_start, load.cut, load.imported_by)
        for vendor, load in loads.items()
    ]
    writer = last_writer(services.store, path, changed_at)
    return InstructionFile(
        path, uses, estimate_tokens(text), changed_at, writer, list(secrets.items()), preview
    )


def standing_poll(services: Services) -> Poll[Standing]:
    """Gives the files at first, and then whenever one of them, or who loads it, has changed."""

    def state() -> object:
        loads, problems = vendor_files(services.places)
        return loads, problems, [stamp(path) for path in (*_own_files(services), *loads)]

    return when_changed(state, lambda: load_standing(services))
