"""What no approval opens: keys, our own files, and the settings that hold the agents' hooks."""

from __future__ import annotations

import os
from functools import cached_property

from sofagent_tui.core.gate.policy.parts import Touch, within
from sofagent_tui.core.gate.policy.workspace import Workspace, is_private_key
from sofagent_tui.core.home import Home
from sofagent_tui.core.i18n import say

# A place starts at the root, or at a folder of the home, which the variable beside it may move.
_MOVED_BY = {
    **{".claude": "CLAUDE_CONFIG_DIR", ".codex": "CODEX_HOME", ".openclaw": "OPENCLAW_STATE_DIR"},
    **{".sofagent": "SOFAGENT_HOME", ".config": "XDG_CONFIG_HOME", ".gnupg": "GNUPGHOME"},
    **{".docker": "DOCKER_CONFIG", ".cargo": "CARGO_HOME"},
}
_KEY_FOLDERS = (".ssh", ".aws", ".gnupg")
_KEYS = (
    *_KEY_FOLDERS,
    *(".azure", ".kube/config", ".docker/config.json", ".netrc", ".git-credentials", ".npmrc", ".pypirc"),
    *(".pgpass", ".vault-token", ".password-store", ".local/share/keyrings", "Library/Keychains"),
    *(".config/gcloud", ".config/gh/hosts.yml", ".config/git/credentials", ".cargo/credentials.toml"),
    *(".terraform.d/credentials.tfrc.json", ".sofagent-key", ".sofagent/keys", ".sofagent/.sofagent-key"),
    *(".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json", ".openclaw/credentials"),
    *("/etc/shadow", "/etc/ssl/private"),
)
_KEY_VARIABLES = ("SOFAGENT_KEY_PATH", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS")
_HOOKS = (
    *(".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml"),
    *(".gemini/settings.json", ".gemini/policies", ".cursor/hooks.json"),
    *(".openclaw/openclaw.json", ".openclaw/extensions"),
)
"""In the home folder, and in any project."""
_MANAGED_HOOKS = (
    *("/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/cursor"),
    *(f"/Library/Application Support/{name}" for name in ("ClaudeCode", "GeminiCli", "Cursor/hooks.json")),
)
_HOOK_VARIABLES = (
    "OPENCLAW_CONFIG_PATH",
    "GEMINI_CLI_SYSTEM_SETTINGS_PATH",
    "GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
)
_VENDOR_FOLDERS = {place.partition("/")[0] for place in _HOOKS}


class Protected:
    def __init__(self, own: Home, workspace: Workspace) -> None:
        self._own, self._workspace = own, workspace

    def refusal(self, touch: Touch) -> str | None:
        if touch.how == "find":
            return None
        path = self._workspace.short(touch.path)
        if self._is_key(touch):
            return say("{path} holds keys or credentials", path=path)
        if touch.how in ("write", "remove", "name") and self._is_ours(touch):
            return say("{path} belongs to the gate's own store or settings", path=path)
        if touch.how in ("write", "remove") and self.is_hook(touch):
            return say("{path} holds an agent's hook settings", path=path)
        if touch.how == "remove":
            hooks = [*self._hooks, *(os.path.join(touch.path, place) for place in _HOOKS)]
            held = _first_below(touch, [*self._keys, *self._ours, *hooks])
        elif touch.how == "search" and touch.sieve.hidden and not touch.sieve.only:
            held = _first_below(touch, self._keys)
        else:
            return None
        return held and say(
            "{path} holds {held}, which is protected", path=path, held=self._workspace.short(held)
        )

    def is_hook(self, touch: Touch) -> bool:
        for path in touch.path.lower(), touch.spelt.lower():
            if any(f"/{place}/" in path + "/" for place in _HOOKS):
                return True
            # A link or a file in the place of the vendor's folder would bring settings of its own.
            if touch.how == "write" and os.path.basename(path) in _VENDOR_FOLDERS:
                return True
        return _among(touch, self._hooks)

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

    def _is_key(self, touch: Touch) -> bool:
        for path in touch.path, touch.spelt:
            names = path.lower().split("/")
            if is_private_key(names[-1]) and touch.how != "list" and os.path.lexists(path):
                return True
            # Other users' keys too. In the workspace such a folder is more likely a fixture, and parks.
            if not self._workspace.holds(path) and not set(_KEY_FOLDERS).isdisjoint(names):
                return True
        return _among(touch, self._keys)

    def _is_ours(self, touch: Touch) -> bool:
        workspace = self._workspace
        # A workspace below our folder is no part of the store.
        exempt = workspace.holds(touch.path) and not any(map(workspace.holds, self._ours))
        return not exempt and _among(touch, self._ours)

    @cached_property
    def _keys(self) -> list[str]:
        return self._places((*_KEYS, self._own.path("ledger.key")), _KEY_VARIABLES)

    @cached_property
    def _ours(self) -> list[str]:
        return self._places((self._own.folder, self._own.settings, self._own.path("store.db")), ())

    @cached_property
    def _hooks(self) -> list[str]:
        projects = [os.path.join(self._workspace.folder, place) for place in _HOOKS]
        if moved := os.environ.get("GEMINI_CLI_HOME"):
            projects += [os.path.join(moved, place) for place in _HOOKS if place.startswith(".gemini")]
        return self._places((*_HOOKS, *_MANAGED_HOOKS, *projects), _HOOK_VARIABLES)

    def _places(self, places: tuple[str, ...], variables: tuple[str, ...]) -> list[str]:
        """Each where it is looked for, and where links lead from there, as into a repository of dotfiles."""
        found = [_absolute(value) for name in variables if (value := os.environ.get(name))]
        for place in places:
            found.append(os.path.join(self._workspace.home, place))
            first, slash, rest = place.partition("/")
            if first in _MOVED_BY and (moved := os.environ.get(_MOVED_BY[first])):
                found.append(_absolute(moved + slash + rest))
        return [*found, *(os.path.realpath(path) for path in found if self._may_be_linked(path))]

    def _may_be_linked(self, path: str) -> bool:
        """Spares most calls of `realpath`, which is slow."""
        folder = os.path.dirname(path)
        return os.path.islink(path) or folder != self._workspace.home and os.path.lexists(folder)


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def _among(touch: Touch, places: list[str]) -> bool:
    folders = tuple(place.lower() + "/" for place in places)
    return any((path.lower() + "/").startswith(folders) for path in (touch.path, touch.spelt))


def _first_below(touch: Touch, places: list[str]) -> str | None:
    below = (place for place in places if within(place.lower(), touch.path.lower()))
    return next(filter(os.path.lexists, below), None)


def _surroundings(text: str, name: str) -> list[tuple[str, str]]:
    """The characters before and after each place where `name` stands."""
    pieces = text.split(name)
    return [(before[-1:], after[:1]) for before, after in zip(pieces, pieces[1:], strict=False)]
