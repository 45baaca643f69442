"""What no approval opens: keys, our own files, and the settings that hold the agents' hooks."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secret_files import is_private_key
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.policy.parts import Touch, folded, within
from sofagent_tui.core.policy.workspace import Workspace
from sofagent_tui.core.vendors.table import VENDORS
from sofagent_tui.core.vendors.vendor import XDG_VARIABLES

# A place starts at the root, or at a folder of the home, which the variable beside it may move.
_MOVED_BY = {
    ".sofagent": "SOFAGENT_HOME",
    **XDG_VARIABLES,
    ".gnupg": "GNUPGHOME",
    ".docker": "DOCKER_CONFIG",
    ".cargo": "CARGO_HOME",
} | {vendor.folder: vendor.folder_variable for vendor in VENDORS.values() if vendor.folder_variable}
_HOME_MOVED_BY = {vendor.folder: vendor.home_variable for vendor in VENDORS.values() if vendor.home_variable}
_KEY_FOLDERS = (".ssh", ".aws", ".gnupg")
_OTHER_KEYS = """
    .azure .kube/config .docker/config.json .netrc .git-credentials .npmrc .pypirc .pgpass .vault-token
    .password-store .local/share/keyrings Library/Keychains .config/gcloud .config/gh/hosts.yml
    .config/git/credentials .cargo/credentials.toml .terraform.d/credentials.tfrc.json
    .sofagent-key .sofagent/keys .sofagent/.sofagent-key /etc/shadow /etc/ssl/private
"""
_LOGINS = [
    f"{folder}/{name}"
    for vendor in VENDORS.values()
    for folder in vendor.home_folders
    for name in vendor.logins
]
_LOGINS += [name for vendor in VENDORS.values() for name in vendor.logins_beside]
_KEYS = (*_KEY_FOLDERS, *_OTHER_KEYS.split(), *_LOGINS)
_PUBLIC_IN_SSH = ("config", "known_hosts")
_KEY_VARIABLES = ("SOFAGENT_KEY_PATH", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS")
_HOOKS = [
    f"{folder}/{name}"
    for vendor in VENDORS.values()
    for folder in vendor.settings_folders
    for name in vendor.hook_files
]
"""In the home folder, and in any project."""
_HOOKS += [name for vendor in VENDORS.values() for name in vendor.hook_files_beside]
_MANAGED_HOOKS = [place for vendor in VENDORS.values() for place in vendor.managed]
_HOOK_VARIABLES = tuple(name for vendor in VENDORS.values() for name in vendor.file_variables)
_VENDOR_FOLDERS = tuple(f"/{folder}" for vendor in VENDORS.values() for folder in vendor.settings_folders)


class Protected:
    def __init__(self, own: Home, workspace: Workspace) -> None:
        self._own, self._workspace = own, workspace

    def refusal(self, touch: Touch) -> str | None:
        if touch.how == "find":
            return None
        path = self._workspace.short(touch.path)
        if self.is_key(touch) and not _shows_no_key(touch):
            return say("{path} holds keys or credentials", path=path)
        if touch.how in ("write", "remove", "name") and self._is_own_file(touch):
            return say("{path} belongs to the gate's own store or settings", path=path)
        if touch.how in ("write", "remove") and self.is_hook(touch):
            return say("{path} holds an agent's hook settings", path=path)
        if touch.how == "remove":
            hooks = [*self._hooks, *(os.path.join(touch.path, place) for place in _HOOKS)]
            held = next(_below(touch, [*self._keys, *self._own_files, *hooks]), None)
        elif touch.how == "search":
            held = next((key for key in _below(touch, self._keys) if _is_searched(touch, key)), None)
        else:
            return None
        return held and say(
            "{path} holds {held}, which is protected", path=path, held=self._workspace.short(held)
        )

    def is_hook(self, touch: Touch) -> bool:
        for path in folded(touch.path), folded(touch.spelt):
            if any(f"/{place.lower()}/" in path + "/" for place in _HOOKS):
                return True
            # A link or a file in the place of the vendor's folder would bring settings of its own.
            if touch.how == "write" and path.endswith(_VENDOR_FOLDERS):
                return True
        return _among(touch, self._hooks) or self._is_named_like_a_hook(touch)

    def _is_named_like_a_hook(self, touch: Touch) -> bool:
        """For a vendor's hook files that are given as a pattern, such as Codex's profiles."""
        for place in self._hooks:
            folder, pattern = os.path.split(folded(place))
            for path in map(folded, (touch.path, touch.spelt)) if pattern.startswith("*") else ():
                if os.path.dirname(path) == folder and path.endswith(pattern.removeprefix("*")):
                    return True
        return False

    def places_of(self, *folders: str) -> list[str]:
        """Where these folders of the home are, and where a variable or a link has moved them."""
        return self._places(folders, ())

    def mention(self, text: str) -> str | None:
        """A protected thing that is named in text whose meaning we cannot work out, such as inline code."""
        names = ("sofagent-tui", "sofagent_tui", self._own.folder, self._own.settings, *_HOOKS)
        # The workspace's own path may well hold our name.
        lowered = (text if self._workspace.lacking else text.replace(self._workspace.folder, "")).lower()
        for name in (*names, *_KEYS):
            for before, after in _surroundings(lowered, name.lower()):
                if not (before.isalnum() or after.isalnum()):
                    return name
        return None

    def is_key(self, touch: Touch) -> bool:
        """Whether a path is a key or a store of credentials, or lies in a folder of them."""
        for path in touch.path, touch.spelt:
            names = folded(path).split("/")
            if is_private_key(names[-1]) and touch.how != "list" and os.path.lexists(path):
                return True
            # Other users' keys too. In the workspace such a folder is more likely a fixture, and parks.
            if not self._workspace.holds(path) and not set(_KEY_FOLDERS).isdisjoint(names):
                return True
        return _among(touch, self._keys)

    def _is_own_file(self, touch: Touch) -> bool:
        workspace = self._workspace
        # A workspace below our folder is no part of the store.
        exempt = workspace.holds(touch.path) and not any(map(workspace.holds, self._own_files))
        return not exempt and _among(touch, self._own_files)

    @cached_property
    def _keys(self) -> list[str]:
        return self._places((*_KEYS, self._own.path("ledger.key")), _KEY_VARIABLES)

    @cached_property
    def _own_files(self) -> list[str]:
        return self._places((self._own.folder, self._own.settings, self._own.path("store.db")), ())

    @cached_property
    def _hooks(self) -> list[str]:
        projects = [os.path.join(self._workspace.folder, place) for place in _HOOKS]
        return self._places((*_HOOKS, *_MANAGED_HOOKS, *projects), _HOOK_VARIABLES)

    @cached_property
    def _moved(self) -> dict[str, list[str]]:
        """For each folder of the home that a variable has moved, where it is."""
        moved: dict[str, list[str]] = {}
        for folder, variable in _MOVED_BY.items():
            if value := os.environ.get(variable):
                moved.setdefault(folder, []).append(_absolute(value))
        for folder, variable in _HOME_MOVED_BY.items():
            if value := os.environ.get(variable):
                moved.setdefault(folder, []).append(_absolute(os.path.join(value, folder)))
        return moved

    def _places(self, places: tuple[str, ...], variables: tuple[str, ...]) -> list[str]:
        """Each where it is looked for, and where links lead from there, as into a repository of dotfiles."""
        found = [_absolute(value) for name in variables if (value := os.environ.get(name))]
        for place in places:
            found.append(os.path.join(self._workspace.home, place))
            for folder, moved in self._moved.items():
                if within(place, folder):
                    found += (each + place[len(folder) :] for each in moved)
        found += [each for path in found if "/*/" in path for each in _in_each_folder(path)]
        return [*found, *(os.path.realpath(path) for path in found if self._may_be_linked(path))]

    def _may_be_linked(self, path: str) -> bool:
        """Spares most calls of `realpath`, which is slow."""
        folder = os.path.dirname(path)
        return os.path.islink(path) or folder != self._workspace.home and os.path.lexists(folder)


def _shows_no_key(touch: Touch) -> bool:
    """Whether a touch of a key's place only lists names, uses the key, or reads what is public."""
    if touch.how in ("list", "use"):
        return True
    folder, name = os.path.split(folded(touch.path))
    public = name.endswith(".pub") or folder.endswith("/.ssh") and name in _PUBLIC_IN_SSH
    return public and touch.how in ("read", "search", "name") and not os.path.isdir(touch.path)


def _in_each_folder(pattern: str) -> list[str]:
    """The paths that a pattern with one `/*/` stands for."""
    above, _star, below = pattern.partition("/*/")
    try:
        return [f"{above}/{name}/{below}" for name in os.listdir(above)]
    except OSError:
        return []


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _among(touch: Touch, places: list[str]) -> bool:
    folders = tuple(folded(place) + "/" for place in places)
    return any((folded(path) + "/").startswith(folders) for path in (touch.path, touch.spelt))


def _below(touch: Touch, places: list[str]) -> Iterator[str]:
    below = (place for place in places if within(folded(place), folded(touch.path)))
    return filter(os.path.lexists, below)


def _is_searched(search: Touch, place: str) -> bool:
    from sofagent_tui.core.policy.searches import reaches

    return reaches(search, place)


def _surroundings(text: str, name: str) -> list[tuple[str, str]]:
    """The characters before and after each place where `name` stands."""
    pieces = text.split(name)
    return [(before[-1:], after[:1]) for before, after in zip(pieces, pieces[1:], strict=False)]
