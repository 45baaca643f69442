"""Reads a `workflow.yml` into nodes and links, in the dialect of sofagent 1.1 and in both of 1.4's."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem

if TYPE_CHECKING:
    from sofagent_tui.core.files.yamlfile import Document, Trail

FILE = "workflow.yml"
MAX_NODES = 500


class Node(NamedTuple):
    id: str
    name: str
    actions: tuple[str, ...]
    include: tuple[str, ...] | None
    """None sets no limit. An empty list allows nothing."""
    exclude: tuple[str, ...]
    line: int
    trail: Trail

    def may_read(self, page: str) -> bool:
        """Whether a knowledge page may be read.

        `page` is a path below `knowledge/`, such as `entities/suppliers.md`. An exclusion wins.
        """
        included = self.include is None or any(_matches(pattern, page) for pattern in self.include)
        return included and not any(_matches(pattern, page) for pattern in self.exclude)


class Link(NamedTuple):
    start: str
    end: str
    line: int


class Workflow(NamedTuple):
    file: str
    document: Document
    root: Trail
    """Where `nodes` stands: at the top, or under `workflow`."""
    nodes: tuple[Node, ...]
    links: tuple[Link, ...]
    """From `nextNodes` and `depends_on` alike. Either end may name a node that is not there."""
    faults: tuple[Problem, ...]
    """Values of the wrong shape, which were left out."""
    as_typed: Any = None
    """The document's data with its numbers as text, where `version: 1.10` must not become 1.1."""

    def at(self, *trail: str | int) -> Any:
        return _at(self.document.data, trail)

    def about(self, key: str) -> str:
        """A fact such as `name`, from under `meta` or else from beside the nodes."""
        data = self.as_typed or self.document.data
        found = (_at(data, (*self.root, "meta", key)), _at(data, (*self.root, key)))
        return next(filter(None, map(text_of, found)), "")

    def may_read(self, page: str) -> bool:
        return any(node.may_read(page) for node in self.nodes)


def _matches(pattern: str, page: str) -> bool:
    """Whether a domain's pattern matches a page.

    As sofagent matches: anywhere in the path, in any case, with `*` for any run and `?` for one character.

    The pieces between stars are found one after another, so that no pattern can make it backtrack.
    """
    position = 0
    for piece in pattern.split("*"):
        if not (found := re.compile(re.escape(piece).replace(r"\?", "."), re.I).search(page, position)):
            return False
        position = found.end()
    return True


def text_of(value: object) -> str:
    """A name as it was meant: YAML reads `id: 7` as a number. Anything else but text gives nothing."""
    return str(value).strip() if type(value) in (str, int, float) else ""


def _at(value: Any, trail: Trail) -> Any:
    for step in trail:
        if isinstance(value, list) and isinstance(step, int):
            value = value[step]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def read_workflow(document: Document, file: str) -> Workflow:
    """Turns a parsed `workflow.yml` into nodes and links.

    Raises an error if there is no list of nodes at all.
    """
    data = document.data
    root: Trail = ("workflow",) if _at(data, ("nodes",)) is None and _at(data, ("workflow",)) else ()
    items, line = _at(data, (*root, "nodes")), document.line(*root, "nodes")
    if not isinstance(items, list) or not items:
        raise FileError(file, say("'nodes' must be a list of at least one node"), line)
    if len(items) > MAX_NODES:
        raise FileError(file, say("more than the limit of {n} nodes", n=MAX_NODES), line)
    nodes, faults = [], []
    links: list[Link] = []

    def fault(trail: Trail, message: str) -> None:
        faults.append(Problem(file, message, document.line(*trail), "fail"))

    def names(*trail: str | int) -> dict[str, int]:
        """Each name with its line. One name stands for a list of one."""
        value = _at(data, trail)
        values = value if isinstance(value, list) else [] if value is None else [value]
        if not all(map(text_of, values)):
            fault(trail, say("'{key}' must be a list of names", key=trail[-1]))
        return {text_of(item): document.line(*trail, n) for n, item in enumerate(values) if text_of(item)}

    for position, item in enumerate(items):
        trail = (*root, "nodes", position)
        if not (node_id := text_of(_at(item, ("id",)))):
            fault(trail, say("a node needs an 'id'"))
            continue
        domain = (*trail, "knowledgeDomain")
        if not isinstance(_at(data, domain), dict | None):
            fault(domain, say("'knowledgeDomain' must hold 'include' or 'exclude'"))
        include = None if _at(data, (*domain, "include")) is None else tuple(names(*domain, "include"))
        actions, exclude = tuple(names(*trail, "actions")), tuple(names(*domain, "exclude"))
        name = text_of(item.get("name"))
        nodes.append(Node(node_id, name, actions, include, exclude, document.line(*trail), trail))
        links += (Link(node_id, end, line) for end, line in names(*trail, "nextNodes").items())
        links += (Link(start, node_id, line) for start, line in names(*trail, "depends_on").items())
    return Workflow(file, document, root, tuple(nodes), tuple(links), tuple(faults))
