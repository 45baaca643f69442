"""What is known of a project's script. A call that runs none does not load it."""

from typing import Literal, NamedTuple


class Script(NamedTuple):
    """A script or a task that a command runs. `following.py` judges it."""

    name: str
    file: str
    """Where it is, or would be, written down. Empty if that is not known."""
    folder: str
    lines: tuple[str, ...] | None = None
    """Its shell lines, if they could be read."""
    kind: Literal["task", "shell", "code"] = "task"
    """An entry in a file of tasks, a shell script, or a file in another language."""
    command: tuple[str, ...] = ()
    """The words of the command that runs it, with the assignments before them."""
