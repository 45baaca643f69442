"""The effects of the kinds of tool that vendors have in common."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

from sofagent_tui.core.vendors.call import Change, Effects

_PATCH_HEADERS = ("*** Add File:", "*** Delete File:", "*** Update File:", "*** Move to:")
_SPACE = "".join(map(chr, (*range(9, 14), *range(28, 33), 0x85, 0xA0, 0x1680, *range(0x2000, 0x200B))))
_SPACE += "\u2028\u2029\u202f\u205f\u3000\ufeff"
"""What any of JavaScript, Rust and Python trims."""


def possible_paths(*paths: str) -> tuple[str, ...]:
    """Every file that these paths may mean. Agents tidy a path after the hook has seen it, each in its own
    way: Gemini CLI writes `@.%65nv` to `.env`. All readings are judged, so it does not matter which."""
    found = dict.fromkeys(paths)
    for tidy in _trimmed, _unmentioned, _local, _unescaped, _unescaped, _collapsed:
        found.update(dict.fromkeys([tidy(path) for path in found]))
    return tuple(filter(None, found))


def _trimmed(path: str) -> str:
    return path.replace("\0", "").strip(_SPACE)


def _unmentioned(path: str) -> str:
    return path.removeprefix("@")


def _local(path: str) -> str:
    if path[:7].lower() != "file://":
        return path
    return "/" + path[7:].replace("\\", "/").partition("/")[2].partition("?")[0].partition("#")[0]


def _unescaped(path: str) -> str:
    if "%" not in path:
        return path
    from urllib.parse import unquote

    return unquote(path)


def _collapsed(path: str) -> str:
    """Node drops `link/..` unseen, where the system would follow the link."""
    return os.path.normpath(path) if "/.." in path else path


def read_file(path: str) -> Effects:
    return Effects("files", reads=possible_paths(path))


def write_file(path: str, arguments: dict[str, Any], key: str = "content") -> Effects:
    content = arguments.get(key)
    changes = (Change(path, None, content),) if isinstance(content, str) else ()
    return Effects("files", writes=possible_paths(path), changes=changes, contents=(key,))


def edit_file(path: str, edits: object, old: str = "old_string", new: str = "new_string") -> Effects:
    """`edits` is a list of objects with the keys `old` and `new`. There is no diff unless all of them fit,
    so that one never stands for only a part of the edit."""
    changes: tuple[Change, ...] = ()
    if isinstance(edits, list) and all(
        isinstance(edit, dict) and isinstance(edit.get(key), str) for edit in edits for key in (old, new)
    ):
        changes = tuple(Change(path, edit[old], edit[new]) for edit in edits)
    return Effects("files", writes=possible_paths(path), changes=changes, contents=(old, new, "edits"))


def look_in(folder: object, patterns: Iterable[object] = (), content: bool = False) -> Effects:
    """A search of the files' `content`, or else of their names. No folder means the call's own."""
    given = [value for value in (folder, *patterns) if value is not None]
    if not all(isinstance(value, str) for value in given):
        return Effects("other")
    folders, globs = possible_paths(str(folder or ".")), tuple(str(glob) for glob in patterns if glob)
    return (
        Effects("files", searches=folders, globs=globs)
        if content
        else Effects("files", lists=folders, globs=globs)
    )


def apply_patch(patch: str, key: str) -> Effects:
    """Codex's format, which OpenClaw shares. Their parsers accept an indented header, so a line of context
    that looks like one counts too: a path too many is only judged in vain."""
    lines = (line.strip(_SPACE) for line in patch.split("\n"))
    paths = [line.partition(":")[2].removeprefix(" ") for line in lines if line.startswith(_PATCH_HEADERS)]
    return Effects("files" if paths else "other", writes=possible_paths(*paths), patch=patch, contents=(key,))


def read_web(tool: str, arguments: dict[str, Any]) -> Effects:
    """A vendor's own web search or fetch. The addresses are in `url`, or else somewhere in `prompt`."""
    import re

    url, prompt = arguments.get("url"), str(arguments.get("prompt", ""))
    urls = [url] if isinstance(url, str) else re.findall(r"\bhttps?://\S+", prompt, re.IGNORECASE)
    return unknown_tool(tool, arguments)._replace(urls=tuple(urls))


def unknown_tool(tool: str, arguments: dict[str, Any]) -> Effects:
    """It never passes by itself, but what looks like a path among its arguments can have it refused."""
    from sofagent_tui.core.vendors.unknown_tools import effects

    return effects(tool, arguments)
