"""One row of the table of actions."""

from __future__ import annotations

from typing import NamedTuple

_KEY_NAMES = {
    "escape": "Esc",
    "pagedown": "PgDn",
    "pageup": "PgUp",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
}
_MOVING = ("up", "down", "left", "right", "home", "end", "pageup", "pagedown")
NAMED_KEYS = frozenset(
    (
        "enter",
        "escape",
        "space",
        "tab",
        "shift+tab",
        "backspace",
        "delete",
        "insert",
        *(held + key for held in ("", "ctrl+", "shift+") for key in _MOVING),
        *(f"f{number}" for number in range(1, 13)),
        # A terminal sends Ctrl+H, Ctrl+I and Ctrl+M as Backspace, Tab and Enter.
        *(f"ctrl+{letter}" for letter in "abcdefgjklnopqrstuvwxyz"),
    )
)
_EDITING = ("space", "backspace", "delete", "left", "right", "home", "end", *(f"ctrl+{c}" for c in "aekuw"))


class Action(NamedTuple):
    id: str
    """`scope.verb`. The pane or dialog of that scope has a method `do_<verb>`. Settings remap keys by it."""
    keys: tuple[str, ...]
    """A character, or Textual's name for a key. With none, it is reached from the palette."""
    label: str
    """A word or two, for the footer."""
    help: str
    footer: bool = False
    writes: bool = False
    """It changes something, so it is unavailable in read-only mode."""

    @property
    def scope(self) -> str:
        return self.id.partition(".")[0]

    @property
    def verb(self) -> str:
        return self.id.partition(".")[2]

    @property
    def key(self) -> str:
        """Its first key, as people write it."""
        return key_name(self.keys[0]) if self.keys else ""


def key_name(key: str) -> str:
    if len(key) == 1:
        return key
    return "+".join(_KEY_NAMES.get(part) or part.capitalize() for part in key.split("+"))


def is_key(name: str) -> bool:
    return name in NAMED_KEYS or (len(name) == 1 and name.isprintable() and name != " ")


def is_typing(key: str) -> bool:
    """Whether a line of text that has the focus keeps this key for itself."""
    return len(key) == 1 or key in _EDITING
