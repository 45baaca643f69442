"""Effects: the kinds of thing that a call can do. The manual's page on the policy gives examples of each."""

from collections.abc import Iterable
from typing import Literal, get_args

from sofagent_tui.core.base.i18n import say

Effect = Literal[
    "read", "edit", "run", "fetch",
    "install", "discard", "machine", "steer", "secret", "publish", "destroy", "unknown",
]  # fmt: skip
EFFECTS: tuple[Effect, ...] = get_args(Effect)
ORDINARY: frozenset[Effect] = frozenset(("read", "edit", "run", "fetch"))
"""Those that neither leave the machine nor lose anything."""
_GRAVITY: dict[Effect, int] = {"read": 0, "edit": 1, "run": 1, "fetch": 1, "publish": 3, "destroy": 4}


def gravity(effects: Iterable[Effect]) -> int:
    """How grave the gravest of them is: 0 reads, 1 is ordinary work, 3 publishes, 4 destroys, 2 is the
    rest."""
    return max((_GRAVITY.get(effect, 2) for effect in effects), default=0)


def in_order(effects: Iterable[Effect]) -> tuple[Effect, ...]:
    """Each of them once, in the order of the table. `read` is named only where it is all there is."""
    found = set(effects)
    return tuple(effect for effect in EFFECTS[1:] if effect in found) or ("read",)


def effect_phrase(effect: Effect) -> str:
    """What a call with this effect does, as the rest of a sentence that starts with "it"."""
    return {
        "read": say("only reads"),
        "edit": say("edits the project's files"),
        "run": say("runs the project's code or tools"),
        "fetch": say("reads from the network"),
        "install": say("installs a package, or runs fetched code"),
        "discard": say("discards work"),
        "machine": say("acts on this machine, outside the project"),
        "steer": say("changes what runs or instructs later"),
        "secret": say("reads or uses a secret"),
        "publish": say("acts on another machine"),
        "destroy": say("acts on another machine, beyond repair"),
        "unknown": say("does something that the gate cannot class"),
    }[effect]
