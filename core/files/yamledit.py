"""Works out the smallest change to a YAML text that sets one value. The caller checks the result."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

import yaml

from sofagent_tui.core.files.yamlfile import parse_yaml


class Splice(NamedTuple):
    """`text` takes the place of the characters from `start` to `stop`."""

    start: int
    stop: int
    text: str


def setting(text: str, trail: Sequence[str], value: object) -> Splice:
    """The change that gives the key at `trail` this value, adding the keys that are missing.

    `text` must have passed `parse_yaml`.
    """
    root = yaml.compose(text, yaml.CSafeLoader)
    if not isinstance(root, yaml.MappingNode):
        return _new_lines(text, len(text), 0, trail, value)
    return _in_mapping(text, root, trail, value, top=True)


def one_line(value: object) -> str:
    """A value as YAML on one line, in quotes only where it needs them."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{one_line(key)}: {one_line(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(one_line, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if re.fullmatch(r"[A-Za-z/][\w./ -]*\w", value, re.ASCII) and parse_yaml(value, "").data == value:
        return value
    escaped = (
        char if char.isprintable() else f"\\U{ord(char):08x}"
        for char in json.dumps(value, ensure_ascii=False)
    )
    return "".join(escaped)


def _in_mapping(
    text: str, mapping: yaml.MappingNode, trail: Sequence[str], value: object, top: bool = False
) -> Splice:
    for key, old in mapping.value:
        if key.value != trail[0]:
            continue
        if trail[1:] and isinstance(old, yaml.MappingNode):
            return _in_mapping(text, old, trail[1:], value)
        start, stop = old.start_mark.index, _end(text, old)
        if trail[1:] and start == stop and not mapping.flow_style:
            return _new_lines(text, _line_end(text, stop), key.start_mark.column + 2, trail[1:], value)
        # A list may stand at its key's own margin, and another value may not.
        needs_space = start == stop or old.start_mark.column <= key.start_mark.column
        return Splice(start, stop, (" " if needs_space else "") + one_line(_nested(trail[1:], value)))
    if mapping.flow_style:
        at = _end(text, mapping.value[-1][1]) if mapping.value else mapping.end_mark.index - 1
        return Splice(at, at, (", " if mapping.value else "") + one_line(_nested(trail, value))[1:-1])
    at = mapping.end_mark.index if top else _line_end(text, _end(text, mapping))
    return _new_lines(text, at, mapping.value[0][0].start_mark.column, trail, value)


def _new_lines(text: str, at: int, margin: int, trail: Sequence[str], value: object) -> Splice:
    keys = "\n".join(f"{' ' * (margin + 2 * depth)}{one_line(key)}:" for depth, key in enumerate(trail))
    line_end = "\n" if at and text[at - 1] != "\n" else ""
    return Splice(at, at, f"{line_end}{keys} {one_line(value)}\n")


def _nested(trail: Sequence[str], value: object) -> object:
    return {trail[0]: _nested(trail[1:], value)} if trail else value


def _end(text: str, node: yaml.Node) -> int:
    """Where a value ends. The parser's own mark for a block also takes in the comments after it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return max(node.start_mark.index, len(text[: node.end_mark.index].rstrip()))


def _line_end(text: str, at: int) -> int:
    return text.find("\n", at) + 1 or len(text)
