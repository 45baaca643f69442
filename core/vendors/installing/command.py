"""The command line that an agent runs as its hook."""

from __future__ import annotations

import contextlib
import os
import shlex
import shutil
from typing import NamedTuple

from sofagent_tui.core.vendors.hook_terms import DEFAULT_WAIT, NO_CALL, WAKE
from sofagent_tui.core.vendors.table import VENDORS

CANNOT_RUN = "Denied because the sofagent-tui gate could not run. The operator can check it with its doctor."
# Exit 2 with a reason blocks a call for every vendor. It is a command of its own, and not a `{ }` group,
# because some run their hooks in the user's shell, which may be fish.
_BLOCK = " || /bin/sh -c " + shlex.quote(f'echo "{CANNOT_RUN}" >&2; exit 2')


class Hook(NamedTuple):
    program: tuple[str, ...]
    vendor: str
    flags: tuple[str, ...]
    """Those that say where our files are."""
    wait: float = DEFAULT_WAIT
    brief: bool = False

    def line(self, kind: str) -> str:
        """For an event of this kind. Only a call may be blocked: blocking a stop keeps the agent going."""
        if kind == "call":
            return self.plain(brief=False) + _BLOCK
        words = self._replace(wait=DEFAULT_WAIT).plain(self.brief and kind == "start")
        if kind == "wake":
            return f"{words} {WAKE}"
        if kind in ("outcome", "prompt", "stop"):
            return f"{words} {NO_CALL} || exit 1"  # Their replies carry the operator's messages.
        return f"{words} || exit 1" if kind == "start" else f"{words} >/dev/null || exit 1"

    def plain(self, brief: bool) -> str:
        wait = () if self.wait == DEFAULT_WAIT else ("--wait", f"{self.wait:.10g}")
        briefing = ("--brief",) if brief else ()
        return shlex.join((*self.program, "hook", self.vendor, *self.flags, *wait, *briefing))

    def missing_program(self) -> str | None:
        paths = (os.path.expandvars(os.path.expanduser(word)) for word in self.program if "=" not in word)
        for position, path in enumerate(paths):
            if (position == 0 or "/" in path) and not shutil.which(path):
                return path
        return None

    def flag(self, name: str) -> str | None:
        return dict(zip(self.flags, self.flags[1:], strict=False)).get(name)


def own_program() -> tuple[str, ...]:
    """Under `PYTHONPATH=.`, an agent could otherwise replace the gate by writing `sitecustomize.py`."""
    from sofagent_tui.core.env.programs import own_command

    words = own_command()
    # Started without our script, we may be found only through that variable. `env` takes `a=b` for another.
    shielded = len(words) == 1 and "=" not in words[0]
    return ("/usr/bin/env", "-u", "PYTHONPATH", "-u", "PYTHONHOME", *words) if shielded else tuple(words)


def read_hook(line: object) -> Hook | None:
    """What a command line says, if it runs our hook, whichever release or person wrote it."""
    if not isinstance(line, str) or "hook" not in line:
        return None
    try:
        words = shlex.split(line)
    except ValueError:
        return None
    at = next((n for n in range(1, len(words) - 1) if words[n] == "hook" and _is_us(words[n - 1])), None)
    if at is None or words[at + 1] not in VENDORS:
        return None
    rest = words[at + 2 : words.index("||", at) if "||" in words[at:] else None]
    flags = tuple(part for word in rest for part in (word.split("=", 1) if word[:2] == "--" else [word]))
    hook = Hook(tuple(words[:at]), words[at + 1], flags, brief="--brief" in flags)
    with contextlib.suppress(ValueError):
        hook = hook._replace(wait=float(hook.flag("--wait") or DEFAULT_WAIT))
    return hook


def failing_with(line: str, reply: str) -> str:
    """A call's line that on failure leaves `reply` alone on stderr, for a vendor that reads JSON there."""
    script = f'echo "{CANNOT_RUN}"; echo {shlex.quote(reply)} >&2; exit 2'
    return f"{line.removesuffix(_BLOCK)} 2>/dev/null || {shlex.join(('/bin/sh', '-c', script))}"


def blocks_on_failure(line: str) -> bool:
    return "exit 2" in line.partition("||")[2]


def _is_us(word: str) -> bool:
    return os.path.basename(word) in ("sofagent-tui", "sofagent_tui.tui.cli")
