"""Every file that agents load here as standing instructions, with who loads it and who last wrote it."""

from __future__ import annotations

import os
from pathlib import Path

from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.calls.queries import writer_of
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.store import Store
from sofagent_tui.core.vendors.instructions import Load, loads_of
from sofagent_tui.core.vendors.table import VENDORS

SOFAGENT = "sofagent"
"""Stands for a vendor's name on the files that sofagent gives its own agents."""


def sofagent_files(places: Places) -> list[Path]:
    """Where its `think.md` and `fde.md` can be."""
    folders = [*(folder.path for folder in places.candidates()), places.repo / ".sofagent"]
    return list(dict.fromkeys(folder / name for folder in folders for name in ("think.md", "fde.md")))


def vendor_files(places: Places) -> tuple[dict[Path, dict[str, Load]], list[Problem]]:
    """Each file that a vendor loads, with how each vendor loads it."""
    files: dict[Path, dict[str, Load]] = {}
    problems: list[Problem] = []
    for vendor in VENDORS:
        loads, faults = loads_of(vendor, places)
        problems += faults
        for load in loads:
            files.setdefault(load.path, {})[vendor] = load
    return files, list(dict.fromkeys(problems))


def last_writer(store: Store, path: Path, changed_at: float) -> tuple[str, str | None] | None:
    """The vendor and the session of the call that was writing this file when it changed, if one was."""
    record = writer_of(store, {str(path), os.path.realpath(path)}, changed_at)
    return record and (record.call.vendor, record.call.session)
