"""The shell line that joins a hook which others share. It holds no path of this machine."""

from __future__ import annotations

import re

SCRIPT = "sofagent-tui/commit-msg"
"""Where the line looks for our script, below git's own folder."""
LINE = (
    f'sofagent_tui="$(git rev-parse --git-common-dir)/{SCRIPT}"; '
    '[ ! -e "$sofagent_tui" ] || "$sofagent_tui" "$1" || exit 1'
)

_ADDED = f"# Audits the commit in a clone where `sofagent-tui connect git` was run.\n{LINE}\n"
_NEW_FILE = "#!/bin/sh\n# Made by sofagent-tui. Other checks may follow.\n"
_STARTS_SCRIPT = re.compile(rf"^[^#\n]*{SCRIPT}", re.MULTILINE)
_SHELL = re.compile(r"#!.*[/ ](?:ba|da|a|k|z)?sh\b")
# Husky 8's first command runs the whole file a second time, so ours must come after it.
_OPENING = re.compile(r"(?:[ \t]*(?:#.*|(?:\.|source) .*/husky\.sh.*|\r?)\n)*")


def has_line(text: str) -> bool:
    return bool(_STARTS_SCRIPT.search(text))


def with_line(text: str | None) -> str | None:
    """A hook with the line added, or a new hook for None. The answer is None if the hook is no shell script.

    The line comes before the hook's own commands, which may `exit`, and whose last gives the hook's result.
    """
    if text is None:
        return _NEW_FILE + _ADDED
    if "\0" in text or (text.startswith("#!") and not (_SHELL.match(text) and "\n" in text)):
        return None
    opening = _OPENING.match(text)
    at = opening.end() if opening else 0
    return text[:at] + _ADDED + text[at:]


def without_line(text: str) -> str | None:
    """A hook without what `with_line` added, or None if that made all of it."""
    rest = text.replace(_ADDED, "", 1)
    return None if rest == _NEW_FILE else rest
