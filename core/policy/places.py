"""What it means to touch a path, by where the path lies."""

import os
from functools import cached_property

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.patterns import is_named
from sofagent_tui.core.base.secret_files import is_state_or_login, may_hold_secrets
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.env.projects import project_of
from sofagent_tui.core.policy.parts import Touch, folded, within
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.workspace import Workspace, steers
from sofagent_tui.core.vendors.table import VENDORS

Finding = tuple[Effect, str]
"""An effect, and the rest of a sentence that starts with "it" and says why."""
_TEMPORARY = (
    "/tmp",
    "/var/tmp",
    "/private/tmp",
    "/private/var/tmp",
    "/var/folders",
    "/private/var/folders",
    "/dev/shm",
)
_REMADE = {".venv", "node_modules"}
"""An install makes these again, whatever is in them."""


class Places:
    """The places that matter for one call: its project, temporary folders, and the agent's own folders."""

    def __init__(self, workspace: Workspace, protected: Protected, vendor: str) -> None:
        self._workspace, self._protected, self._vendor = workspace, protected, VENDORS.get(vendor)

    def finding(self, touch: Touch) -> Finding | None:
        """The effect of a touch, or None if it only reads what holds no secret."""
        path = self._workspace.short(touch.path)
        if touch.how == "find":
            return None
        if touch.how == "use" or self._protected.is_key(touch):
            return "secret", say("uses the keys or credentials in {path}", path=path)
        changes = touch.how in ("write", "remove")
        if touch.how != "list" and self._holds_secrets(touch):
            if changes:
                return "secret", say("changes {path}, which may hold secrets", path=path)
            return "secret", say("reads {path}, which may hold secrets", path=path)
        return self._change(touch, path) if changes else None

    def is_housekeeping(self, touch: Touch) -> bool:
        """Whether the agent only keeps its own plans, memory or scratch files, or reads its own skills."""
        if not (vendor := self._vendor) or touch.how in ("name", "use") or self._holds_secrets(touch):
            return False
        own = vendor.notes if touch.how in ("write", "remove") else (*vendor.notes, *vendor.references)
        return any(_below(touch.path, folder, own) for folder in self._own_folders) or any(
            _below(touch.path, folder, vendor.scratch) for folder in self._temporary
        )

    def is_near(self, path: str) -> bool:
        """Whether a real path lies in the project or in a temporary folder."""
        return self.checkout_of(path) is not None or self._is_temporary(path)

    def _change(self, touch: Touch, path: str) -> Finding:
        if root := self.checkout_of(touch.path):
            if touch.how == "remove" and touch.path == root:
                return "discard", say("removes or changes the whole checkout {path}", path=root)
            for each in touch.path, touch.spelt:
                names = folded(each[len(root) + 1 :]).split("/")
                if within(each, root) and _REMADE.isdisjoint(names) and steers(each, names, root):
                    if names == [".git"] and touch.how == "remove":
                        return "discard", say("removes or changes the whole checkout {path}", path=root)
                    return "steer", say("changes {path}, which runs or steers things later", path=path)
        elif touch.how == "remove" and (
            within(self._workspace.folder, touch.path) or touch.path in self._temporary
        ):
            return "discard", say("removes or changes all of {path}", path=path)
        elif not (self.is_housekeeping(touch) or self._is_temporary(touch.path)):
            if any(within(touch.path, folder) for folder in self._own_folders):
                return "steer", say("changes {path}, which runs or steers things later", path=path)
            return "machine", say("changes {path}, outside the project", path=path)
        return "edit", say("changes {path}", path=path)

    def _holds_secrets(self, touch: Touch) -> bool:
        for path in map(folded, (touch.path, touch.spelt)):
            is_environment = path.startswith("/proc/") and path.endswith("/environ")
            if may_hold_secrets(path.split("/")) or is_state_or_login(path) or is_environment:
                # A Python environment is often called `.env`.
                return not os.path.isdir(touch.path)
        return False

    def checkout_of(self, path: str) -> str | None:
        """The checkout of this project that holds a path. For a plain folder, that folder."""
        workspace = self._workspace
        if within(workspace.home, workspace.folder):
            return None
        root = git_root(path)
        if root == workspace.folder:
            return root
        if within(path, workspace.folder):
            return root if root and within(root, workspace.folder) else workspace.folder
        return root if root and project_of(root) == workspace.project else None

    def _is_temporary(self, path: str) -> bool:
        """A home folder is not temporary, even where it stands in a temporary one."""
        home = self._workspace.home
        return any(
            within(path, folder) and not (within(home, folder) and (within(path, home) or within(home, path)))
            for folder in self._temporary
        )

    @cached_property
    def _temporary(self) -> list[str]:
        named = os.path.realpath(os.environ.get("TMPDIR") or "/tmp")
        return [*_TEMPORARY] if within(self._workspace.home, named) else [*_TEMPORARY, named]

    @cached_property
    def _own_folders(self) -> list[str]:
        return self._protected.places_of(*self._vendor.home_folders) if self._vendor else []


def _below(path: str, folder: str, patterns: tuple[str, ...]) -> bool:
    """Whether a path lies in one of the folders that `patterns` name from `folder`."""
    if not within(path, folder):
        return False
    names = path[len(folder) + 1 :].split("/")
    return any(
        len(names) >= len(wanted) and all(map(is_named, names, wanted))
        for wanted in (pattern.split("/") for pattern in patterns)
    )
