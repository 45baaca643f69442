"""Where each value stands in a settings file, so that one can be changed and every other byte kept.

Agents accept different dialects of JSON. This reads the widest, JSON5, and notes what goes beyond plain JSON.
"""

from __future__ import annotations

import contextlib
import json
import re
from typing import Any, NamedTuple, NoReturn

from sofagent_tui.core.base.fullwidth import mistyped
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import AnyPath
from sofagent_tui.core.files.jsonfile import MAX_DEPTH

_SPACE = re.compile(r"[ \t\r\n]*")
_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)
_ATOM = re.compile(r""""(?:[^"\\\r\n]|\\\r\n|\\.)*+"|'(?:[^'\\\r\n]|\\\r\n|\\.)*+'|[\w$.+-]+""", re.DOTALL)
_LOOSE_NUMBER = re.compile(r"[+-]?(Infinity|NaN|0[xX][\da-fA-F]+|(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)")
_ESCAPE = re.compile(r"\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|\r\n|.)", re.DOTALL)
_ESCAPES = {"b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "0": "\0", "\n": "", "\r\n": ""}


class Node(NamedTuple):
    start: int
    end: int
    value: Any
    items: tuple[Item, ...] = ()


class Item(NamedTuple):
    """A member of an object, or an element of a list."""

    key: str | int
    start: int
    node: Node
    comma: int | None


def parse(text: str, file: AnyPath) -> tuple[Node, dict[str, int]]:
    """The top object, and the first line of each of `comment`, `comma`, `duplicate` and `json5`."""
    reader = _Reader(text, file)
    root = reader.node(0)
    if reader.skip() < len(text):
        reader.unexpected()
    if not isinstance(root.value, dict):
        raise FileError(file, say("not a JSON object"), 1)
    return root, reader.liberties


class _Reader:
    def __init__(self, text: str, file: AnyPath) -> None:
        self.text, self.file, self.at = text, file, 0
        self.liberties: dict[str, int] = {}

    def node(self, depth: int) -> Node:
        start = self.skip()
        if depth > MAX_DEPTH:
            raise FileError(
                self.file, say("nested deeper than the limit of {n} levels", n=MAX_DEPTH), self.line()
            )
        if not (closing := "}" if self.take("{") else "]" if self.take("[") else ""):
            value = self.atom()
            return Node(start, self.at, value)
        items: list[Item] = []
        values: dict[str | int, Any] = {}
        while not self.take(closing):
            if items and items[-1].comma is None:
                self.unexpected()
            begin, key = self.at, self.key() if closing == "}" else len(items)
            if key in values:
                self.note("duplicate")
            node = self.node(depth + 1)
            values[key] = node.value
            items.append(Item(key, begin, node, self.at - 1 if self.take(",") else None))
        if items and items[-1].comma is not None:
            self.note("comma")
        return Node(start, self.at, values if closing == "}" else list(values.values()), tuple(items))

    def key(self) -> str:
        key: str = self.atom(is_key=True)
        if not self.take(":"):
            self.unexpected()
        return key

    def atom(self, is_key: bool = False) -> Any:
        if not (match := _ATOM.match(self.text, self.at)):
            self.unexpected()
        word = match[0]
        quoted, self.at = word[0] in "\"'", match.end()
        if (quoted or not is_key) and not word.endswith(("NaN", "Infinity")):
            with contextlib.suppress(ValueError):
                return json.loads(word)
        self.note("json5")
        if quoted:
            return _ESCAPE.sub(_unescape, word[1:-1])
        if is_key:
            return word
        if not _LOOSE_NUMBER.fullmatch(word):
            self.at = match.start()
            self.unexpected()
        return int(word, 16) if "x" in word.lower() else float(word)

    def take(self, mark: str) -> bool:
        if found := self.text.startswith(mark, self.skip()):
            self.at += 1
        return found

    def skip(self) -> int:
        while space := _SPACE.match(self.text, self.at):
            self.at = space.end()
            if not (comment := _COMMENT.match(self.text, self.at)):
                break
            self.note("comment")
            self.at = comment.end()
        return self.at

    def note(self, liberty: str) -> None:
        if liberty not in self.liberties:
            self.liberties[liberty] = self.line()

    def line(self) -> int:
        return self.text.count("\n", 0, self.at) + 1

    def unexpected(self) -> NoReturn:
        found = self.text[self.at : self.at + 12].partition("\n")[0].rstrip()
        plain = say("unexpected '{text}'", text=found) if found else say("it ends too early")
        cause = mistyped(found[:1]) or plain
        raise FileError(self.file, say("not valid JSON: {cause}", cause=cause), self.line())


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if len(code) > 2 else _ESCAPES.get(code, code)
