"""Takes the variables and wrappers off a command, such as `A=1 sudo uv run`, to find the command inside."""

from __future__ import annotations

import os

from sofagent_tui.core.policy.marks import OUTPUT, UNRESOLVED, is_known, unmarked
from sofagent_tui.core.policy.parts import (
    MAX_PATH,
    Part,
)
from sofagent_tui.core.policy.shell.collecting import Collected
from sofagent_tui.core.policy.shell.keys import KEY_VARIABLES
from sofagent_tui.core.policy.shell.names import FOLDER_OPTIONS, IDLE_OPTIONS
from sofagent_tui.core.policy.shell.readers import not_read_only
from sofagent_tui.core.policy.shell.runners import wrapping
from sofagent_tui.core.policy.shell.tree import is_name
from sofagent_tui.core.policy.shell.variables import is_harmless

_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")


class Unwrapped:
    """A command as its wrappers are taken off."""

    def __init__(self, words: list[str], folder: str, fed: str) -> None:
        self.words, self.folder, self.fed = words, folder, fed
        self.prefix: list[str] = []
        """The wrappers and variables that matter, which a waiver or a rule must name too."""
        self.assigned: list[str] = []
        """Every `NAME=value` word before the command, the harmless ones too."""
        self.layers: list[tuple[str, ...]] = []
        self.wrappers: list[list[str]] = []
        """Each wrapper that matters, with all the words that follow it."""
        self.only_reads = False
        """The command inside the wrappers is known to be read-only."""
        self.nameable = True
        self.spelt = ""
        """The program as the line has it."""


class Unwrapper:
    def __init__(self, found: Collected) -> None:
        """What the wrappers themselves touch is added to `found`."""
        self._found = found

    def unwrapped(self, assignments: list[str], words: list[str], folder: str, fed: str) -> Unwrapped:
        run = Unwrapped([*assignments, *words], folder, fed)
        self._assignments(run, len(assignments))
        while run.words and self._unwrap(run):
            pass
        return run

    def _assignments(self, run: Unwrapped, count: int) -> None:
        run.assigned += run.words[:count]
        for assignment in run.words[:count]:
            if not (is_known(assignment) and is_harmless(assignment)):
                run.prefix.append(assignment)
                name, _equals, value = assignment.partition("=")
                keys = value.split(":") if name in KEY_VARIABLES else []
                used = tuple(touch for key in keys for touch in self._found.touches("use", key, run.folder))
                self._found.parts.append(Part(used or self._found.protected_only(value, run.folder)))
        run.words = run.words[count:]

    def _unwrap(self, run: Unwrapped) -> bool:
        """Takes off the outermost wrapper, if there is one."""
        run.layers.append(tuple(map(unmarked, run.words)))
        run.spelt = unmarked(run.words[0])
        run.words = [self._program(run.words[0], run.folder), *run.words[1:]]
        self._leading_options(run)
        run.layers.append(tuple(map(unmarked, run.words)))
        if run.words[:2] in (["command", "-v"], ["command", "-V"]):
            run.words = ["which", *run.words[2:]]
        program = os.path.basename(run.words[0])
        if not (wrapped := wrapping([program, *run.words[1:]])) or not wrapped.inner:
            run.nameable &= not wrapped
            return False
        arguments = wrapped.arguments
        if not wrapped.transparent or not self._found.is_stock(run.words[0], run.folder):
            run.prefix += [run.words[0], *wrapped.own[1:]]
            # With a command after it, `env` shows no variable.
            if wrapped.runner != "env":
                run.wrappers.append(run.words)
        elif not all(map(is_known, wrapped.own)):
            self._found.park(UNRESOLVED, "read")
        for how, word in arguments.files:
            self._found.parts.append(Part(self._found.touches(how, word, run.folder)))
        if arguments.strange:
            run.nameable = False
            self._found.check_mentions(" ".join(wrapped.inner))
        if wrapped.runner in ("env", "sudo", "uv run"):
            for folder in arguments.values(
                "-D" if wrapped.runner == "sudo" else "-C", "--chdir", "--directory"
            ):
                self._move(run, folder)
        run.words = wrapped.inner
        if wrapped.runner == "xargs":
            run.words = [*run.words, *(word + OUTPUT for word in run.fed.split()[:100] or ["…"])]
        if wrapped.runner in ("env", "sudo", "time", "cross-env"):
            count = next((n for n, word in enumerate(run.words) if not is_assignment(word)), len(run.words))
            self._assignments(run, count)
            if not run.words:
                self._found.park(not_read_only(program), "secret")
        return True

    def _program(self, word: str, folder: str) -> str:
        """One spelling for one program, wherever the line runs."""
        if "/" not in word or not is_known(word) or len(word) > MAX_PATH:
            return word
        if os.path.dirname(word) in _SYSTEM_FOLDERS:
            return os.path.basename(word)
        above, name = os.path.split(os.path.join(folder, word))
        path = os.path.join(os.path.realpath(above), name)
        self._found.parts.append(Part(self._found.protected_only(path, folder)))
        short = self._found.workspace.short(path) if self._found.workspace.holds(path) else path
        return short if "/" in short else "./" + short

    def _leading_options(self, run: Unwrapped) -> None:
        program, rest = run.words[0], run.words[1:]
        while rest:
            if rest[0] in FOLDER_OPTIONS.get(program, ()) and rest[1:]:
                self._move(run, rest[1])
                del rest[:2]
            elif rest[0] in IDLE_OPTIONS.get(program, ()):
                del rest[0]
            else:
                break
        run.words = [program, *rest]

    def _move(self, run: Unwrapped, word: str) -> None:
        unsure = None if is_known(word) else UNRESOLVED
        self._found.parts.append(
            Part(self._found.touches("list", word, run.folder), unsure, effects=("read",))
        )
        run.folder = os.path.realpath(os.path.join(run.folder, unmarked(word)))


def is_assignment(word: str) -> bool:
    return "=" in word and is_name(word.partition("=")[0])
