"""Splitting a line of shell into its commands.

The gate's parser wants a whole, valid script and gives up on anything else. An audit meets fragments: half
an `if`, a line of a Makefile, a string in a program. This reads what it can of them, in linear time.
"""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.shell.wrappers import LONGEST_NAME, OWN_OPERANDS, WRAPPERS, wrapper_named

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")
_DEPTH = 3
_INNER = r"[$<]\((?:[^()]|\([^()]*+\))*+\)|`[^`]*+`"
_TOKEN = (
    rf"""(?P<word>(?:(?!\d>)[^\s|&;()<>"'\\$`]++|\\.|'[^']*+'?|"(?:[^"\\]|\\.)*+"?|{_INNER}|[$`])++)"""
    r"|(?P<out>[\d&]?>[>&|]?)|(?P<into><+)|(?P<pipe>\|&?(?!\|))|(?P<end>\|\||[;&\n])"
)
_KEYWORDS = {"if", "then", "else", "elif", "do", "while", "until", "!", "{", "run", "cmd", "call", "$sudo"}
_SUDO_VARIABLES = ("${sudo}", "$(sudo)")
"""How scripts and Makefiles write a `sudo` that may be left out."""


class Command(NamedTuple):
    name: str
    """In lower case, without its folder, and without `sudo` and the like before it."""
    args: list[str]
    inputs: list[str]
    outputs: list[str]
    """Where `<` and `>` lead."""
    fed_by: Command | None
    """The command before it in a pipe."""
    span: tuple[int, int] = (0, 0)
    """Where it stands in the line, with the commands that feed it."""

    @property
    def operands(self) -> list[str]:
        return [arg for arg in self.args if not arg.startswith("-") or arg == "-"]

    def upstream(self) -> Iterator[Command]:
        """The nearest commands that feed it."""
        command = self.fed_by
        for _step in range(8):
            if command:
                yield command
                command = command.fed_by

    def written(self) -> list[str]:
        """The paths that it creates or changes."""
        operands = self.operands
        if self.name in ("cp", "mv", "install", "ln", "rsync", "copy", "copy-item") and len(operands) > 1:
            return [*self.outputs, operands[-1]]
        in_place = self.name == "sed" and any(arg.startswith(("-i", "--in-place")) for arg in self.args)
        if in_place or self.name in ("tee", "add-content", "set-content"):
            return [*self.outputs, *(operands[1:] if in_place else operands)]
        if self.name in ("curl", "wget"):
            pairs = zip(self.args, self.args[1:], strict=False)
            return [
                *self.outputs,
                *(to for flag, to in pairs if re.fullmatch("-[a-zA-Z]*[oO]|--output", flag)),
            ]
        return self.outputs


def commands(line: str, depth: int = 0) -> list[Command]:
    """Every command of a line, those inside `$(…)`, `sh -c` and `find -exec` too."""
    found: list[Command] = []
    parts: dict[str, list[str]] = {"word": [], "into": [], "out": []}
    target, fed_by, start = "word", None, None
    for token in re.finditer(_TOKEN, line + "\n;", re.DOTALL):
        kind, start = token.lastgroup or "", token.start() if start is None else start
        if kind == "word":
            parts[target].append(_unquoted(token[0]))
            target = "word"
            if depth < _DEPTH and token[0][0] != "'" and ("(" in token[0] or "`" in token[0]):
                for inner in re.findall(_INNER, token[0].replace("\\`", "")):
                    within = commands(inner.lstrip("$<")[1:-1], depth + 1)
                    found += (command._replace(span=token.span()) for command in within)
        elif kind in parts:
            target = kind
        else:
            command = _command(parts["word"], parts["into"], parts["out"], fed_by)
            if command.name or command.outputs:
                started = _started_by(command, depth) if depth < _DEPTH else ()
                found += (each._replace(span=(start, token.start())) for each in (command, *started))
            parts, target = {"word": [], "into": [], "out": []}, "word"
            fed_by, start = (command, start) if kind == "pipe" else (None, None)
    if start is not None:  # A quote that is never closed has taken the last separator with it.
        last = _command(parts["word"], parts["into"], parts["out"], fed_by)
        found.append(last._replace(span=(start, len(line))))
    return found


def _unquoted(word: str) -> str:
    if "'" not in word and '"' not in word:
        return word
    pieces = r"""'([^']*+)'?|"((?:[^"\\]|\\.)*+)"?"""
    return re.sub(pieces, lambda match: match[1] or (match[2] or "").replace('\\"', '"'), word)


def _command(words: list[str], inputs: list[str], outputs: list[str], fed_by: Command | None) -> Command:
    """Finds the program among `words`, behind any keywords, assignments and wrappers."""
    rest, name = deque(words), ""
    while rest:
        word = rest.popleft()
        if re.match(r"[A-Za-z_]\w*=|\d+[smh]?$", word):
            continue
        name = word.lstrip("@\\").rpartition("/")[2].lower().removesuffix(".exe")
        if name == "command" and rest and rest[0] in ("-v", "-V"):
            rest.popleft()
            break
        if wrapper := wrapper_named([name, *islice(rest, LONGEST_NAME - 1)]):
            _drop_wrapper(wrapper, rest)
        elif name in _SUDO_VARIABLES:
            _drop_wrapper("sudo", rest)
        elif name not in _KEYWORDS:
            break
    return Command(name, list(rest), inputs, outputs, fed_by)


def _drop_wrapper(wrapper: str, rest: deque[str]) -> None:
    """Takes what belongs to the wrapper off `rest`, the words after its first."""
    for _word in wrapper.split()[1:]:
        rest.popleft()
    while rest and rest[0].startswith("-"):
        # With a stand-in after it, to see whether the option takes the next word as its value.
        option = Arguments([rest.popleft(), ""], WRAPPERS[wrapper])
        value = rest.popleft() if rest and not option.operands else ""
        if wrapper.startswith("uv") and option.has("-m"):
            rest.extendleft(("-m", "python"))
        if wrapper == "env" and (lines := option.values("-S", "--split-string")):
            rest.extendleft(reversed((lines[0] or value).split()))
    for _operand in range(min(OWN_OPERANDS.get(wrapper, 0), len(rest))):
        rest.popleft()
    if wrapper == "flock" and rest and rest[0] == "-c":
        rest.appendleft("sh")


def _started_by(command: Command, depth: int) -> list[Command]:
    name, args = command.name, command.args
    if name == "find" and (starts := [at for at, arg in enumerate(args) if arg in ("-exec", "-execdir")]):
        return [_command(args[starts[0] + 1 :], [], [], None)]
    if name == "eval":
        return commands(" ".join(args), depth + 1)
    if name == "ssh" and len(args) > 1:
        return commands(args[-1], depth + 1)
    if name in (*SHELLS, "su", "powershell", "pwsh"):
        for flag, script in zip(args, args[1:], strict=False):
            if re.fullmatch(r"-[a-z]{0,4}c|-Command", flag):
                return commands(script, depth + 1)
        if (source := command.fed_by) and source.name in ("echo", "printf"):
            return commands(" ".join(source.operands), depth + 1)
    return []
