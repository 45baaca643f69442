"""Audits work that no commit holds yet, given as two trees of another repository, such as checkpoints."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from sofagent_tui.core.audit.engine import accepted, waivers
from sofagent_tui.core.audit.engine.change import between
from sofagent_tui.core.audit.engine.evidence import Evidence
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.audit.rules.inputs import RuleInput
from sofagent_tui.core.audit.run import report_on
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.sofagent.config import find_config, read_config
from sofagent_tui.core.store.services import Services


def audit_trees(
    services: Services,
    workspace: str,
    holder: Git,
    trees: tuple[str, str],
    times: tuple[float, float],
    task: str | None,
) -> Report:
    """Uses the workspace's own rules and waivers. The report is not stored, as it vouches for no commit."""
    services = replace(services, places=replace(services.places, repo=Path(workspace)))
    if git_root(workspace) == workspace:
        standing = accepted.standing(services, git := Git(workspace))
        waived = waivers.in_force(services, git)
    else:
        standing, waived = accepted.Standing(workspace, read_config(find_config(services.places)), None), {}
    change = between(holder, trees, times)
    evidence = Evidence(services, workspace, change)
    given = RuleInput(holder, change, standing.effective, task and task.strip(), evidence)
    return report_on(services, given, standing, waived)._replace(repository=workspace, base=None, range=None)
