"""What can be told of an MCP tool's effects: the paths among its arguments, which the policy judges."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import Any

from sofagent_tui.core.vendors.call import Effects

_PATH_KEY = re.compile(
    r"(path|file|filename|dir|directory|directorie|folder|cwd|source|src|destination|dest)s?$"
)
_FOLDER_KEY = re.compile(r"(dir|directory|folder|cwd|root|repo|repository|project|workspace)_?(path)?$")
_DESTINATION_KEY = re.compile(r"(destination|dest|target)_?(path|dir|directory|folder)?$|to$")
_MOST_FOLDERS = 4
_LONGEST_PATH = 4096
_BULKY = 1 << 16
"""A longer text counts as a file's content."""
_READING = re.compile(r"(read|get|list|search|find|stat|view|directory_tree)(?![a-z])")


def effects(tool: str, arguments: dict[str, Any]) -> Effects:
    """Only the server knows what it does with a path. One counts as written unless the tool is named as
    a reader, and the kind stays `other`, so a misleading name never lets a call pass."""
    named = list(dict.fromkeys(_paths(arguments, "")))
    paths = tuple(dict.fromkeys([*(path for _key, path in named), *_inside_folders(named)]))
    reads, writes = (paths, ()) if _READING.match(tool.split("__", 2)[-1]) else ((), paths)
    bulky = tuple(key for key, value in arguments.items() if isinstance(value, str) and len(value) > _BULKY)
    return Effects("other", reads=reads, writes=writes, contents=bulky)


def _inside_folders(named: list[tuple[str, str]]) -> Iterator[str]:
    """The files that two arguments name together: a folder and a name in it, or a file and where it goes."""
    folders = [(key, path) for key, path in named if _FOLDER_KEY.search(key) or _DESTINATION_KEY.match(key)]
    for folder_key, folder in folders[:_MOST_FOLDERS]:
        for key, path in named:
            if (key, path) not in folders:
                name = os.path.basename(path) if _DESTINATION_KEY.match(folder_key) else path
                if not name.startswith(("/", "~")) and _plausible(whole := os.path.join(folder, name)):
                    yield whole


def _paths(value: object, key: str) -> Iterator[tuple[str, str]]:
    """Each text that may be a path, after its key in lower case."""
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _paths(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, key)
    elif isinstance(value, str) and (path := _as_path(value.strip(), key)):
        # Servers tidy a path before they open it, so padding must not make it look like text.
        path = path if _plausible(path) else os.path.normpath(path)
        if _plausible(path):
            yield key.lower(), path


def _as_path(text: str, key: str) -> str | None:
    if text[:6].lower() == "file:/":
        from urllib.parse import unquote

        return unquote(re.sub(r"^//[^/]*|[?#].*", "", text[5:]))
    if text.startswith(("/", "~/", "./", "../")):
        return text
    return text if _PATH_KEY.search(key.lower()) and not re.match(r"https?://", text) else None


def _plausible(path: str) -> bool:
    return len(path) <= _LONGEST_PATH and "\n" not in path
