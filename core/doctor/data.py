"""sofagent's data folders: which are in use, and whether all in them can be read."""

from __future__ import annotations

import glob
import os
import stat
from pathlib import Path

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem, problem_of
from sofagent_tui.core.doctor.result import Fault, Found, fault_of, unused
from sofagent_tui.core.doctor.stamps import MOST_WALKED, stamps, walk
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.logs.latest import latest_tasks
from sofagent_tui.core.sofagent.active_workflow import named_folder
from sofagent_tui.core.sofagent.loops import read_runs
from sofagent_tui.core.store.services import Services

_RECORDS = (
    "audit/history.jsonl",
    "think.md",
    "task/logs/*",
    "knowledge/entities/*.md",
    "hitl/pending/*",
    "daemon-health.json",
    "daemon.json",
    "daemon-notice.md",
)
"""What makes a folder hold data. Settings do not: sofagent 1.4 keeps them apart from its data."""


def check_folders(services: Services) -> Found:
    places, short, faults = services.places, services.places.short, []
    for folder in places.candidates():
        if not os.path.isdir(folder.path) and (places.chosen or os.path.lexists(folder.path)):
            fix = say("Make the folder, or name another with --data or $SOFAGENT_DATA.")
            faults.append(Fault("warn", str(folder.path), say("no such folder"), fix))
    read = {os.path.realpath(folder.path) for folder in places.data()}
    holding = [(path, held) for path in _possible(places) if (held := _held(path))]
    for position, (path, held) in enumerate(holding):
        if os.path.realpath(path) not in read:
            message = say("holds data ({what}), and is not read", what=held)
        elif position:
            message = say("holds data ({what}), and so does {other}", what=held, other=short(holding[0][0]))
        else:
            continue
        fix = say("Keep one folder: move the other's data away, and give sofagent the same $SOFAGENT_DATA.")
        faults.append(Fault("warn", str(path), message, fix))
    if not (read or faults):
        return unused(say("none yet"))
    notes = [say("{path} is read ({origin}).", path=short(f.path), origin=f.label) for f in places.data()]
    return Found(", ".join(short(folder.path) for folder in places.data()), faults, notes)


def _possible(places: Places) -> list[Path]:
    """Every folder that some part of sofagent may be writing to. Those that we read come first."""
    named = (os.environ.get("SOFAGENT_DATA"), named_folder(str(places.user_home)))
    paths = [folder.path for folder in (*places.candidates(), *places.usual())]
    paths += [places.user_home / ".sofagent" / "data", *(Path(os.path.expanduser(n)) for n in named if n)]
    distinct: dict[str, Path] = {}
    for path in paths:
        distinct.setdefault(os.path.realpath(path), path)
    return list(distinct.values())


def _held(folder: Path) -> str:
    found = (pattern for pattern in _RECORDS if any(glob.iglob(pattern, root_dir=folder)))
    return ", ".join(pattern.partition("/*")[0] for pattern in found)


def folders_stamp(services: Services) -> object:
    return [(path, _held(path)) for path in _possible(services.places) if os.path.lexists(path)]


def check_files(services: Services) -> Found:
    if not (folders := [folder.path for folder in services.places.data()]):
        return unused(say("no data folder"))
    problems: list[Problem] = []
    paths = list(walk(folders, lambda error: problems.append(problem_of(error.filename, error))))
    problems += filter(None, map(_why_unreadable, paths))
    fix = say("Make it a file that you can read, or remove it.")
    faults = [fault_of(problem, fix, "warn") for problem in problems]
    known = {problem.file for problem in problems}
    unparsed = latest_tasks(services)[1]
    for folder in folders:
        read_runs(folder, unparsed)
    faults += (fault_of(p, say("Mend the file."), "warn") for p in unparsed if p.file not in known)
    if len(paths) == MOST_WALKED:
        return Found(say("the first {n:,} can be read; there are more", n=MOST_WALKED), faults)
    return Found(say("all can be read"), faults)


def _why_unreadable(path: str) -> Problem | None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        # Temporary files come and go.
        return Problem(path, say("a link to nothing")) if os.path.islink(path) else None
    except OSError as error:
        return problem_of(path, error)
    if stat.S_ISDIR(mode):
        return None
    if not stat.S_ISREG(mode):
        return Problem(path, say("not a regular file"))
    denied = not os.access(path, os.R_OK) and os.path.exists(path)
    return Problem(path, say("you may not read it")) if denied else None


def files_stamp(services: Services) -> object:
    folders = [folder.path for folder in services.places.data()]
    return stamps([*folders, *walk(folders)])
