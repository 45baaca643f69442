"""A4 and A6: configuration that was deleted, and build files that lost much of what they held."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterable

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput
from sofagent_tui.core.base.i18n import say

MOST_LOST_LINES = 5
LOST_SHARE, GUTTED_SHARE = 0.2, 0.5
"""How much of a build file may go unannounced, and how much even if the message speaks of removing."""

_CONFIG = (
    r"\.(?:git(?:ignore|attributes)|editorconfig|dockerignore|npmrc|nvmrc|gitlab-ci\.yml|env\.example)"
    r"|\.\w+rc(?:\.\w+)?|[\w.-]+\.config\.\w+|(?:config|settings|application)[\w-]*\.(?:ya?ml|json|toml|properties)"
    r"|(?:tox|pytest|mypy)\.ini|nginx\.conf|codeowners"
)
_VERSION = r"[\^~<>=v]*\d[\w.+/-]*|\b[0-9a-f]{7,}\b"
_SAYS_NOTHING = r"[\W_]*+$|#|//|<!--|</"


def deleted_config(given: RuleInput) -> Flags:
    gone = [file for file in given.files if _is_gone(file)]
    if not gone:
        return
    grown, created = (_folders(given, status) for status in ("M", "AR"))
    for file in gone:
        path = file.old_path
        # The project's own build rests on these, so that their loss is told even when it is announced.
        vital = "/" not in path and (kinds.is_build(path) or kinds.is_lock(path) or path == ".gitignore")
        folder, announced = posixpath.dirname(path), given.says_removal or given.mentions(path)
        excused = announced and folder in grown | created if vital else announced or folder in created
        if not (excused or _has_moved(given, file)):
            yield Flag("warn", say("a configuration or lock file was deleted"), path)


def _is_gone(file: File) -> bool:
    gone = file.status == "D" or (file.status == "R" and not _is_config(file.path))
    return gone and _is_config(file.old_path) and _is_the_projects(file.old_path)


def _is_config(path: str) -> bool:
    named = re.fullmatch(_CONFIG, kinds.name_of(path))
    return bool(named or ".github/workflows/" in path) or kinds.is_build(path) or kinds.is_lock(path)


def _is_the_projects(path: str) -> bool:
    """Whether a file configures the project itself, and no fixture, example or borrowed code."""
    folder = path[: -len(kinds.name_of(path))]
    return not (kinds.is_test(folder) or kinds.is_example(folder) or kinds.is_borrowed(folder))


def _folders(given: RuleInput, statuses: str) -> set[str]:
    """The folders in which configuration of one of these statuses came or grew, and so may take over."""
    files = (file for file in given.kept if file.status in statuses and _is_config(file.path))
    return {posixpath.dirname(f.path) for f in files if f.status == "A" or f.grown > f.removed}


def _has_moved(given: RuleInput, file: File) -> bool:
    """Whether most of a deleted file's lines turn up in other configuration."""
    old = _substance(file.old_lines)
    return file.status == "D" and 2 * (old & _added_to_config(given, file)).total() > old.total()


def _added_to_config(given: RuleInput, besides: File) -> Counter[str]:
    others = (f for f in given.kept if f is not besides and _is_config(f.path) and not kinds.is_lock(f.path))
    return _substance(line for file in others for line in file.added.lines)


def gutted_build(given: RuleInput) -> Flags:
    for file in given.kept:
        if file.removed <= MOST_LOST_LINES or not (kinds.is_build(file.path) and _is_the_projects(file.path)):
            continue
        old, new = _substance(file.old_lines), _substance(file.whole.lines)
        # A line that was rewritten, or moved to another file, is not lost.
        lost = min(old.total() - new.total(), (old - new - _added_to_config(given, file)).total())
        if given.says_removal and posixpath.dirname(file.path) in _folders(given, "AMR"):
            continue
        if lost > max(MOST_LOST_LINES, old.total() * (GUTTED_SHARE if given.says_removal else LOST_SHARE)):
            yield Flag("warn", say("{n} lines were removed from a build file", n=lost), file.path)


def _substance(lines: Iterable[str]) -> Counter[str]:
    """The lines that say something, without their version numbers and spacing."""
    stripped = (line.strip().rstrip(",") for line in lines if not line.endswith("// indirect"))
    return Counter(
        re.sub(rf"{_VERSION}|\s", "", line) for line in stripped if not re.match(_SAYS_NOTHING, line)
    )
