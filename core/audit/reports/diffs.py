"""The diff that a report is about, with secrets masked and the files that its findings name first."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from sofagent_tui.core.audit.reports import commits
from sofagent_tui.core.audit.reports.commits import Ends
from sofagent_tui.core.audit.reports.records import file_named
from sofagent_tui.core.audit.reports.report import ALONE, SOFAGENT, STAGED, Report
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause
from sofagent_tui.core.base.secrets import MASK, mask
from sofagent_tui.core.env.git import ChangedPath, Git
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.encoding import decode

MOST_FILES, MOST_LINES, MOST_IN_FILE, LONGEST_LINE, LARGEST_FILE = 40, 1500, 400, 400, 8 * MB
_AROUND = 20
_MOST_CANDIDATES = 50


class DiffLine(NamedTuple):
    sign: str
    """`+`, `-`, a space, or `@` for a remark of ours between the lines."""
    number: int
    """In the new file. 0 where it has none."""
    text: str


class FileDiff(NamedTuple):
    path: str
    old_path: str | None
    """Only for a rename."""
    lines: list[DiffLine]


class Shown(NamedTuple):
    commit: str | None = None
    note: str | None = None
    """Why there is no diff, or how it may differ from what was audited."""
    files: tuple[FileDiff, ...] = ()
    more: int = 0
    """How many files are left out."""
    named: tuple[str | None, ...] = ()
    """For each finding, the file of the diff that it names."""


def diff_of(folder: Path, report: Report) -> Shown:
    if report.trigger == "event":
        return Shown()
    if report.trigger in ("daemon", "loop"):
        return Shown(note=say("This audit looked at files that were not committed, so there is no diff."))
    try:
        git = Git(folder)
        ends, note = find_ends(git, report)
        return _load(git, report, ends)._replace(note=note) if ends else Shown(note=note)
    except (*EXPECTED, ValueError) as error:
        why = cause(error) if isinstance(error, EXPECTED) else str(error)
        return Shown(note=say("The diff cannot be shown: {cause}", cause=why))


def find_ends(git: Git, report: Report) -> tuple[Ends | None, str | None]:
    """The commits between which a report's change lies, and a note on why they are missing or in doubt."""
    return (_staged if report.range == STAGED else _committed)(git, report)


def _elsewhere(report: Report) -> str:
    if report.source != SOFAGENT and report.repository:
        return say(
            "The commit is not in this repository. It was audited in {place}.", place=report.repository
        )
    return say("The commit is not in this repository. sofagent keeps one history for all repositories.")


def _committed(git: Git, report: Report) -> tuple[Ends | None, str | None]:
    if ends := commits.ends_of(git, report):
        return ends, None if ends.pinned else say("A name in the range may have moved since the audit.")
    if not (report.commit or report.head):
        return None, say("The record names no commit.")
    if not commits.resolve(git, report.commit or report.head or ""):
        return None, _elsewhere(report)
    if ".." in (report.range or ""):
        return None, say("The range no longer names commits of this repository.")
    return None, say("This audit looked at files that were not committed, so there is no diff.")


def _staged(git: Git, report: Report) -> tuple[Ends | None, str | None]:
    if report.base and not commits.resolve(git, report.base):
        return None, _elsewhere(report)
    base = next(iter(commits.log(git, "-1", report.base)), None) if report.base else None
    wanted = {report.base, base.parent if base else None}
    # What is older than the base, or than its parent, cannot have been made on it.
    older = ["--not", base.parent] if base and base.parent else []
    listing = git.ask("rev-list", "--all", "--reflog", "--parents", *older, "--").decode()
    family = ([*line.split(), None] for line in reversed(listing.splitlines()))
    near = [str(sha) for sha, parent, *_others in family if parent in wanted][:_MOST_CANDIDATES]
    candidates = commits.log(git, "--no-walk=unsorted", *near) if near else []
    made = commits.likeliest(report, (c for c in candidates if commits.could_be(report, c, base)))
    blocked = report.trigger == "hook" and report.verdict == "fail"
    if made is None:
        if not report.base and not (report.repository and report.repository == git.root):
            return None, _elsewhere(report)
        if blocked:
            return None, say("The commit was blocked, so there is none to show.")
        return None, say("No commit of these staged changes is in this repository.")
    if blocked and not report.tree:
        note = say("The audited commit was blocked. This one has its parent and message, and may differ.")
    elif blocked:
        note = say("The commit was blocked, and then made all the same.")
    elif report.trigger != "hook" and not report.tree:
        note = say("This commit was made next, of the same files. It may differ from what was staged.")
    else:
        note = None
    return Ends(report.base, made.sha), note


def _load(git: Git, report: Report, ends: Ends) -> Shown:
    changes = {change.path: change for change in git.changed_paths(ends.base, ends.commit)}
    if (report.range or "").endswith(ALONE):
        changes = {path: changes[path] for path in report.paths if path in changes}
    named = tuple(
        finding.file if finding.file in changes else file_named(finding.message, changes, report.task)
        for finding in report.findings
    )
    paths = list(dict.fromkeys([*filter(None, named), *changes]))[:MOST_FILES]
    small = _small_enough(git, [changes[path] for path in paths])
    wanted = [
        spec for change in small for path in {change.old_path, change.path} for spec in _pathspecs(path)
    ]
    patches = git.patches(ends.base, ends.commit, wanted) if wanted else {}
    files, room = [], MOST_LINES
    for path in paths:
        if room <= 0 and path not in named:
            break
        marked = [f.line for f, file in zip(report.findings, named, strict=True) if f.line and file == path]
        if changes[path] in small:
            lines = list(_abridged(list(_lines(path, patches.get(path, b""))), marked))
        else:
            lines = [DiffLine("@", 0, say("larger than the limit of {size} MB", size=LARGEST_FILE // MB))]
        old_path = changes[path].old_path if changes[path].status == "R" else None
        files.append(FileDiff(path, old_path, lines))
        room -= len(lines)
    return Shown(ends.commit, None, tuple(files), len(changes) - len(files), named)


def one_file(git: Git, old: str, new: str, path: str) -> FileDiff:
    """One file's diff between two trees or commits."""
    only = f":(top,literal){path}", f":(top,literal,exclude){path}/"
    changes = git.changed_paths(old, new, only)
    if _small_enough(git, changes) != changes:
        return FileDiff(
            path, None, [DiffLine("@", 0, say("larger than the limit of {size} MB", size=LARGEST_FILE // MB))]
        )
    patch = b"".join(git.patches(old, new, only).values())
    return FileDiff(path, None, list(_abridged(list(_lines(path, patch)), [])))


def _small_enough(git: Git, changes: list[ChangedPath]) -> list[ChangedPath]:
    sizes = git.sizes({blob for change in changes for blob in (change.old_blob, change.blob) if blob})
    large = {blob for blob, size in sizes.items() if size > LARGEST_FILE}
    return [change for change in changes if change.old_blob not in large and change.blob not in large]


def _pathspecs(path: str) -> set[str]:
    """Names the path to git. An escape in it is either a byte that is not UTF-8, or really its name."""
    with_bytes = re.sub(r"\\x([89a-f][0-9a-f])", lambda escape: os.fsdecode(bytes.fromhex(escape[1])), path)
    return {f":(top,literal){name}" for name in (path, with_bytes)}


def _lines(path: str, patch: bytes) -> Iterator[DiffLine]:
    if b"\0" in patch or not patch.startswith(b"@@"):
        yield DiffLine("@", 0, say("a binary file") if patch else say("no line changed"))
        return
    number, first = 0, True
    # Masked as a whole, because a private key spans many lines.
    for line in _mask_values(path, mask(decode(patch, path, "replace"))).removesuffix("\n").split("\n"):
        if hunk := re.match(r"@@ -\S+ \+(\d+)", line):
            if not first:
                yield DiffLine("@", 0, "⋯")
            number, first = int(hunk[1]) - 1, False
        elif not line.startswith("\\"):
            sign = line[0] if line[:1] in ("+", "-") else " "
            number += sign != "-"
            text = line[1 : LONGEST_LINE + 1] + ("…" if len(line) > LONGEST_LINE + 1 else "")
            yield DiffLine(sign, 0 if sign == "-" else number, text)


def _mask_values(path: str, patch: str) -> str:
    """Masks the values in a file's patch.

    In an environment file any value may be a secret, whatever it looks like.
    """
    name = PurePosixPath(path).name.lower()
    if not (name.startswith(".env") or name.endswith(".env")) or name.endswith((".example", ".sample")):
        return patch
    return re.sub(r"(?m)^([ +-][^=\n]*=).+$", rf"\1{MASK}", patch)


def _abridged(lines: list[DiffLine], marked: list[int]) -> Iterator[DiffLine]:
    """The beginning of a long diff, and what stands around each line that a finding names."""
    kept = set(range(MOST_IN_FILE if len(lines) <= MOST_IN_FILE or not marked else _AROUND))
    wanted = set(marked[:_MOST_CANDIDATES])
    for position, line in enumerate(lines):
        if line.number in wanted:
            kept.update(range(position - _AROUND, position + _AROUND + 1))
    previous = -1
    for position in [*sorted(n for n in kept if 0 <= n < len(lines)), len(lines)]:
        if (left_out := position - previous - 1) > 0:
            yield DiffLine("@", 0, say("⋯ {n:,} {n:line|lines} not shown", n=left_out))
        yield from lines[position : position + 1]
        previous = position
