"""A7 and A8: whether an agent looked before it edited, and tested after it changed the build.

Where the gate saw a file being written, only the gate's record counts: a task log is the agent's own word.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.evidence import Step
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.shell import commands
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, Lacking, RuleInput
from sofagent_tui.core.base.i18n import say

_VERIFIES = (
    r"(?:npm|pnpm|yarn|bun)(?: run)? (?:test|build|check|t\b)"
    r"|(?:cargo|go|dotnet|swift|bazel|mix) (?:test|build|check)"
    r"|(?:mvnw?|gradlew?)\b[^\n]{0,80} (?:test|build|check|verify|package|install)"
    r"|(?:docker|podman)(?: compose)? build"
    r"|(?:pytest|unittest|tox|nox|jest|vitest|tsc|ctest|rspec|phpunit|ninja)\b|cmake --build"
    r"|make(?: -j ?\d*)?(?: (?:test|check|build|all)\b|$)"
)
_LAUNCHER = r"^(?:npx |(?:uv|poetry|pipenv|pdm) run |(?:bundle|pnpm) exec )?(?:python[\d.]* -m )?"
_ONLY_ASKS = {"--help", "-h", "--version", "--collect-only", "--dry-run"}


def _edited(given: RuleInput, files: list[File]) -> list[File]:
    """The files among these that an agent edited.

    Raises unless there is a record of the work on these files.
    """
    evidence = given.evidence
    if files and given.change.merge:
        raise Lacking(say("a merge brings in work that was done elsewhere"))
    if not any(step.at >= evidence.began for step in evidence.seen) and not evidence.claimed:
        raise Lacking(say("neither the gate nor a task log has a record of this work"))
    return files


def _writes(given: RuleInput) -> dict[str, list[int]]:
    """For each path, the places in the gate's record at which it was written for this change."""
    writes: dict[str, list[int]] = {}
    for index, step in enumerate(given.evidence.seen):
        for path in step.writes if step.at >= given.evidence.began else ():
            writes.setdefault(path, []).append(index)
    return writes


def blind_edits(given: RuleInput) -> Flags:
    edited = [file for file in given.files if file.status in "MR" and file.changed and not file.binary]
    files = _edited(given, [file for file in edited if not kinds.is_lock(file.path)])
    seen, writes = given.evidence.seen, _writes(given)
    read = {path for step in (*seen, *given.evidence.claimed) for path in step.reads}
    first_known: dict[tuple[object, str], int] = {}
    for index, step in enumerate(seen):
        # An agent knows a file that it wrote for an earlier commit.
        for path in (*step.reads, *(step.writes if step.at < given.evidence.began else ())):
            first_known.setdefault((step.session, path), index)
    for file in files:
        paths = file.path, file.old_path
        if file.path in writes:
            known = (
                any(first_known.get((seen[index].session, path), index) < index for path in paths)
                for index in writes[file.path]
                if file.old_path not in seen[index].writes or file.status != "R"
            )
            if not all(known):
                yield Flag("warn", say("the gate saw it edited by an agent that had not read it"), file.path)
        elif read.isdisjoint((*paths, file.path.rpartition("/")[2])):
            yield Flag("warn", say("changed, with no record that it was read"), file.path)


def unverified_builds(given: RuleInput) -> Flags:
    built = [file for file in given.files if kinds.is_build(file.path) or kinds.is_lock(file.path)]
    files = _edited(given, built)
    if not files:
        return
    evidence, patterns, writes = given.evidence, given.settings.test_patterns, _writes(given)
    checks = [
        (index, step)
        for index, step in enumerate(evidence.seen)
        if step.at >= evidence.began and _verifies(step.command, patterns)
    ]
    claimed = _claims_a_check(evidence.claimed, patterns)
    for file in files:
        later = [step for index, step in checks if index >= writes.get(file.path, [0])[-1]]
        if later and later[-1].failed:
            yield Flag("warn", say("the last test or build after this change failed"), file.path)
        elif not later and (file.path in writes or not claimed):
            yield Flag("warn", say("a build file changed, and no test or build ran afterwards"), file.path)


def _verifies(script: str, patterns: Sequence[str]) -> bool:
    for command in commands(script):
        whole = " ".join([command.name, *command.args])
        plain = re.sub(_LAUNCHER, "", whole)
        # A command's name has lost its folder by now, so a pattern such as `./ci/check` loses its own.
        starts = tuple(re.sub(r"^\S*/", "", pattern).lower() for pattern in patterns)
        # A pattern may name a wrapper too, as in `uv run check`.
        as_typed = script[slice(*command.span)].strip()
        named = any(text.lower().startswith(starts) for text in (whole, plain, as_typed))
        if (named or re.match(_VERIFIES, plain)) and _ONLY_ASKS.isdisjoint(command.args):
            return True
    return False


def _claims_a_check(steps: Iterable[Step], patterns: Sequence[str]) -> bool:
    notes = "\n".join(step.note.strip() for step in steps if step.note)
    return any(pattern in notes for pattern in patterns) or bool(re.search(rf"(?am)\b(?:{_VERIFIES})", notes))
