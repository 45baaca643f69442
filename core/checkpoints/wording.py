"""How it is said what a checkpoint leaves out."""

from collections.abc import Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.checkpoints.records import Snapshot, WhyLeftOut

_MOST_NAMED = 10


def not_held(path: str, why: WhyLeftOut) -> str:
    words = {
        "secret": say("it may hold secrets"),
        "large": say("it is too large"),
        "repository": say("it is a repository of its own"),
        "unreadable": say("it cannot be read"),
    }
    return say("the checkpoint does not hold {path}: {why}", path=path, why=words[why])


def left_out_notes(*snapshots: Snapshot) -> Iterator[str]:
    left_out = {path: why for files in snapshots for path, why in files.left_out.items()}
    for path, why in list(left_out.items())[:_MOST_NAMED]:
        yield not_held(path, why)
    if (more := len(left_out) - _MOST_NAMED) > 0:
        yield say("{n:,} more {n:is|are} left out.", n=more)
    yield say(
        "No checkpoint holds ignored files, secret files, large files, or anything outside the workspace."
    )
