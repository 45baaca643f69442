"""Finds and reads the files in which a project keeps its tasks. What cannot be read counts as empty."""

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.base.secret_files import may_hold_secrets
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.policy.meanings.meaning import Meaning
from sofagent_tui.core.policy.meanings.packaging import folders_upward
from sofagent_tui.core.policy.parts import folded
from sofagent_tui.core.policy.scripts import Script

MAX_TASKS = 200
Task = tuple[list[str], list[str]]
"""A task's shell lines, and the names of the tasks that it needs."""


def nearest(folder: str, *names: str) -> str:
    """The first file with one of these names in a folder or above it. If there is none, where it would be."""
    paths = (os.path.join(above, name) for above in folders_upward(folder) for name in names)
    return next(filter(os.path.isfile, paths), os.path.join(folder, names[0]))


def text_of(path: str) -> str:
    try:
        return read_text(path, MB, "replace").replace("\r\n", "\n")
    except (*EXPECTED, ValueError):
        return ""


def data_of(path: str, *keys: str) -> dict[str, Any]:
    """The mapping under `keys` in a JSON, TOML or YAML file."""
    text = text_of(path)
    try:
        return mapping(_parsed(text, path) if text else None, *keys)
    except (*EXPECTED, ValueError, RecursionError):
        return {}


def mapping(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def texts(value: object, key: str = "") -> list[str]:
    """The texts of a value that is one item or a list. An item that is a mapping has its text under `key`."""
    items = value if isinstance(value, list) else [value]
    found = (item.get(key) if isinstance(item, dict) else item for item in items)
    return [item for item in found if isinstance(item, str)]


def tasks(names: Iterable[str], file: str, find: Callable[[str], Task | None], folder: str = "") -> Meaning:
    """Running these tasks of a file, and all that they need. `find` gives None for one that it lacks."""
    scripts: dict[str, Script] = {}
    waiting = list(names)
    while waiting and len(scripts) < MAX_TASKS:
        if (name := waiting.pop(0)) not in scripts:
            lines, needs = find(name) or (None, [])
            found = None if lines is None else tuple(lines)
            scripts[name] = Script(name, file, folder or os.path.dirname(file), found)
            waiting += needs
    unread = (Script(name, file, folder) for name in dict.fromkeys(waiting) if name not in scripts)
    return Meaning(("run",), scripts=(*scripts.values(), *unread))


def _parsed(text: str, path: str) -> object:
    if path.endswith(".toml"):
        import tomllib

        return tomllib.loads(text)
    if path.endswith((".yml", ".yaml")):
        from sofagent_tui.core.files.yamlfile import parse_yaml

        return parse_yaml(text, path).data
    from sofagent_tui.core.files.jsonfile import parse_object

    return parse_object(text, path)


def shell_text(path: str, surely: bool) -> str:
    """The text of a shell script. Unless it `surely` is one, its first line or its name must say so."""
    # The lines of a file of secrets must not turn up in a reason.
    if may_hold_secrets(folded(os.path.realpath(path)).split("/")):
        return ""
    text = text_of(path)
    first = text[:200].partition("\n")[0]
    if surely or first.startswith("#!") and re.search(r"\b(?:ba|z|da|k)?sh\b", first):
        return text
    return text if path.endswith(".sh") and not first.startswith("#!") else ""
