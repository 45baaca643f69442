"""Our store: whether it is whole, and whether its file system suits SQLite."""

from __future__ import annotations

import os
import re
import sqlite3

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError, problem_of
from sofagent_tui.core.doctor.result import Fault, Found, unused
from sofagent_tui.core.doctor.stamps import store_stamp
from sofagent_tui.core.env import programs
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.store.integrity import damage_since
from sofagent_tui.core.store.marks import Mark
from sofagent_tui.core.store.services import Services

MOUNTS = "/proc/self/mounts"
_SHARED = re.compile(
    r"nfs\d?|cifs|smb.*|afpfs|webdav|davfs|afs|ceph|lustre|gpfs|9p|drvfs|vboxsf|vmhgfs|prl_fs|virtiofs"
    r"|fuse\.(sshfs|rclone|s3fs|gcsfuse|glusterfs|ceph.*|vmhgfs.*|grpcfuse|osxfs|juicefs)"
)
"""SQLite's log needs memory that all its processes share, and locks that work. These cannot promise both."""


def check_store(services: Services, mark: Mark | None = None) -> Found:
    path = services.store.path
    if not os.path.lexists(path):
        return unused(say("no store yet"))
    before, (flaws, reached) = store_stamp(services), _flaws(services, mark or {})
    if flaws and store_stamp(services) != before:
        # A store that nobody has open is read without locks, and a write meanwhile can look like damage.
        flaws, reached = _flaws(services, {})
    fix = say(
        "If it is damaged, stop agents and panels, then restore it or move store.db* and ledger.* away."
    )
    faults = [Fault("fail", path, flaw, fix) for flaw in flaws]
    for each in services.home.folder, path:
        if not faults and not os.access(each, os.W_OK):
            faults.append(
                Fault("fail", each, say("cannot be written"), say("Correct its owner or its mode."))
            )
    return Found(say("passes SQLite's integrity check"), faults, mark=reached)


def _flaws(services: Services, mark: Mark) -> tuple[list[str], Mark]:
    if not os.path.isfile(services.store.path):
        return [say("not a regular file")], {}
    try:
        causes, reached = damage_since(services.store, mark)
    except (FileError, sqlite3.DatabaseError) as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise
        return [problem_of(services.store.path, error).message], {}
    return [say("damaged: {cause}", cause=cause) for cause in causes], reached


def integrity_stamp(services: Services) -> object:
    writable = [os.access(path, os.W_OK) for path in (services.home.folder, services.store.path)]
    return store_stamp(services), writable


def check_file_system(services: Services) -> Found:
    folder = os.path.realpath(services.home.folder)
    mounts = {point: kind for point, kind in _mounts() if f"{folder}/".startswith(point.rstrip("/") + "/")}
    if not mounts:
        raise UserError(say("no file system is listed for {path}", path=folder))
    kind = mounts[max(mounts, key=len)]
    if _SHARED.fullmatch(kind):
        message = say("on {kind}, where SQLite can lose or damage data", kind=kind)
        fix = say("Set $SOFAGENT_TUI_HOME to a folder on a local disk, and connect the agents again.")
        return Found("", [Fault("warn", services.home.folder, message, fix)])
    passing = [say("It is kept in memory, so the store will not outlast a restart.")]
    return Found(say("suits SQLite"), notes=passing if kind in ("tmpfs", "ramfs") else [])


def _mounts() -> list[tuple[str, str]]:
    """Each mount point with its type. A later one hides an earlier one at the same place."""
    if not os.path.exists(MOUNTS):
        listing = programs.run(["/sbin/mount"], timeout=10).text
        return re.findall(r"^.*? on (/.*) \((\w+)[,)]", listing, re.MULTILINE)
    with open(MOUNTS, errors="surrogateescape") as file:
        rows = [line.split(" ") for line in file]
    return [(re.sub(r"\\(\d{3})", lambda m: chr(int(m[1], 8)), row[1]), row[2]) for row in rows if row[2:]]


def file_system_stamp(services: Services) -> object:
    found = stamp(services.home.folder)
    return os.path.realpath(services.home.folder), found and found[0]
