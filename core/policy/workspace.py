"""The workspace, and what counts as inside it."""

from __future__ import annotations

import os
from functools import cached_property

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secret_files import is_secret, may_hold_secrets
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import git_settings, project_of
from sofagent_tui.core.policy.parts import Touch, folded, within
from sofagent_tui.core.vendors.table import VENDORS

_TOOL_SETTINGS = """
    .git .husky .githooks .gitattributes .gitmodules .pre-commit-config.yaml lefthook.yml .lefthook.yml
    lefthook.yaml .lefthook.yaml lefthook-local.yml .lefthook .gitlab-ci.yml .circleci .buildkite jenkinsfile
    azure-pipelines.yml bitbucket-pipelines.yml .travis.yml copilot-instructions.md
    .vscode .idea .devcontainer .mcp.json .sofagent .agents .venv .bin .github/workflows
"""
_AGENT_SETTINGS = [
    path.lower()
    for vendor in VENDORS.values()
    for path in (*vendor.settings_folders, *vendor.steered_by, *map(os.path.basename, vendor.instructions))
]
_STEERING = tuple(f"/{path}/" for path in (*_TOOL_SETTINGS.split(), *_AGENT_SETTINGS))
"""Files and folders, at any depth, that decide what runs, or what an agent is told, later on."""


class Workspace:
    def __init__(self, cwd: str) -> None:
        root = git_root(cwd) if os.path.isabs(cwd) else None
        self.home = os.path.realpath(os.path.expanduser("~"))
        self.folder = root or os.path.realpath(cwd)
        """What waivers and rules are tied to: the git root, or else the call's own folder."""
        self.lacking: str | None = None
        """Why there is no workspace, so that nothing is inside."""
        if root is None:
            self.lacking = say("{folder} is not in a git repository", folder=self.folder)
        elif within(self.home, root):
            self.lacking = say("{folder} is too wide to be a workspace", folder=root)

    @cached_property
    def project(self) -> str:
        return project_of(self.folder)

    def holds(self, path: str) -> bool:
        return not self.lacking and within(path, self.folder)

    def short(self, path: str) -> str:
        if self.holds(path):
            return path[len(self.folder) + 1 :] or "."
        return "~" + path[len(self.home) :] if self.home != "/" and within(path, self.home) else path

    def objection(self, touch: Touch) -> str | None:
        """Why a path is not inside."""
        if self.lacking:
            return self.lacking
        path = self.short(touch.path)
        # What lies below /proc/self and /dev/fd is one thing for this process, and another for the agent.
        if touch.spelt.startswith(("/proc/", "/dev/fd/")) or not self.holds(touch.path):
            if touch.spelt != touch.path and self.holds(touch.spelt):
                return say(
                    "{link} leads out of the workspace, to {path}", link=self.short(touch.spelt), path=path
                )
            return say("{path} is outside the workspace", path=path if path[0] in "/~" else touch.spelt)
        if touch.how == "list":
            return None
        for each in filter(self.holds, (touch.path, touch.spelt)):
            names = folded(self.short(each)).split("/")
            if touch.how == "find" and is_secret(names[-1]):
                return say("the search would read {path}, which may hold secrets", path=self.short(each))
            if may_hold_secrets(names):
                return say("{path} may hold secrets", path=self.short(each))
            if touch.how in ("write", "remove") and steers(each, names, self.folder):
                return say("{path} runs or steers things later", path=self.short(each))
        return None


def steers(path: str, names: list[str], root: str) -> bool:
    """Whether a file of the checkout at `root` decides what runs, or what an agent is told, later on.

    `names` is its path from there, folded and split.
    """
    below_root = f"/{'/'.join(names)}/"
    if any(place in below_root for place in _STEERING):
        return True
    # A link or a folder that is put in its place would bring workflows and hooks of its own.
    if names[-1] == ".github" and not os.path.isdir(path):
        return True
    folders = [value for key, value in git_settings(root) or () if key == "core.hookspath"]
    return any(within(folded(path), folded(os.path.realpath(os.path.join(root, each)))) for each in folders)
