"""A7 and A8: whether an agent looked before it edited, and tested after it changed the build.

Where the gate saw a file being written, only the gate's record counts: a task log is the agent's own word.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.evidence import Step
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.shell import commands
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, Lacking, RuleInput
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import MINUTE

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
_COMMITTING = 10 * MINUTE
"""How long before a commit its command can have been asked for."""


def _on_record(given: RuleInput) -> list[File]:
    """The changed files whose making is on record. Raises if there is none.

    A record of other work says nothing about this change, which a person may have made by hand.
    """
    evidence, change = given.evidence, given.change
    if given.files and change.merge:
        raise Lacking(say("a merge brings in work that was done elsewhere"))
    named = set(_writes(given))
    for step in evidence.claimed:
        named.update(step.reads, step.writes, step.names)
    files = [file for file in given.files if not named.isdisjoint(_names_of(file))]
    # One commit is one piece of work. A range may mix the commits of agents and of people.
    if len(change.commits) < 2 and (files or _saw_the_commit(given)):
        return given.files
    if not files:
        raise Lacking(say("neither the gate nor a task log has a record of this work"))
    return files


def _names_of(file: File) -> tuple[str, ...]:
    return file.path, file.old_path, file.path.rpartition("/")[2]


def _saw_the_commit(given: RuleInput) -> bool:
    """Whether an agent ran the `git commit`. Its edits may have been made by a script."""
    # The parent's own command ran within the second that git gives as the parent's time.
    since = max(given.evidence.began + 1, given.change.time - _COMMITTING)
    return any(
        command.name == "git" and "commit" in command.args
        for step in given.evidence.seen
        if step.at >= since and "commit" in step.command
        for command in commands(step.command)
    )


def _judged(given: RuleInput, files: list[File], check: Callable[[RuleInput, list[File]], Flags]) -> Flags:
    """Checks those of `files` that are on record, and then says if there are others."""
    known = {file.path for file in _on_record(given)}
    yield from check(given, [file for file in files if file.path in known])
    if others := [file.path for file in files if file.path not in known]:
        raise Lacking(say("there is no record of the work on {path}", path=others[0]))


def _writes(given: RuleInput) -> dict[str, list[int]]:
    """For each path, the places in the gate's record at which it was written for this change."""
    writes: dict[str, list[int]] = {}
    for index, step in enumerate(given.evidence.seen):
        for path in step.writes if step.at >= given.evidence.began else ():
            writes.setdefault(path, []).append(index)
    return writes


def blind_edits(given: RuleInput) -> Flags:
    edited = [file for file in given.files if file.status in "MR" and file.changed and not file.binary]
    return _judged(given, [file for file in edited if not kinds.is_lock(file.path)], _unread)


def _unread(given: RuleInput, files: list[File]) -> Flags:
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
        elif read.isdisjoint(_names_of(file)):
            yield Flag("warn", say("changed, with no record that it was read"), file.path)


def unverified_builds(given: RuleInput) -> Flags:
    built = [file for file in given.files if kinds.is_build(file.path) or kinds.is_lock(file.path)]
    # A test that passed after every edit settles it, whoever made the edits.
    if not given.change.merge and _checks(given) and not any(_unverified(given, built)):
        return iter(())
    return _judged(given, built, _unverified)


def _checks(given: RuleInput) -> list[tuple[int, Step]]:
    """The tests and builds that the gate saw during this work, each with its place in the record."""
    evidence, patterns = given.evidence, given.settings.test_patterns
    steps = enumerate(evidence.seen)
    return [(n, step) for n, step in steps if step.at >= evidence.began and _verifies(step.command, patterns)]


def _unverified(given: RuleInput, files: list[File]) -> Flags:
    if not files:
        return
    writes, checks = _writes(given), _checks(given)
    claimed = _claims_a_check(given.evidence.claimed, given.settings.test_patterns)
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
