"""The one YAML reader: safe, bounded, and able to say on which line each value stands."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import yaml

from sofagent_tui.core.base.fullwidth import mistyped
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.i18n.foreign import as_phrase
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB, AnyPath
from sofagent_tui.core.files.reading import read_text

MAX_BYTES = 2 * MB
MAX_DEPTH = 64
MAX_VALUES = 200_000
MAX_EXPANDED = 16 * MB

_LONGEST_NUMBER = 100

Trail = tuple[str | int, ...]

_WIDE_KEY = re.compile(r"(?:[a-z_][A-Za-z0-9_-]*|[AE]\d+) ?(?:(：)|:([\u3000\xa0]))")
"""A key like those of sofagent's files and our own. Prose such as `注意：…` or `Note：…` is none."""
_WIDE_IN_LINE = re.compile(r"(?:^[ -]*|[{,] *)[\w-]+ ?(?:(：)|:([\u3000\xa0]))|^[ -]*([\u3000\xa0])")


class _Loader(yaml.CSafeLoader):
    """Leaves dates as the text that was written, so that `2026-13-45` cannot stop a whole file."""


def _as_text(loader: Any, node: Any) -> Any:
    return loader.construct_yaml_str(node)


def _if_short(construct: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """Makes a number's constructor leave a very long one as text: building it would take minutes."""
    return lambda loader, node: (
        construct(loader, node) if 0 < len(node.value) <= _LONGEST_NUMBER else loader.construct_scalar(node)
    )


_Loader.add_constructor("tag:yaml.org,2002:timestamp", _as_text)
_Loader.add_constructor("tag:yaml.org,2002:int", _if_short(_Loader.construct_yaml_int))
_Loader.add_constructor("tag:yaml.org,2002:float", _if_short(_Loader.construct_yaml_float))


class _LoaderAsTyped(_Loader):
    """Leaves numbers and truth values as text too, so that `007`, `1.10` and `no` stay as they were typed."""


for _kind in "int", "float", "bool":
    _LoaderAsTyped.add_constructor(f"tag:yaml.org,2002:{_kind}", _as_text)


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


def parse_yaml(text: str, file: AnyPath, first_line: int = 1, as_typed: bool = False) -> Document:
    """Parses YAML. `first_line` is the line of the file on which `text` starts, as for front matter.

    With `as_typed`, every value but null is text.
    """
    try:
        _check_size(text, file, first_line)
        loader = _LoaderAsTyped(text) if as_typed else _Loader(text)
        root = loader.get_single_node()
        if root is None:
            return Document(None, {})
        lines: dict[Trail, int] = {}
        _refuse_wide(root, _wide_key(root), file, first_line)
        _index(root, (), lines, file, first_line)
        return Document(loader.construct_document(root), lines)
    except yaml.MarkedYAMLError as error:
        cause, line = _explained(error, text.rstrip("\n").split("\n"))
        raise FileError(file, say("not valid YAML: {cause}", cause=cause), line + first_line) from None
    except (yaml.YAMLError, ValueError, LookupError) as error:
        raise FileError(file, say("not valid YAML: {cause}", cause=str(error).split("\n")[0])) from None


def _explained(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[str, int]:
    """The cause, and its line from 0. The parser often stumbles only on the line after a mistyped one."""
    mark = error.problem_mark or error.context_mark
    at = min(mark.line, len(lines) - 1) if mark else 0
    if re.match(r" *\t", lines[at]):
        return say("a tab indents this line; use spaces"), at
    before = (n for n in range(at - 1, -1, -1) if lines[n].strip()[:1] not in ("", "#"))
    for line in at, next(before, at):
        if wide := _WIDE_IN_LINE.search(lines[line]):
            return mistyped("".join(wide.groups(""))) or "", line
    problem = error.problem or ""
    return as_phrase(f"{error.context}, {problem}" if problem.startswith("but ") else problem), at


def _plain(node: yaml.Node) -> str:
    """Text that stands without quotes. In quotes, any mark is meant."""
    return node.value if isinstance(node, yaml.ScalarNode) and not node.style else ""


def _wide_key(node: yaml.Node) -> str:
    return "".join(wide.groups("")) if (wide := _WIDE_KEY.match(_plain(node))) else ""


def _wide_in_item(item: yaml.Node, sequence: yaml.SequenceNode, among_groups: bool) -> str:
    if sequence.flow_style and re.fullmatch(r"[ -~]+(?:，[ -~]+)+", _plain(item)):
        return "，"
    # One `- step：check` among texts is a text.
    return _wide_key(item) if among_groups or item.start_mark.line != item.end_mark.line else ""


def _refuse_wide(node: yaml.Node, mark: str, file: AnyPath, first_line: int) -> None:
    """Refuses a full-width mark. To sofagent `key：value` is one text, and we must not hide that."""
    if cause := mistyped(mark):
        message = say("{cause}; if it is meant, put the text in quotes", cause=cause)
        raise FileError(file, message, node.start_mark.line + first_line)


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
        among_groups = any(isinstance(item, yaml.MappingNode) for item in node.value)
        for position, item in enumerate(node.value):
            _refuse_wide(item, _wide_in_item(item, node, among_groups), file, first_line)
            lines[(*trail, position)] = item.start_mark.line + first_line
            _index(item, (*trail, position), lines, file, first_line)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            indent = _plain(key)[:1] if _plain(key)[:1].isspace() else ""
            _refuse_wide(key, indent or _wide_key(key), file, first_line)
            if value.start_mark.line > key.start_mark.line:
                _refuse_wide(value, _wide_key(value), file, first_line)
            here, line = (*trail, str(key.value)), key.start_mark.line + first_line
            # YAML would let the later key win in silence, and the earlier may be a refuse rule.
            if here in lines and key.value != "<<":
                raise FileError(file, say("the key '{key}' stands twice", key=str(key.value)), line)
            lines[here] = line
            _index(value, here, lines, file, first_line)
