"""The operator's own rules, and what each one matches."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, get_args

from sofagent_tui.core.policy.parts import within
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

    def applies(self, call: Call, workspace: str) -> bool:
        """Whether vendor, tool and workspace match."""
        return (
            (not self.vendors or call.vendor in self.vendors)
            and (not self.tools or any(_is_tool(call.tool, tool) for tool in self.tools))
            and (not self.workspaces or workspace in map(_real, self.workspaces))
        )

    def leads(self, words: Sequence[str]) -> bool:
        """Whether a command starts with one of its own, word for word. This strict match is for passing."""
        return any(list(words if self.exact else words[: len(each)]) == each for each in self.commands)

    def catches(self, words: Sequence[str]) -> bool:
        """Whether a command is one of its own, wherever the options stand. This is for stopping."""
        if self.exact:
            return self.leads(words) or self.leads([os.path.basename(words[0]), *words[1:]])
        return any(_resembles(words, command) for command in self.commands)

    def lies_below(self, folder: str) -> bool:
        return any(base and within(_real(base), folder) for _written, base, _regex in self.paths)

    def matcher(self, workspace: str) -> Callable[[str], bool]:
        """Tells whether a real path is one of its own. A folder's path ends with a slash."""
        patterns = [
            ((_real(base) if base else workspace).rstrip("/") + "/", re.compile(regex, re.DOTALL))
            for _written, base, regex in self.paths
        ]
        return lambda path: any(
            (path + "/").startswith(folder) and regex.search(path[len(folder) :])
            for folder, regex in patterns
        )


def _real(folder: str) -> str:
    return os.path.realpath(os.path.expanduser(folder))


def _is_tool(tool: str, pattern: str) -> bool:
    return tool.startswith(pattern[:-1]) if pattern.endswith("*") else tool == pattern


def _resembles(words: Sequence[str], command: Sequence[str]) -> bool:
    if os.path.basename(words[0]) != os.path.basename(command[0]):
        return False
    if not _options(command) <= _options(words):
        return False
    wanted = [word for word in command[1:] if not word.startswith("-")]
    for before, word in zip(words, words[1:], strict=False):
        if wanted and word == wanted[0]:
            del wanted[0]
        # A word after an option may be that option's value, as in `kubectl -n shop delete`.
        elif wanted and not word.startswith("-") and not before.startswith("-"):
            return False
    return not wanted


def _options(words: Sequence[str]) -> set[str]:
    """`-rf` is `-r` and `-f`, and `--force=yes` is also `--force`."""
    options: set[str] = set()
    for word in words[1:]:
        if word.startswith("--"):
            options.update((word, word.partition("=")[0]))
        elif word.startswith("-"):
            options.update(word[1:])
    return options
