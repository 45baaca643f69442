"""Puts values where a template says `{{ name }}`. Nothing is evaluated, and a value is never read again.

In YAML and JSON a value must not become structure. So each placeholder first becomes a harmless word, the
scalars that hold such words are written anew, and the result must parse to exactly what was meant.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.yamlfile import parse_yaml
from sofagent_tui.core.hub.params import NAME, PARAMS, Value, as_text
from sofagent_tui.core.hub.template import LIMITS
from sofagent_tui.core.hub.tree import Tree, TreeItem

_PLACEHOLDER = re.compile(rf"\{{\{{[ \t]{{0,8}}({NAME})[ \t]{{0,8}}\}}\}}")
_FRONT_MATTER = re.compile(r"---\n.*?\n(?=---(?:\n|\Z))", re.S)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def is_structured(path: str) -> bool:
    return path.lower().endswith((".yml", ".yaml", ".json"))


def text_in(entry: TreeItem) -> str | None:
    """A file's text, or None if it is not text."""
    try:
        text = decode(entry.data, "")
    except FileError:
        return None
    return None if "\0" in text else text


def placeholders(text: str) -> Iterator[tuple[str, int]]:
    """The name of each placeholder in `text`, with its line number."""
    for number, line in enumerate(text.split("\n") if "{{" in text else (), 1):
        yield from ((name, number) for name in _PLACEHOLDER.findall(line))


def without_placeholders(text: str) -> str:
    return _PLACEHOLDER.sub("null", text)


def fill(files: Tree, values: Mapping[str, Value]) -> Tree:
    """The files with their placeholders filled in.

    A file with no placeholder stays the same, byte for byte.
    """
    filled, size = dict(files), sum(len(entry.data) for entry in files.values())
    sizes = {name: len(as_text(value).encode()) for name, value in values.items()}
    for path, entry in files.items():
        text = text_in(entry) if values and path != PARAMS else None
        used = [sizes[name] for name, _line in placeholders(text or "") if name in values]
        if (size := size + sum(used)) > LIMITS.size:
            raise FileError(path, say("filled in, it passes the limit of {size} MB", size=LIMITS.size >> 20))
        if text and used:
            filled[path] = TreeItem(entry.mode, fill_text(path, text, values).encode())
    return filled


def fill_text(path: str, text: str, values: Mapping[str, Value]) -> str:
    words = _Words(values)
    if is_structured(path):
        return _fill_yaml(path, words.mark(text), words)
    front = _FRONT_MATTER.match(text) if path.lower().endswith(".md") else None
    head, body = (front[0], text[front.end() :]) if front else ("", text)
    return _fill_yaml(path, words.mark(head), words) + words.spell(words.mark(body))


class _Words:
    """The words that stand in for placeholders while a file is parsed."""

    def __init__(self, values: Mapping[str, Value]) -> None:
        stem = "w" + os.urandom(8).hex()
        self._words = {name: f"{stem}n{number}w" for number, name in enumerate(values)}
        self._values = {self._words[name]: value for name, value in values.items()}
        self._pattern = re.compile(rf"{stem}n\d+w")

    def mark(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda match: self._words.get(match[1], match[0]), text)

    def texts_in(self, text: str) -> list[str]:
        return [as_text(self._values[word]) for word in self._pattern.findall(text)]

    def spell(self, text: str) -> str:
        return self._pattern.sub(lambda match: as_text(self._values[match[0]]), text)

    def spell_on_one_line(self, text: str) -> str:
        return self._pattern.sub(lambda match: _escaped(as_text(self._values[match[0]])), text)

    def meaning(self, data: Any) -> Any:
        """Parsed data with the values in place of the words.

        A word that is a whole scalar takes its value's type. Anywhere else it is part of a text.
        """
        if isinstance(data, dict):
            return {self.meaning(key): self.meaning(value) for key, value in data.items()}
        if isinstance(data, list):
            return [self.meaning(item) for item in data]
        if not isinstance(data, str):
            return data
        return self._values[data] if data in self._values else self.spell(data)


def _fill_yaml(path: str, marked: str, words: _Words) -> str:
    try:
        before = parse_yaml(marked, path).data
    except FileError:
        # It has no structure to keep, and the check reports that.
        return words.spell_on_one_line(marked)
    try:
        pieces: list[str] = []
        position = 0
        for token in yaml.scan(marked, yaml.CSafeLoader):
            if isinstance(token, yaml.ScalarToken) and words.texts_in(token.value):
                start, end = token.start_mark.index, token.end_mark.index
                pieces += words.spell_on_one_line(marked[position:start]), _scalar(token, marked, words)
                position = end
        filled = "".join(pieces) + words.spell_on_one_line(marked[position:])
        # Compared as text, because .nan differs from itself and 1 equals true.
        if repr(parse_yaml(filled, path).data) == repr(words.meaning(before)):
            return filled
    except (yaml.YAMLError, TypeError, FileError):
        pass
    raise FileError(path, say("a placeholder stands where its value cannot, as in a key, a tag or an anchor"))


def _scalar(token: yaml.ScalarToken, marked: str, words: _Words) -> str:
    """The scalar written anew, on as many lines as before, so that a problem's line is the template's."""
    source, value = marked[token.start_mark.index : token.end_mark.index], words.meaning(token.value)
    texts, block = words.texts_in(source), token.style in ("|", ">")
    simple = all(text and text == text.strip() == _escaped(text) for text in texts)
    if block and simple and value == words.spell(token.value):
        return words.spell(source)
    literal = as_text(value) if isinstance(value, float) else _escaped(json.dumps(value, ensure_ascii=False))
    breaks = "\n" * source.count("\n")
    goes_on = breaks and not block and marked[token.end_mark.index :][:1] != "\n"
    return literal + breaks + " " * (token.end_mark.column if goes_on else 0)


def _escaped(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: json.dumps(match[0])[1:-1].replace("\x7f", "\\u007f"), text)
