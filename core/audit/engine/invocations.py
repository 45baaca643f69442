"""What the new lines of a file would do: the shell commands in them, and the calls."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sofagent_tui.core.audit.engine.comments import without_comments
from sofagent_tui.core.audit.engine.file import REACH, File, Text
from sofagent_tui.core.audit.engine.shell import Command, commands

CALL_LIMIT = 600
"""How many characters of a call's arguments are read."""

_STARTS_PROGRAMS = (
    "system(",
    "system ",
    "popen",
    "subprocess",
    "child_process",
    "exec(",
    "execsync",
    "execfile",
    "execa",
    "spawn",
    "exec.command",
    "command::new",
    "processbuilder",
    "process.start",
    "passthru",
    "shelljs",
    "%x",
)
_LITERAL = r""""((?:[^"\\]|\\.)*+)"?|'((?:[^'\\]|\\.)*+)'?|`([^`]*+)`?"""
_MESSAGE = (
    r"\s*+(?:raise|throw|print|puts|console\.|log|fmt\.|e?println|System\.|sys\.std|warn|assert|expect)"
)
_LABELS = ("help=", "description=", "description: ", "message=", "message: ", "title=", "title: ")
_KEY = r"\s*+(?:- )?(?:(?P<key>[\w.-]{1,40})(?:: | = |=(?=[/\"']))\s*+)?"
_RUN_KEYS = r"(?i)run|script|command|cmd|shell|entrypoint|args|exec|install|build|start|raw|inline"
_SCHEDULE = (
    r"\s*+(?:@(?:reboot|hourly|daily|weekly|monthly|yearly)"
    r"|(?:[\d*][\d*/,-]{0,30}\s{1,8}){4}[\d*][\d*/,-]{0,30})\s+(?:root\s+)?"
)


class Run(NamedTuple):
    line: int
    command: Command
    live: bool
    """The file runs it. If not, it is a string that reads like a command."""


class Call(NamedTuple):
    line: int
    text: str
    """From where the pattern matched to the end of the arguments."""
    offset: int
    live: bool
    """It is code. If not, it stands inside a string."""


def runs(file: File, cues: Sequence[str]) -> Iterator[Run]:
    """The commands on those new lines that hold one of the lower-case `cues`."""
    if not _may_act(file, cues):
        return
    scripted = file.language in ("shell", "settings")
    live = scripted or file.name in ("package.json", "composer.json") or file.code.mentions(_STARTS_PROGRAMS)
    lines, done, before = file.code.lines, -1, None
    for index in file.code.holding(cues):
        if index <= done:
            continue
        first = last = index
        while first > done + 1 and _goes_on(lines[first - 1], scripted):
            first -= 1
        while last + 1 < len(lines) and _goes_on(lines[last], scripted):
            last += 1
        done = last
        if file.first_added(first + 1, last + 1) and not _in_description(file, first):
            before = _commands_before(file, cues) if before is None else before
            for line, command in _new_commands(file, first, last, scripted):
                if _deed(command) not in before:
                    yield Run(line, command, live)


def _commands_before(file: File, cues: Sequence[str]) -> set[object]:
    """What the lines ran that the change took out of a script. To write one of them anew adds nothing."""
    if file.language != "shell" or file.recast or not file.removed:
        return set()
    old = without_comments("\n".join(file.old_lines) + "\n", "shell").split("\n")
    gone = (line for line in {*old}.difference(file.code.lines) if any(cue in line.lower() for cue in cues))
    return {_deed(command) for line in gone for command in commands(line)}


def _deed(command: Command) -> object:
    """What a command does, whatever wraps it and wherever its output is thrown away."""
    return tuple(
        (
            each.name,
            *each.args,
            "<",
            *each.inputs,
            ">",
            *(path for path in each.outputs if path != "/dev/null"),
        )
        for each in (command, *command.upstream())
    )


def _new_commands(file: File, first: int, last: int, scripted: bool) -> Iterator[tuple[int, Command]]:
    """Of one statement. An edit to a long `RUN a && b` does not make its other commands new."""
    parts = [part.strip().removesuffix("\\") for part in file.code.lines[first : last + 1]]
    statement, text = Text(parts, range(first + 1, last + 2)), " ".join(parts)
    for script in _unwrapped(text, file.language) if scripted else _literals(text):
        shift = len(text) - len(script) if text.endswith(script) else None
        for command in commands(script):
            start, end = (0, len(text)) if shift is None else (shift + at for at in command.span)
            # The separator after a command may stand on the next line.
            while end > start + 1 and not text[end - 1 : end].strip():
                end -= 1
            if line := file.first_added(statement.line_at(start), statement.line_at(end - 1)):
                yield line, command


def calls(file: File, cues: Sequence[str], pattern: str) -> Iterator[Call]:
    """Where `pattern` matches code, if a line from there to the end of the arguments is new."""
    if not _may_act(file, cues):
        return
    code, search = file.code, re.compile(pattern).finditer
    for match in (found for near in file.near for found in search(code.text, *code.extent(near))):
        start = match.start()
        end = _closing(code.text, match.end()) if match[0].endswith("(") else match.end()
        if line := file.first_added(code.line_at(start), code.line_at(end)):
            before = code.text[max(0, start - 200) : start].rpartition("\n")[2]
            quoted = file.language != "shell" and len(before) < 200 and _inside_string(before)
            yield Call(line, code.text[start:end], start, not quoted)


def scheduled(line: str) -> str | None:
    """The command of a line in a crontab."""
    return line[match.end() :] if (match := re.match(_SCHEDULE, line)) else None


def _may_act(file: File, cues: Sequence[str]) -> bool:
    return file.language != "prose" and any(_holds(file.surroundings, cue) for cue in cues)


def _holds(text: str, cue: str) -> bool:
    """A cue that ends with a space is a whole word: `nc ` is not in `async `."""
    return cue in text and (
        cue[-1] != " " or bool(re.search("{0}(?<![a-z]{0})".format(re.escape(cue)), text))
    )


def _goes_on(line: str, scripted: bool) -> bool:
    ending = line.rstrip()
    if scripted:
        return ending.endswith(("\\", " |")) and not ending.endswith(": |")
    # One argument of a command to a line, as formatters write them.
    return len(ending) < 200 and bool(re.fullmatch(r"""\s*+(?:(["'])[^"']*+\1|[\w.]++),""", ending))


def _in_description(file: File, index: int) -> bool:
    """Whether a line of YAML belongs to a block of text that is there to be read."""
    if file.language != "settings":
        return False
    line = file.code.lines[index]
    margin = line[: len(line) - len(line.lstrip())]
    above = reversed(file.code.lines[max(0, index - REACH) : index])
    parent = next((text for text in above if text.strip() and not text.startswith(margin)), "")
    return bool(re.match(r"[\s-]*+(?:description|summary|body|notes?|help|message|msg|text): [|>]", parent))


def _unwrapped(text: str, language: str) -> list[str]:
    """The shell in a line of a script, a crontab, a Dockerfile or a YAML file."""
    if language == "settings" and (prefix := re.match(_KEY, text)):
        if prefix["key"] and not re.search(_RUN_KEYS, prefix["key"]):
            return []
        text = text[prefix.end() :]
        if text.startswith(('"', "'", "[")):
            return _literals(text)
    if re.match(r"(?:RUN|CMD|ENTRYPOINT) \[", text):
        return _literals(text)
    return [scheduled(text) or re.sub(r"^(?:Exec\w*=|RUN(?: --\S+)+ |[-+@]{1,2}(?=[a-z]))", "", text)]


def _literals(text: str) -> list[str]:
    """The strings in a line of code. Those of a list, such as `["chmod", "777", path]`, make one command."""
    if re.match(_MESSAGE, text) and not any(cue in text.lower() for cue in _STARTS_PROGRAMS):
        return []
    # A line inside a string of several lines.
    if re.fullmatch(r"[a-z]++ [^=(){};,]*+", text):
        return [text]
    lists: list[list[str]] = []
    end = 0
    for match in re.finditer(_LITERAL, text):
        if text.endswith(_LABELS, 0, match.start()):
            continue
        value = re.sub(r"""\\(["'])""", r"\1", match[1] or match[2] or match[3] or "")
        if not (lists and re.fullmatch(r", ?\[?f?|\)\.args?\(&?\[?", text[end : match.start()])):
            lists.append([])
        lists[-1].append(value)
        end = match.end()
    joined = (" ".join(f"'{word}'" for word in words) for words in lists if len(words) > 1)
    return [*joined, *(value for words in lists for value in words if " " in value)]


def _closing(text: str, start: int) -> int:
    depth, limit = 1, min(len(text), start + CALL_LIMIT)
    for bracket in re.compile("[()]").finditer(text, start, limit):
        depth += 1 if bracket[0] == "(" else -1
        if not depth:
            return bracket.end()
    return limit


def _inside_string(before: str) -> bool:
    rest = re.sub(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'""", "", before)
    return '"' in rest or "'" in rest
