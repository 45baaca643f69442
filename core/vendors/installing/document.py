"""An agent's settings file, changed in its own layout and so that the change can be taken back exactly."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files.encoding import Encoding, to_text
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.vendors.installing.syntax import Item, Node, parse

Trail = tuple[str | int, ...]
_REST_OF_LINE = re.compile(r"(?:[ \t]*+(?://[^\r\n]*+|/\*(?:(?!\*/)[^\n])*+\*/))*+[ \t]*+(?=\r?\n)")


def bytes_if_there(path: Path) -> bytes | None:
    """A file's bytes, or None if it is missing. A link into dotfiles may lead to one yet to be made."""
    try:
        os.stat(path)
    except FileNotFoundError:
        return None
    return read_bytes(path)


class Document:
    def __init__(self, path: Path) -> None:
        """A missing or blank file reads as `{}`."""
        self.path, self.original = path, bytes_if_there(path)
        self.before: dict[str, str | None] = {}
        """For each trail that `put` filled, joined by `/`: the text that stood there, or None for nothing."""
        data = self.original or b""
        self.encoding = to_text(data).encoding
        if not self.encoding.is_utf16:
            # As the agents read it. Bytes that are not UTF-8 are carried through unchanged.
            self.encoding = Encoding("utf-8", self.encoding.bom)
        self._errors = "surrogateescape" if self.encoding.codec == "utf-8" else "surrogatepass"
        try:
            text = data[len(self.encoding.bom) :].decode(self.encoding.codec, self._errors)
        except UnicodeDecodeError:
            raise FileError(path, say("not UTF-8, UTF-16 or GB18030 text; save it as UTF-8")) from None
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._blank = None if text.strip(" \t\r\n") else text
        self._load(text if self._blank is None else "{}" + self._newline)
        first = self.root.items[:1]
        self._step = (self._indent(first[0].start) if first else "") or "  "

    @property
    def liberties(self) -> dict[str, int | None]:
        """How the file departs from plain JSON in UTF-8, and on which line: as `parse` names it,
        `stray bytes`, or an encoding such as `utf-8-bom`."""
        codec, bom = self.encoding
        found: dict[str, int | None] = {}
        if bom:
            found[f"{codec}-bom"] = None
        elif codec != "utf-8":
            found[codec] = None
        if stray := re.search("[\udc80-\udcff]", self.text):
            found["stray bytes"] = self.text.count("\n", 0, stray.start()) + 1
        return {**found, **self._syntax}

    def data(self) -> bytes | None:
        """The bytes to write. None where there was no file, and nothing has been put in it."""
        text = self.text if self._blank is None or self.root.items else self._blank
        whole = self.encoding.bom + text.encode(self.encoding.codec, self._errors)
        return whole if whole or self.original is not None else None

    def get(self, *trail: str | int) -> Any:
        node = self._find(trail)
        return node.value if node else None

    def put(self, trail: Trail, value: object) -> None:
        """Sets a value, and makes what leads to it. The index after a list's last adds to the list."""
        if self._blank is not None:
            self.before.setdefault("blank", self._blank if self.original is not None else None)
        if node := self._find(trail):
            if json.dumps(node.value, sort_keys=True) != json.dumps(value, sort_keys=True):
                if node.value is None:
                    self._remember(trail, node)
                self._splice(node.start, node.end, self._render(value, self._indent(node.start)))
            return
        above, key = trail[:-1], trail[-1]
        if (parent := self._find(above)) is None or parent.value is None:
            self.put(above, {} if isinstance(key, str) else [])
            return self.put(trail, value)
        if not isinstance(parent.value, dict if isinstance(key, str) else list):
            wanted = say("an object") if isinstance(key, str) else say("a list")
            message = say("'{key}' must be {wanted}", key=".".join(map(str, above)), wanted=wanted)
            raise FileError(self.path, message, self.text.count("\n", 0, parent.start) + 1)
        if not parent.items:
            self._remember(above, parent)
        self._remember(trail, None)
        self._add(parent, f"{json.dumps(key)}: " if isinstance(key, str) else "", value)

    def drop(self, trail: Trail) -> None:
        """Removes a value, and what that leaves empty, unless it was there and empty `before`."""
        above = trail[:-1]
        parent = self._find(above)
        if not parent or not (item := _item(parent, trail[-1])):
            return
        self._cut(parent, item)
        if not (emptied := self._find(above)) or emptied.items:
            return
        inside = _squeezed(self.text[emptied.start + 1 : emptied.end - 1])
        old = self.before.get(_name(above))
        if old is not None and inside == ("" if old == "null" else _squeezed(old[1:-1])):
            self._splice(emptied.start, emptied.end, old)
        elif above and not inside:
            self.drop(above)
        elif not inside:
            self._splice(emptied.start, emptied.end, "{}")

    def undone(self) -> bytes | None:
        """As `data`, but a file that was missing or blank `before`, and holds nothing now, is so again."""
        if "blank" not in self.before or _squeezed(self.text) != "{}":
            return self.data()
        blank = self.before["blank"]
        return None if blank is None else self.encoding.encode(blank)

    def added(self, *trail: str) -> bool:
        return self.before.get(_name(trail), "") is None

    def _remember(self, trail: Trail, node: Node | None) -> None:
        # A place in a list says nothing later, when others may have been put before it.
        if all(isinstance(key, str) for key in trail):
            self.before.setdefault(_name(trail), node and self.text[node.start : node.end])

    def _add(self, parent: Node, label: str, value: object) -> None:
        if not parent.items:
            outer, at = self._indent(parent.start), parent.start + 1
            line = self._newline + outer + self._step + label + self._render(value, outer + self._step)
            return self._splice(at, at, line + ("" if self.text[at] in "\r\n" else self._newline + outer))
        last = parent.items[-1]
        end = last.node.end
        at = end if last.comma is None else last.comma + 1
        if "\n" not in self.text[parent.start : last.start]:
            line = f" {label}{json.dumps(value)}"
        else:
            # A comment at the end of the last line stays on that line.
            at = rest.end() if (rest := _REST_OF_LINE.match(self.text, at)) else at
            indent = self._indent(last.start)
            line = self._newline + indent + label + self._render(value, indent)
        kept = self.text[end:at]
        self._splice(end, at, f",{kept}{line}" if last.comma is None else f"{kept}{line},")

    def _cut(self, parent: Node, item: Item) -> None:
        text, position = self.text, parent.items.index(item)
        previous = parent.items[position - 1].comma if position else None
        comma = previous if item.comma is None else item.comma
        after = max(item.node.end, (item.comma or 0) + 1)
        start = len(text[: item.start].rstrip(" \t"))
        # The line break before it goes too, unless it ends a comment that would swallow what follows.
        gap = text[(parent.start if previous is None else previous) + 1 : start]
        if gap.endswith("\n") and (
            not gap.strip() or text[item.node.end : after + 1].strip(",") in ("\r", "\n")
        ):
            start -= 2 if gap.endswith("\r\n") else 1
        if comma is not None and comma > start:
            text = text[:comma] + text[comma + 1 :]
        text = text[:start] + text[item.node.end :]
        self._load(text[:comma] + text[comma + 1 :] if comma is not None and comma < start else text)

    def _find(self, trail: Trail) -> Node | None:
        node = self.root
        for key in trail:
            if not (item := _item(node, key)):
                return None
            node = item.node
        return node

    def _render(self, value: object, indent: str) -> str:
        return json.dumps(value, indent=self._step).replace("\n", self._newline + indent)

    def _indent(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _splice(self, start: int, end: int, text: str) -> None:
        self._load(self.text[:start] + text + self.text[end:])

    def _load(self, text: str) -> None:
        self.text = text
        self.root, self._syntax = parse(text, self.path)


def _item(node: Node, key: str | int) -> Item | None:
    """The item under a key. Of two equal keys the last counts, as it does for the agents."""
    return next((item for item in reversed(node.items) if item.key == key), None)


def _name(trail: Trail) -> str:
    return "".join(f"/{key}" for key in trail)


def _squeezed(text: str) -> str:
    return "".join(text.split())
