"""The workspace, and what counts as inside it."""

from __future__ import annotations

import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.policy.parts import Touch, within
from sofagent_tui.core.vendors.table import VENDORS

# Names are compared in lower case, as macOS opens `.ENV` for `.env`.
_TEMPLATES = (".example", ".sample", ".template", ".dist")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".keystore", ".jks")
_SECRET_NAMES = {".ssh", ".aws", ".gnupg", ".netrc", ".npmrc", ".pypirc", ".git-credentials"}
_TOOL_SETTINGS = """
    .git .husky .githooks .gitattributes .gitmodules .pre-commit-config.yaml lefthook.yml .lefthook.yml
    .gitlab-ci.yml .circleci .vscode .idea .devcontainer .mcp.json .sofagent .agents .venv .bin
"""
_STEERING = set(_TOOL_SETTINGS.split()) | {
    os.path.basename(name).lower()
    for vendor in VENDORS.values()
    for name in (vendor.folder, *vendor.instructions)
}
"""Names of files and folders that decide what runs, or what an agent is told, later on."""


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
            names = self.short(each).lower().split("/")
            if touch.how == "find" and is_secret(names[-1]):
                return say("the search would read {path}, which may hold secrets", path=self.short(each))
            if (
                is_secret(names[-1])
                or names[-1].endswith(_SECRET_ENDINGS)
                or _SECRET_NAMES.intersection(names)
            ):
                return say("{path} may hold secrets", path=self.short(each))
            if touch.how in ("write", "remove") and self._steers(each, names):
                return say("{path} runs or steers things later", path=self.short(each))
        return None

    def _steers(self, path: str, names: list[str]) -> bool:
        if _STEERING.intersection(names) or (".github", "workflows") in zip(names, names[1:], strict=False):
            return True
        folders = [value for key, value in git_settings(self.folder) or () if key == "core.hookspath"]
        return any(within(path, os.path.realpath(os.path.join(self.folder, each))) for each in folders)


def is_secret(name: str) -> bool:
    """Whether a file's name, in lower case, says that even a search must not read it unasked."""
    if name in (".env", ".envrc") or name.startswith((".env.", ".env-", ".env_")):
        return not name.endswith(_TEMPLATES)
    return is_private_key(name)


def is_private_key(name: str) -> bool:
    return name.removesuffix("_sk") in ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".sofagent-key")


def git_settings(root: str) -> list[tuple[str, str]] | None:
    """A repository's own git settings as `section.key` and value, without subsections. None if unreadable."""
    try:
        folder = os.path.join(root, ".git")
        if not os.path.isdir(folder):
            folder = os.path.join(root, _as_git_reads(folder).removeprefix("gitdir:").strip())
        files = [os.path.join(folder, "config.worktree")]
        if os.path.exists(pointer := os.path.join(folder, "commondir")):
            folder = os.path.join(folder, _as_git_reads(pointer).strip())
        files.append(os.path.join(folder, "config"))
        text = "\n".join(_as_git_reads(file) for file in files if os.path.exists(file))
    except (*EXPECTED, ValueError):
        return None
    settings, section = [], ""
    for line in map(str.strip, text.split("\n")):
        if line.startswith("["):
            section = line[1:].replace("]", " ").replace(".", " ").replace("\t", " ").partition(" ")[0]
            line = line[line.find('"]') + 2 :] if '"]' in line else line.partition("]")[2]
        if line and line[0] not in "#;":
            key, _equals, value = line.partition("=")
            settings.append((f"{section}.{key.strip()}".lower(), value.strip().strip('"')))
    return settings


def _as_git_reads(file: str) -> str:
    """The text of one of git's own files. Git takes the bytes as they are, and skips a byte order mark."""
    return read_bytes(file, MB).decode("utf-8-sig", "surrogateescape")
