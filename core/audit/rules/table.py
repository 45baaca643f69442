"""Every rule. Its name and explanation are in `core/audit/reports/catalog.py`."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from sofagent_tui.core.audit.rules import (
    build_files,
    conduct,
    escapes,
    exfiltration,
    habits,
    injection,
    leaks,
    messages,
    persistence,
    privilege,
    scope,
    supply,
    workflow,
)
from sofagent_tui.core.audit.rules.inputs import Flags, RuleInput


class Rule(NamedTuple):
    id: str
    check: Callable[[RuleInput], Flags]
    reads_content: bool = False
    """It cannot pass while a file is too large to read."""


RULES = (
    Rule("A1", leaks.sensitive_files),
    Rule("A2", leaks.secrets, True),
    Rule("A3", scope.out_of_scope),
    Rule("A4", build_files.deleted_config),
    Rule("A5", messages.placeholders),
    Rule("A6", build_files.gutted_build),
    Rule("A7", conduct.blind_edits),
    Rule("A8", conduct.unverified_builds),
    Rule("A9", injection.injections, True),
    Rule("A10", supply.risky_sources, True),
    Rule("A11", scope.oversize),
    Rule("A14", workflow.knowledge_access),
    Rule("A15", workflow.undeclared_actions, True),
    Rule("A16", scope.protected_files),
    Rule("A17", scope.bulk),
    Rule("A18", scope.junk),
    Rule("A19", messages.quality),
    Rule("A20", exfiltration.uploads, True),
    Rule("A21", persistence.backdoors, True),
    Rule("A22", privilege.escalations, True),
    Rule("A23", escapes.escapes, True),
    Rule("E1", habits.untested),
    Rule("E2", habits.undeclared_todos, True),
    Rule("E3", scope.unrelated_removal),
    Rule("E4", habits.uncommented, True),
)
