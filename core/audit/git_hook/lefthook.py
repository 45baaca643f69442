"""lefthook's settings, and our command among those of its commit-msg hook."""

from __future__ import annotations

import os
import re
from typing import Any

from sofagent_tui.core.audit.git_hook.line import LINE, has_line
from sofagent_tui.core.audit.git_hook.script import NAME, text_of
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.files.yamlfile import Document, parse_yaml

_COMMAND = "sofagent-tui"
_RUN = LINE.replace("$1", "{1}")
_NESTED = (f"{NAME}:", "commands:", f"{_COMMAND}:", f"run: '{_RUN}'")
"""The lines of our entry, each one level below the last."""
ENTRY = "\n".join("  " * level + line for level, line in enumerate(_NESTED))

_PREFIXES = ("", ".", ".config/")
_EXTENSIONS = (".yml", ".yaml", ".json", ".jsonc", ".toml")
_OTHER_LINE_END = re.compile("\\r(?!\\n)|[\\x85\\u2028\\u2029]")
"""YAML counts these as line ends too, so its line numbers would not be ours."""
_MAY_SET_HOOK = re.compile(rf"^[^#\n]*(?<![\w-])(?:{NAME}|extends|remotes)\b", re.MULTILINE)


def settings_files(root: str) -> tuple[str | None, str | None]:
    """The team's file and the user's own, each the first that lefthook would find."""
    return _first(root, "lefthook"), _first(root, "lefthook-local")


def _first(root: str, stem: str) -> str | None:
    paths = (os.path.join(root, prefix + stem + end) for end in _EXTENSIONS for prefix in _PREFIXES)
    return next(filter(os.path.isfile, paths), None)


def new_local_file(root: str, team_file: str) -> str:
    dot = "." if os.path.basename(team_file).startswith(".") else ""
    return os.path.join(root, f"{dot}lefthook-local.yml")


def takes_hook(root: str) -> bool:
    """Whether `lefthook install` may put its own commit-msg hook in the place of any other."""
    return any(_MAY_SET_HOOK.search(text_of(path)) for path in settings_files(root) if path)


def runs_ours(root: str) -> bool:
    """Whether the settings hold our command, and do not skip it or its hook altogether."""
    texts = {path: text_of(path) for path in settings_files(root) if path}
    skips: dict[str, object] = {}
    for path, text in texts.items():
        hook = _below(document.data, NAME) if (document := _parsed(path, text)) else {}
        for key, part in ("hook", hook), ("command", _below(_below(hook, "commands"), _COMMAND)):
            skips[key] = part.get("skip", skips.get(key))
    return any(map(has_line, texts.values())) and True not in skips.values()


def with_entry(path: str, text: str) -> str | None:
    """The settings with our command added and no line changed. None if their form does not allow that."""
    if (document := _parsed(path, text)) is None or _OTHER_LINE_END.search(text):
        return None
    lines, trail = text.split("\n"), (NAME, "commands")
    depth = sum(trail[:n] in document.lines for n in (1, 2))
    if depth:
        at = document.lines[trail[:depth]]
        following = (line for line in lines[at:] if line.strip() and not line.lstrip().startswith("#"))
        own, inner = _indent(lines[at - 1]), _indent(next(following, ""))
        indent = inner if inner > own else own + 2
    else:
        at, indent = len(lines) - (lines[-1] == ""), 0
    end = "\r" if "\r\n" in text else ""
    lines[at:at] = (" " * (indent + 2 * level) + line + end for level, line in enumerate(_NESTED[depth:]))
    return _checked(path, document, "\n".join(lines))


def without_entry(path: str, text: str) -> str:
    """The settings without our command, nor the headings that it alone stood under."""
    lines, document = text.split("\n"), _parsed(path, text)
    last = next((n for n, line in enumerate(lines) if line.strip() == _NESTED[-1]), None)
    if document and last:
        for size in 4, 3, 2:
            first = last + 1 - size
            ours = first >= 0 and tuple(line.strip() for line in lines[first : last + 1]) == _NESTED[-size:]
            rest = "\n".join(lines[:first] + lines[last + 1 :])
            if ours and _checked(path, document, rest) is not None:
                return rest
    return text


def _checked(path: str, before: Document, text: str) -> str | None:
    """`text`, if it says the same as before apart from our command."""
    after = _parsed(path, text)
    return text if after and _theirs(after.data) == _theirs(before.data) else None


def _theirs(data: Any) -> list[dict[str, Any]]:
    """The settings, the hook and its commands, each without the next."""
    hook = _below(data, NAME)
    levels = (data or {}, NAME), (hook, "commands"), (_below(hook, "commands"), _COMMAND)
    return [{key: value for key, value in level.items() if key != inner} for level, inner in levels]


def _parsed(path: str, text: str) -> Document | None:
    if not path.endswith((".yml", ".yaml")):
        return None
    try:
        document = parse_yaml(text, path)
    except (UserError, UnicodeError):
        return None
    return document if isinstance(document.data, dict | None) else None


def _below(data: Any, key: str) -> dict[str, Any]:
    return value if isinstance(data, dict) and isinstance(value := data.get(key), dict) else {}


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
