"""Whether the commit that a hook is called for amends the last one.

Git tells a commit-msg hook nothing of that, so the answer is read from the command line of the git above us.
"""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence

_GIT_VALUE_OPTIONS = ("-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source")
_COMMIT_VALUE_OPTIONS = (
    *("--message", "--file", "--template", "--reedit-message", "--reuse-message", "--fixup", "--squash"),
    *("--author", "--date", "--trailer", "--cleanup", "--pathspec-from-file"),
)
_ENDS_IN_VALUE_OPTION = re.compile(r"-[^-mFcCtSu]*[mFcCt]")


def is_amending() -> bool:
    """False also where no git is above us, as under a program that makes commits by itself."""
    import psutil

    with contextlib.suppress(psutil.Error):
        for process in psutil.Process().parents():
            if process.name() == "git":
                return asks_to_amend(process.cmdline())
    return False


def asks_to_amend(argv: Sequence[str]) -> bool:
    """Whether this is `git commit --amend`. The command behind an alias is a process of its own."""
    words, amends = iter(argv[1:]), False
    for word in words:
        if word in _GIT_VALUE_OPTIONS:
            next(words, None)
        elif not word.startswith("-"):
            if word != "commit":
                return False
            break
    for word in words:
        if word == "--":
            break
        # Git takes any start of a long option that fits no other.
        if word.startswith(("--am", "--no-am")):
            amends = word.startswith("--am")
        elif _ENDS_IN_VALUE_OPTION.fullmatch(word) or (
            word.startswith("--") and any(option.startswith(word) for option in _COMMIT_VALUE_OPTIONS)
        ):
            next(words, None)
    return amends
