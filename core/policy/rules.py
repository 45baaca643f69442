"""The operator's own rules, and what each one matches."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.patterns import is_named
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import places_of, project_of
from sofagent_tui.core.policy.parts import folded, within
from sofagent_tui.core.vendors.call import Call

Action = Literal["pass", "park", "refuse"]
ACTIONS: tuple[Action, ...] = get_args(Action)


class Rule(NamedTuple):
    """All of its conditions must hold. A condition holds if it is empty, or one of its items matches."""

    action: Action
    line: int
    vendors: list[str]
    tools: list[str]
    commands: list[list[str]]
    exact: bool
    paths: list[list[str]]
    """For each: the pattern as written, its base folder (empty for the workspace), and a regex below that."""
    workspaces: list[str]
    reason: str
    projects: list[str]
    effects: list[Effect]
    domains: list[str]

    def applies(self, call: Call) -> bool:
        """Whether vendor and tool match."""
        return (not self.vendors or call.vendor in self.vendors) and (
            not self.tools or any(is_named(call.tool, tool) for tool in self.tools)
        )

    def holds_in(self, folder: str) -> bool:
        """Whether its workspace and project match a folder. Both follow into worktrees and submodules."""
        if not (self.workspaces or self.projects):
            return True
        checkouts = [checkout for checkout, _below in self._checkouts(folder)] or [folder]
        projects = [each if _is_pattern(each) else project_of(_real(each)) for each in self.projects]
        return all(
            not named or any(self._is_folder(checkout, each) for each in named for checkout in checkouts)
            for named in (self.workspaces, projects)
        )

    def names_domain(self, host: str) -> bool:
        return any(host.endswith(each[1:]) if each[0] == "*" else host == each for each in self.domains)

    def leads(self, words: Sequence[str]) -> bool:
        """Whether a command starts with one of its own, word for word. This strict match is for passing."""
        return any(list(words if self.exact else words[: len(each)]) == each for each in self.commands)

    def catches(self, words: Sequence[str]) -> bool:
        """Whether a command is one of its own, wherever the options stand. This is for stopping."""
        if self.exact:
            return self.leads(words) or self.leads([os.path.basename(words[0]), *words[1:]])
        return any(_resembles(words, command) for command in self.commands)

    def lies_below(self, folder: str) -> bool:
        return any(
            base and within(folded(_real(base)), folded(folder)) for _written, base, _regex in self.paths
        )

    def matcher(self, workspace: str) -> Callable[[str], bool]:
        """Tells whether a real path is one of its own. A folder's path ends with a slash.

        A file of a worktree or a submodule also counts as the file that it stands for in the checkouts above.
        """
        patterns = [
            (base and self._form(_real(base)).rstrip("/") + "/", self._compiled(regex))
            for _written, base, regex in self.paths
        ]
        project = project_of(workspace)
        known: dict[str, list[tuple[str, str]]] = {}

        def matches(path: str) -> bool:
            # Relative patterns start from the call's workspace, and from each checkout of its project.
            names = [(workspace, path[len(workspace.rstrip("/")) + 1 :])] if within(path, workspace) else []
            if (folder := os.path.dirname(path)) not in known:
                known[folder] = self._checkouts(folder)
            above = known[folder]
            others = [(top, below + path[len(above[0][0]) + 1 :]) for top, below in above]
            if any(top == project for top, _name in others):
                names += others
            wholes = [self._form(each) for each in (path, *(f"{top}/{name}" for top, name in others))]
            return any(
                any((whole + "/").startswith(base) and regex.search(whole[len(base) :]) for whole in wholes)
                if base
                else any(regex.search(self._form(name)) for _top, name in names)
                for base, regex in patterns
            )

        return matches

    def _checkouts(self, folder: str) -> list[tuple[str, str]]:
        return places_of(root) if (root := git_root(folder)) else []

    def _form(self, path: str) -> str:
        """A rule that stops a call compares paths as a Mac's disk does. One that passes compares exactly."""
        return path if self.action == "pass" else folded(path)

    def _compiled(self, regex: str) -> re.Pattern[str]:
        if self.action == "pass":
            return re.compile(regex, re.DOTALL)
        # The pattern's own syntax is ASCII, and must keep its case.
        spelt = "".join(char if char.isascii() else folded(char) for char in regex)
        return re.compile(spelt, re.DOTALL | re.IGNORECASE)

    def _is_folder(self, folder: str, named: str) -> bool:
        folder, named = self._form(folder), self._form(_real(named))
        if folder == named or not _is_pattern(named):
            return folder == named
        from pathlib import PurePosixPath

        return PurePosixPath(folder).match(named)


def _is_pattern(folder: str) -> bool:
    return "*" in folder or "?" in folder


def _real(folder: str) -> str:
    return os.path.realpath(os.path.expanduser(folder))


def _resembles(words: Sequence[str], command: Sequence[str]) -> bool:
    if not is_named(os.path.basename(words[0]), os.path.basename(command[0])):
        return False
    given = _options(words)
    if not all(any(is_named(option, each) for option in given) for each in _options(command) - {"*"}):
        return False
    wanted = [word for word in command[1:] if not word.startswith("-")]
    for before, word in zip(words, words[1:], strict=False):
        if wanted and is_named(word, wanted[0]):
            del wanted[0]
        # A word after an option may be that option's value, as in `kubectl -n shop delete`.
        elif wanted and not word.startswith("-") and not before.startswith("-"):
            return False
    return not wanted


def _options(words: Sequence[str]) -> set[str]:
    """The options that a command is given, each by itself.

    `-rf` is `-r` and `-f`, and `--force=yes` is also `--force`.
    """
    options: set[str] = set()
    for word in words[1:]:
        if word.startswith("--"):
            options.update((word, word.partition("=")[0]))
        elif word.startswith("-"):
            options.update(word[1:])
    return options
