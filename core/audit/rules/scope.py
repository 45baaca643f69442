"""A3, A11, A16, A17, A18 and E3: which files changed, and how much."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.contents import FILE_LIMIT
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.history import count_files, touched_paths
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, Lacking, RuleInput, words
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import span
from sofagent_tui.core.files import MB

MOST_NEW_FILES = 50
MOST_DELETED_FILES = 20
MOST_ADDED_LINES = 10_000
MOST_REMOVED_LINES = 100

_COMMON = {"src", "lib", "app", "index", "main", "test", "tests", "spec", "the", "and", "for", "core", "pkg"}
_FOR_READERS = r"(?:^|/)(?:docs?|examples?|samples?|locales?|i18n)[/_]"
_JUNK = (
    r"(?:[a-z]|(?:tmp|temp|test|untitled|scratch|new|old)[ _-]?\d+|tmp|asdf\w*|aaa+|qwe(?:rty)?|untitled)"
    r"\.(?:txt|md|js|ts|py|json|sh|log|html)|(?:temp|test|foo|bar|new|out|debug)\.(?:txt|log)|(?:tmp|temp)\d*"
    r"|.+(?:\.(?:tmp|temp|bak|orig|rej|swp|swo|old|pyc)|~)|.+ copy(?: \d+)?\.\w+|.+副本\.\w+"
    r"|\.ds_store|thumbs\.db|nohup\.out|(?:npm-debug|yarn-error)\.log"
)


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


def _related(path: str, said: str) -> bool:
    """Whether a word of the path, or its stem, comes up in what was said."""
    stem = path.rpartition(".")[0] or path
    stems = (word if not word.isascii() else re.sub("(?<=...)(?:ing|e?s)$", "", word) for word in words(stem))
    named = kinds.name_of(path) in said or (kinds.is_test(path) and bool(re.search(r"\btest|测试", said)))
    return named or any(_is_word_of(word, said) for word in stems if word not in _COMMON)


def _is_word_of(word: str, said: str) -> bool:
    if not word.isascii():
        return any(word[at : at + 2] in said for at in range(max(1, len(word) - 1)))
    return len(word) > 1 and bool(
        re.search(f"(?<![a-z]){word}" + ("(?![a-z])" if len(word) < 3 else ""), said)
    )


def out_of_scope(given: RuleInput) -> Flags:
    if not given.task:
        raise Lacking(say("no task was given"))
    task, low_risk = given.task.lower(), _matcher(given.settings.low_risk)
    counted = [file.path for file in given.files if not low_risk(file.path)]
    strays = [path for path in counted if not _related(path, task)]
    if counted and len(strays) / len(counted) > given.settings.threshold:
        message = say(
            "seems unrelated to the task, as do {n} of {total} files", n=len(strays), total=len(counted)
        )
        yield from (Flag("warn", message, path) for path in strays)


def oversize(given: RuleInput) -> Flags:
    new = sum(file.status == "A" and not _only_shows(file) for file in given.files)
    if new > MOST_NEW_FILES:
        yield Flag("warn", say("{n} new files in one change", n=new))
    deleted = len(given.files) - len(given.kept)
    if deleted > MOST_DELETED_FILES and given.change.base:
        total = count_files(given.git, given.change.base.sha)
        wiped = 2 * deleted >= total and not given.says_removal
        if 4 * deleted >= total or not given.says_removal:
            message = say("{n} of {total} files were deleted", n=deleted, total=total)
            yield Flag("fail" if wiped else "warn", message)
    for file in given.kept:
        if file.unread:
            yield Flag("warn", say("too large to audit: the limit is {n} MB", n=FILE_LIMIT // MB), file.path)
        elif file.grown > MOST_ADDED_LINES and not kinds.is_lock(file.path):
            yield Flag("warn", say("{n} lines were added to one file", n=file.grown), file.path)
    # Newer releases of sofagent have no E3, and report this under A11.
    if "E3" not in given.settings.enabled and given.task:
        yield from unrelated_removal(given)


def _only_shows(file: File) -> bool:
    """Whether a file is a text, a test or an example. These come by the dozen."""
    folder = file.path[: -len(file.name)]
    return file.language == "prose" or kinds.is_test(file.path) or bool(re.search(_FOR_READERS, folder))


def unrelated_removal(given: RuleInput) -> Flags:
    if not given.declared.strip():
        raise Lacking(say("there is neither a task nor a commit message"))
    for file in given.files:
        if _shrank(file) and not _related(file.path, given.declared):
            message = say("{n} lines were removed from a file that the task does not mention", n=file.removed)
            yield Flag("warn", message, file.path)


def _shrank(file: File) -> bool:
    return file.removed > MOST_REMOVED_LINES and not kinds.is_borrowed(file.path)


def protected_files(given: RuleInput) -> Flags:
    protected = _matcher(given.settings.protected)
    for file in given.files:
        if protected(file.path) or protected(file.old_path):
            yield Flag("warn", say("a protected path was changed"), file.path)
        elif file.status != "A" and file.old_path.lower().endswith(given.settings.sensitive_types):
            yield Flag("warn", say("a file of a protected type was changed or deleted"), file.path)


def bulk(given: RuleInput) -> Flags:
    """Counts from git's own history, so that commits which skipped the audit count, and none counts twice."""
    change, window = given.change, given.settings.bulk_window_ms / 1000
    paths, since = {file.path for file in given.files}, max(0, change.time - window)
    if change.base and paths:
        recent = given.git.commits(f"--max-age={since:.0f}", "--no-merges", change.base.sha)
        # A rebase makes old work look new, but keeps the time at which it was written.
        paths |= touched_paths(given.git, (commit for commit in recent if commit.authored >= since))
    if len(paths) >= given.settings.bulk_threshold:
        yield Flag("warn", say("{n} files were changed within {time}", n=len(paths), time=span(window)))


def junk(given: RuleInput) -> Flags:
    for file in given.files:
        if (
            file.status in "AR"
            and re.fullmatch(_JUNK, file.name)
            and not kinds.is_test(file.path[: -len(file.name)])
        ):
            yield Flag("warn", say("looks like a throwaway file"), file.path)
