"""Adds rules to the settings file. Every byte that was there stays, comments too."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Sequence

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.base.secrets import mask_json
from sofagent_tui.core.env.settings import Section, load_settings
from sofagent_tui.core.files.encoding import Encoding, decode, sound_text
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.yamlfile import Document, parse_yaml
from sofagent_tui.core.policy.reading import read_policy, read_rule
from sofagent_tui.core.policy.rules import Rule
from sofagent_tui.core.store import Store, ledger
from sofagent_tui.core.store.file_commit import write_with
from sofagent_tui.core.vendors.offers import Written


def as_rule(written: Written) -> Rule:
    """Reads a rule as it would be written in the settings. Raises an error that says what is wrong."""
    return read_rule(Section("", written, {}))


def is_among(written: Written, rules: Sequence[Rule]) -> bool:
    bare = as_rule(written)._replace(line=0, reason="")
    return any(rule._replace(line=0, reason="") == bare for rule in rules)


def add_rules(store: Store, rules: Sequence[Written], who: str, now: float) -> list[Written]:
    """Adds the rules that the settings file lacks, and returns those."""
    path = store.home.settings
    # The store's lock keeps two panels from each adding to the same old file.
    with store.writing():
        data = read_bytes(path) if os.path.lexists(path) else b""
        known, new = list(read_policy(load_settings(store.home)).rules), []
        for written in rules:
            if not is_among(written, known):
                known.append(as_rule(written))
                new.append(written)
        if new:
            content = _extended(data, new, path)
            ledger.append(store, now, "rules.added", "settings", who, {"rules": mask_json(new)})
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
            write_with(store, path, content, 0o600)
    return new


def _extended(data: bytes, rules: list[Written], path: str) -> bytes:
    """The file's bytes with `rules` added. Refuses if they would then say anything else."""
    text, encoding, _damaged_line = sound_text(data, path)
    before = parse_yaml(text.replace("\r\n", "\n"), path)
    at, addition = _insertion(text, before, rules)
    addition = addition.replace("\n", "\r\n") if "\r\n" in text else addition
    content = _spliced(data, encoding, text[:at], addition)
    settings = before.data or {}
    try:
        after = parse_yaml(decode(content, path), path).data
    except FileError:
        after = None
    if after != {**settings, "rules": [*(settings.get("rules") or []), *rules]}:
        message = say(
            "the file's layout leaves no safe place for a rule; add this under 'rules' yourself: {rules}",
            rules=", ".join(map(_flow, rules)),
        )
        raise FileError(path, message, before.line("rules"))
    return content


def _spliced(data: bytes, encoding: Encoding, head: str, addition: str) -> bytes:
    at = len(encoding.encode(head))
    return data[:at] + addition.encode(encoding.codec) + data[at:]


def _insertion(text: str, document: Document, rules: list[Written]) -> tuple[int, str]:
    """Where to add what: after the last rule, so that the others keep their line numbers."""
    lines = re.findall(r".*\n|.+", text)
    keys = sorted(line for trail, line in document.lines.items() if len(trail) == 1)
    margin = _margin(lines[keys[0] - 1]) if keys else ""
    if not (start := document.lines.get(("rules",))):
        stop, heading, indent = len(lines), f"{margin}rules:\n", margin + "  "
    else:
        stop, heading = next((line - 1 for line in keys if line > start), len(lines)), ""
        while stop > start and lines[stop - 1].strip()[:1] in ("", "#"):
            stop -= 1
        block = "".join(lines[start - 1 : stop])
        if flow := re.match(r"(?s)([^#\n]*rules[\"']?:\s*\[(.*?))\s*\],?\s*(?:#[^\n]*)?\s*\Z", block):
            comma = ", " if flow[2].strip() and not flow[2].endswith(",") else ""
            return len("".join(lines[: start - 1])) + flow.end(1), comma + ", ".join(map(_flow, rules))
        dashes = (line for line in lines[start:stop] if line.lstrip().startswith("-"))
        indent = _margin(next(dashes, margin + "  -"))
    head = "".join(lines[:stop])
    items = (
        f"{indent}{' ' if position else '-'} {key}: {_value(value)}\n"
        for rule in rules
        for position, (key, value) in enumerate(rule.items())
    )
    line_end = "\n" if head and not head.endswith("\n") else ""
    return len(head), line_end + heading + "".join(items)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]


def _flow(rule: Written) -> str:
    return "{" + ", ".join(f"{key}: {_value(value)}" for key, value in rule.items()) + "}"


def _value(value: object) -> str:
    if isinstance(value, list):
        return "[" + ", ".join(map(_value, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if re.fullmatch(r"[A-Za-z/][\w./ -]*\w", value, re.ASCII) and parse_yaml(value, "").data == value:
        return value
    escaped = (
        char if char.isprintable() else f"\\U{ord(char):08x}"
        for char in json.dumps(value, ensure_ascii=False)
    )
    return "".join(escaped)
