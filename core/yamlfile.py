"""The one YAML reader: safe, bounded, and able to say on which line each value stands."""

from __future__ import annotations

from typing import Any, NamedTuple

import yaml

from sofagent_tui.core.files import MB, AnyPath, read_text
from sofagent_tui.core.i18n import say
from sofagent_tui.core.problems import FileError

MAX_BYTES = 2 * MB
MAX_DEPTH = 64
MAX_VALUES = 200_000
MAX_EXPANDED = 16 * MB

Trail = tuple[str | int, ...]


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Leaves dates as the text that was written, so that `2026-13-45` cannot stop a whole file."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_yaml_str)


class Document(NamedTuple):
    data: Any
    lines: dict[Trail, int]
    """The line, from 1, of each key or list item, by its trail: `("nodes", 0, "id")`."""

    def line(self, *trail: str | int) -> int:
        """The line of a value, or of the nearest thing around it when it is missing."""
        while trail and trail not in self.lines:
            trail = trail[:-1]
        return self.lines.get(trail, 1)


def read_yaml(path: AnyPath) -> Document:
    return parse_yaml(read_text(path, MAX_BYTES), path)


def parse_yaml(text: str, file: AnyPath, first_line: int = 1) -> Document:
    """`first_line` is the line of the file on which `text` starts, as for front matter."""
    try:
        _check_size(text, file, first_line)
        loader = _Loader(text)
        root = loader.get_single_node()
        if root is None:
            return Document(None, {})
        lines: dict[Trail, int] = {}
        _index(root, (), lines, file, first_line)
        return Document(loader.construct_document(root), lines)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = min(mark.line, text.rstrip("\n").count("\n")) + first_line if mark else None
        raise FileError(file, say("not valid YAML: {cause}", cause=error.problem or ""), line) from None
    except (yaml.YAMLError, ValueError, KeyError) as error:
        raise FileError(file, say("not valid YAML: {cause}", cause=str(error).split("\n")[0])) from None


def _check_size(text: str, file: AnyPath, first_line: int) -> None:
    """Counts what aliases would expand to from the flat stream of events, before anything is built."""
    values = characters = 0
    anchors: dict[str, tuple[int, int]] = {}
    open_collections: list[tuple[str | None, int, int]] = []
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.AliasEvent):
            recursive = any(anchor == event.anchor for anchor, _, _ in open_collections)
            more = (MAX_VALUES + 1, 0) if recursive else anchors.get(event.anchor or "", (0, 0))
            values, characters = values + more[0], characters + more[1]
        elif isinstance(event, yaml.ScalarEvent):
            values, characters = values + 1, characters + len(event.value)
            anchors[event.anchor or ""] = 1, len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values, characters))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, characters_before = open_collections.pop()
            anchors[anchor or ""] = values - values_before, characters - characters_before
        if len(open_collections) > MAX_DEPTH:
            message = say("nested deeper than the limit of {n} levels", n=MAX_DEPTH)
        elif values > MAX_VALUES or characters > MAX_EXPANDED:
            message = say(
                "expands to more than the limit of {n:,} values or {size} MB",
                n=MAX_VALUES,
                size=MAX_EXPANDED // MB,
            )
        else:
            continue
        raise FileError(file, message, event.start_mark.line + first_line if event.start_mark else None)


def _index(node: yaml.Node, trail: Trail, lines: dict[Trail, int], file: AnyPath, first_line: int) -> None:
    if len(trail) > MAX_DEPTH:
        raise FileError(file, say("nested deeper than the limit of {n} levels", n=MAX_DEPTH))
    if isinstance(node, yaml.SequenceNode):
        for position, item in enumerate(node.value):
            lines[(*trail, position)] = item.start_mark.line + first_line
            _index(item, (*trail, position), lines, file, first_line)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            here, line = (*trail, str(key.value)), key.start_mark.line + first_line
            # YAML would let the later key win in silence, and the earlier may be a refuse rule.
            if here in lines and key.value != "<<":
                raise FileError(file, say("the key '{key}' stands twice", key=str(key.value)), line)
            lines[here] = line
            _index(value, here, lines, file, first_line)
