"""A14 and A15: whether agents kept to the workflow that the hub activated."""

from __future__ import annotations

import re
from collections.abc import Generator
from typing import TYPE_CHECKING

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.evidence import Step
from sofagent_tui.core.audit.engine.invocations import calls
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, Lacking, RuleInput
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, cause

if TYPE_CHECKING:
    from sofagent_tui.core.sofagent.workflow import Workflow

_NAME = r"[^\W\d][\w.-]{0,79}"
_NAMED_IN_CODE = (
    rf"""(?:\baction["']?[ \t]{{0,4}}(?::|=>| = |=(?!["'][^"'\n]{{0,80}}["'][ />]))|"""
    rf"""\b(?:perform|(?:run|do|execute|perform|invoke|call)_?[aA]ction)\()[ \t]{{0,4}}["']{_NAME}["']"""
)
_NAMED_IN_SETTINGS = rf"""(?m)^[ \t-]{{0,40}}action[ \t]?[:=：][ \t]{{0,4}}["']?{_NAME}["']?[ \t;,]{{0,4}}$"""


def _active(given: RuleInput) -> Generator[Flag, None, list[Workflow]]:
    from sofagent_tui.core.sofagent.active_workflow import active_workflows

    try:
        workflows = active_workflows(given.evidence.services.places)
    except EXPECTED as error:
        # Breaking the file must not be a quiet way out of it.
        why = say("the active workflow cannot be read: {cause}", cause=cause(error))
        yield Flag("warn", why)
        raise Lacking(why) from None
    if not workflows:
        raise Lacking(say("no workflow is active"))
    return workflows


def knowledge_access(given: RuleInput) -> Flags:
    workflows, evidence = (yield from _active(given)), given.evidence
    for workflow in workflows:
        for node in workflow.nodes:
            if "*" in (node.include or ()):
                message = say("the node '{node}' may read every knowledge page", node=node.id)
                yield Flag("warn", message, evidence.relative(workflow.file), node.line)
    steps = [*(step for step in evidence.seen if step.at >= evidence.began), *evidence.claimed]
    if not steps:
        raise Lacking(say("neither the gate nor a task log has a record of this work"))
    roots = [
        evidence.relative(f"{folder.path.resolve()}/knowledge") for folder in evidence.services.places.data()
    ]
    for step in steps:
        for path in step.reads:
            page = _page(path, step, roots)
            if page and not all(_may_read(workflow, step, page) for workflow in workflows):
                yield Flag("warn", say("a knowledge page outside the workflow's domain was read"), path)


def _page(path: str, step: Step, roots: list[str]) -> str | None:
    """The path below `knowledge/`. The gate knows where a file really is; a log may name it any way."""
    if step.session:
        page = next((path[len(root) + 1 :] for root in roots if path.startswith(root + "/")), "")
    else:
        page = path if path.startswith("entities/") else f"/{path}".partition("/knowledge/")[2]
    return page if page not in ("", "index.md", "log.md") else None


def _may_read(workflow: Workflow, step: Step, page: str) -> bool:
    """Whether the workflow let a step read a page.

    By its own node's domain for a subagent that bears a node's name, else by that of any node.
    """
    node = next((node for node in workflow.nodes if step.subagent in (node.id, node.name)), None)
    return node.may_read(page) if node and step.subagent else workflow.may_read(page)


def undeclared_actions(given: RuleInput) -> Flags:
    workflows = yield from _active(given)
    declared = {action for workflow in workflows for node in workflow.nodes for action in node.actions}
    if not declared:
        message = say("no node of the workflow declares its actions")
        yield Flag("warn", message, given.evidence.relative(workflows[0].file))
        raise Lacking(message)
    for file in given.kept:
        if kinds.is_borrowed(file.path) or kinds.is_ci(file.path):
            continue
        bare = file.language in ("settings", "shell")
        for call in calls(file, ("action", "perform("), _NAMED_IN_SETTINGS if bare else _NAMED_IN_CODE):
            name = re.findall(_NAME, call.text)[-1]
            # argparse calls its ways of storing a value actions too.
            if name not in declared and not re.fullmatch(
                r"store\w*|append\w*|count|help|version|extend", name
            ):
                message = say("the action '{name}' is declared by no node of the workflow", name=name)
                yield Flag("warn", message, file.path, call.line)
