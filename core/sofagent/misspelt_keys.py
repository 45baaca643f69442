"""Finds the keys of a workflow that sofagent would pass over in silence, though a known one was meant.

A workflow may have keys of its own, so an unknown key is a problem only if it is nearly a known one, or is a
known one in the wrong place.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from difflib import get_close_matches

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.files.yamlfile import Trail
from sofagent_tui.core.sofagent.workflow import Workflow

_ABOUT = ("name", "industry", "version", "description", "author", "tags")
_TOP = (*_ABOUT, "meta", "nodes", "config", "workflow", "merge_criteria", "approver")
_NODE = (
    *("id", "name", "prompt", "description", "actions", "knowledgeDomain", "constraints", "nextNodes"),
    *("output", "type", "agent", "task", "skill_ref", "entity_ref", "hitl", "hitl_config", "depends_on"),
    *("trigger", "visibility", "modelPreference"),
)
_IN_TOP = {"meta": _ABOUT, "config": ("loopCheckMaxRounds", "carefulModifyThreshold")}
_IN_NODE = {
    "knowledgeDomain": ("include", "exclude"),
    "constraints": ("maxRetries", "timeout", "threshold"),
    "hitl_config": ("interrupt_before", "prompt"),
    "trigger": ("schedule",),
    "output": ("target",),
}
_SHORTENED = {
    "next": "nextNodes",
    "knowledge": "knowledgeDomain",
    "depends": "depends_on",
    "retries": "maxRetries",
    "maxretry": "maxRetries",
}


def misspelt_keys(workflow: Workflow) -> Iterator[Problem]:
    """A warning for each key that is nearly a known one, with the likely key."""
    root = workflow.root
    groups: list[tuple[Trail, tuple[str, ...]]] = [(root, _TOP)]
    groups += (((*root, key), known) for key, known in _IN_TOP.items())
    for node in workflow.nodes:
        groups += (node.trail, _NODE), *(((*node.trail, key), known) for key, known in _IN_NODE.items())
    for trail, known in groups:
        group = workflow.at(*trail)
        for key in group if isinstance(group, dict) else ():
            if isinstance(key, str) and key not in known and (message := _fault(key, known, group)):
                yield Problem(workflow.file, message, workflow.document.line(*trail, key))


def _fault(key: str, known: tuple[str, ...], present: Container[str]) -> str | None:
    if known is _NODE and key in _IN_NODE["knowledgeDomain"]:
        return say(
            "'{key}' has no effect here; it belongs under '{parent}'", key=key, parent="knowledgeDomain"
        )
    if known not in (_NODE, _ABOUT) and key in ("knowledgeDomain", "nextNodes", "actions", "depends_on"):
        return say("'{key}' has no effect here; it belongs beside a node's 'id'", key=key)
    spellings = {_folded(each): each for each in known}
    spellings |= {short: each for short, each in _SHORTENED.items() if each in known}
    # Beside `nodes`, `notes` is no slip.
    spellings = {
        spelt: each for spelt, each in spellings.items() if each not in present or spelt in _folded(key)
    }
    if likely := get_close_matches(_folded(key[:100]), spellings, 1, 0.75 if len(key) < 5 else 0.8):
        return say("unknown key '{key}'; did you mean '{likely}'?", key=key, likely=spellings[likely[0]])
    # Whatever else stands in a domain was meant to keep pages from an agent, and does not.
    if known is _IN_NODE["knowledgeDomain"]:
        return say("unknown key '{key}'; only 'include' and 'exclude' are read here", key=key)
    return None


def _folded(key: str) -> str:
    return "".join(filter(str.isalnum, key.lower()))
