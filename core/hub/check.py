"""What is wrong with a template or a deployment. A `fail` stops a deployment, and a `warn` does not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from stat import S_ISREG
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, Problem
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.yamlfile import parse_yaml
from sofagent_tui.core.hub.filling import fill, is_structured, placeholders, text_in
from sofagent_tui.core.hub.params import PARAMS
from sofagent_tui.core.hub.template import README, Template
from sofagent_tui.core.hub.tree import Tree
from sofagent_tui.core.sofagent.misspelt_keys import misspelt_keys
from sofagent_tui.core.sofagent.workflow import FILE, Link, Workflow, read_workflow, text_of

_META = ("name", "industry", "version", "description")
_FACTS = [trail for key in _META for trail in (("meta", key), (key,))]


class Checked(NamedTuple):
    workflow: Workflow | None
    problems: list[Problem]
    """Each names its file from the template's folder."""


def failures(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.level == "fail"]


def check_template(template: Template) -> Checked:
    """Checks a template as filled in with its defaults."""
    try:
        files = fill(template.files, {param.name: param.example for param in template.params})
    except FileError as error:
        return Checked(None, [error.problem])
    workflow, problems = check_files(files)
    return Checked(workflow, _in_order([*problems, *undeclared(template)]))


def undeclared(template: Template) -> Iterator[Problem]:
    """A problem for each placeholder that `params.yml` does not declare.

    Without `params.yml`, braces are some other program's, and are left alone.
    """
    known = {param.name for param in template.params}
    for path, entry in template.files.items():
        text = text_in(entry) if PARAMS in template.files and path != PARAMS else None
        for name, line in placeholders(text or ""):
            if name not in known:
                message = say("'{name}' is not declared in params.yml", name=name)
                yield Problem(path, message, line, "fail" if path == FILE else "warn")


def check_files(files: Tree) -> Checked:
    problems = list(_side_files(files))
    try:
        if FILE not in files or not S_ISREG(files[FILE].mode):
            raise FileError(FILE, say("this file is missing"))
        text = decode(files[FILE].data, FILE)
        workflow = read_workflow(parse_yaml(text, FILE), FILE)
        if any(not isinstance(workflow.at(*workflow.root, *key), str | None) for key in _FACTS):
            workflow = workflow._replace(as_typed=parse_yaml(text, FILE, as_typed=True).data)
    except FileError as error:
        return Checked(None, [error.problem, *problems])
    found = [*workflow.faults, *_fields(workflow), *_links(workflow), *_unreachable(workflow), *problems]
    found += misspelt_keys(workflow)
    return Checked(workflow, _in_order(found))


def _in_order(problems: list[Problem]) -> list[Problem]:
    return sorted(problems, key=lambda p: (p.level != "fail", p.file != FILE, p.file, p.line or 0))


def _side_files(files: Tree) -> Iterator[Problem]:
    if README not in files:
        yield Problem(README, say("this file is missing"))
    for path, entry in files.items():
        if path in (FILE, PARAMS) or not is_structured(path) or not S_ISREG(entry.mode):
            continue
        try:
            text = decode(entry.data, path)
            if path.lower().endswith(".json"):
                parse_object(f'{{"": {text}}}', path)
            else:
                parse_yaml(text, path)
        except FileError as error:
            # Whatever reads the deployed file next may have no bound of its own.
            unbounded = error.problem.message.startswith("expands to more than")
            yield error.problem._replace(level="fail" if unbounded else "warn")


def _is_classic(workflow: Workflow) -> bool:
    """Whether it is in the dialect of 1.1. Those of 1.4 have no `meta`, and ask less of a node."""
    return workflow.at(*workflow.root, "meta") is not None or not (workflow.root or workflow.about("name"))


def _fields(workflow: Workflow) -> Iterator[Problem]:
    classic, meta = _is_classic(workflow), (*workflow.root, "meta")
    for key in _META if classic else ():
        if not text_of(workflow.at(*meta, key)):
            message = say("'meta' needs '{key}'", key=key)
            yield Problem(FILE, message, workflow.document.line(*meta, key), "fail")
    lines: dict[str, int] = {}
    for node in workflow.nodes:
        if node.id in lines:
            message = say("the id '{id}' is already used on line {line}", id=node.id, line=lines[node.id])
            yield Problem(FILE, message, workflow.document.line(*node.trail, "id"), "fail")
        lines.setdefault(node.id, node.line)
        prompt = any(text_of(workflow.at(*node.trail, key)) for key in ("prompt", "task"))
        for key, given in ("name", node.name), ("prompt", prompt):
            if classic and not given:
                yield Problem(
                    FILE, say("the node '{id}' needs '{key}'", id=node.id, key=key), node.line, "fail"
                )
        if not node.actions:
            yield Problem(FILE, say("the node '{id}' has no actions", id=node.id), node.line)


def _outgoing(workflow: Workflow) -> dict[str, list[Link]]:
    """The links whose two ends exist, by their start."""
    links: dict[str, list[Link]] = {node.id: [] for node in workflow.nodes}
    for link in workflow.links:
        if link.start in links and link.end in links:
            links[link.start].append(link)
    return links


def _links(workflow: Workflow) -> Iterator[Problem]:
    """A problem for each link to a missing node, and for each cycle."""
    outgoing = _outgoing(workflow)
    for link in workflow.links:
        for end in {link.start, link.end} - outgoing.keys():
            yield Problem(FILE, say("there is no node '{id}'", id=end), link.line, "fail")
    seen: set[str] = set()
    for first in outgoing:
        way = {} if first in seen else {first: iter(outgoing[first])}
        seen.add(first)
        while way:
            if (step := next(way[next(reversed(way))], None)) is None:
                way.popitem()
            elif step.end in way:
                cycle = " → ".join([*list(way)[list(way).index(step.end) :], step.end])
                yield Problem(FILE, say("a cycle: {nodes}", nodes=cycle), step.line, "fail")
                # One cycle for each node that closes some is enough, and a dense graph has very many.
                way[step.start] = iter([link for link in way[step.start] if link.end not in way])
            elif step.end not in seen:
                seen.add(step.end)
                way[step.end] = iter(outgoing[step.end])


def _unreachable(workflow: Workflow) -> Iterator[Problem]:
    """A problem for each node that no run reaches.

    With `nextNodes` a run starts at one node. With `depends_on` it starts at all that wait for nothing.
    """
    outgoing, first = _outgoing(workflow), workflow.nodes[0].id if workflow.nodes else ""

    def reach(*starts: str) -> set[str]:
        reached, edge = set(starts), set(starts)
        while edge := {link.end for start in edge for link in outgoing.get(start, ())} - reached:
            reached |= edge
        return reached

    awaited = {link.end for links in outgoing.values() for link in links}
    roots = [node for node in outgoing if node not in awaited]
    waits = any(workflow.at(*node.trail, "depends_on") is not None for node in workflow.nodes)
    if roots and (waits or not (workflow.links or _is_classic(workflow))):
        reached = reach(*roots)
    else:
        reached = next((nodes for nodes in map(reach, roots) if first in nodes), reach(first))
    for node in workflow.nodes:
        if node.id not in reached:
            yield Problem(FILE, say("the node '{id}' cannot be reached", id=node.id), node.line)
