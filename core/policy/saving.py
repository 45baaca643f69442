"""Adds rules to the settings file, and sets its values. Every other byte stays, comments too."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Any

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.settings import Section, load_settings, settings_in
from sofagent_tui.core.files.encoding import decode, sound_text
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.yamledit import Splice, one_line, setting
from sofagent_tui.core.files.yamlfile import Document, parse_yaml
from sofagent_tui.core.policy.reading import read_policy, read_rule
from sofagent_tui.core.policy.rules import Rule
from sofagent_tui.core.store import Store, ledger
from sofagent_tui.core.store.file_commit import write_with
from sofagent_tui.core.store.own_writes import note_own_write
from sofagent_tui.core.vendors.offers import Written


def as_rule(written: Written) -> Rule:
    """Reads a rule as it would be written in the settings. Raises an error that says what is wrong."""
    return read_rule(Section("", written, {}))


def identity(rule: Rule) -> str:
    """A text that is equal for two rules that do the same."""
    return repr(rule._replace(line=0, reason=""))


def is_among(written: Written, rules: Sequence[Rule]) -> bool:
    return identity(as_rule(written)) in map(identity, rules)


def add_rules(store: Store, rules: Sequence[Written], who: str, now: float) -> list[Written]:
    """Adds the rules that the settings file lacks, and returns those."""
    # The store's lock keeps two panels from each adding to the same old file.
    with store.writing():
        file = _File(store.home.settings)
        known, new = set(map(identity, read_policy(load_settings(store.home)).rules)), []
        for written in rules:
            if (name := identity(as_rule(written))) not in known:
                known.add(name)
                new.append(written)
        if new:
            at, addition = _insertion(file.text, file.document, new)
            wanted = {**file.settings, "rules": [*(file.settings.get("rules") or []), *new]}
            if (content := file.changed(Splice(at, at, addition), wanted)) is None:
                message = say(
                    "the file's layout leaves no safe place for a rule;"
                    " add this under 'rules' yourself: {rules}",
                    rules=", ".join(map(one_line, new)),
                )
                raise FileError(file.path, message, file.document.line("rules"))
            ledger.append(store, now, "rules.added", "settings", who, {"rules": mask_json(new)})
            file.write(store, content)
    return new


def set_value(store: Store, trail: Sequence[str], value: object, who: str, now: float) -> bool:
    """Sets one value, such as that of `("programs", "deployctl")`, and returns whether it was another.

    Refuses a change after which the gate could not read its settings.
    """
    with store.writing():
        file = _File(store.home.settings)
        wanted = _with_value(Section(file.path, file.settings, file.document.lines), trail, value)
        if wanted == file.settings:
            return False
        read_policy(Section(file.path, wanted, file.document.lines))
        if (content := file.changed(setting(file.text, trail, value), wanted)) is None:
            message = say(
                "the file's layout leaves no safe place for the change; set this yourself: {setting}",
                setting=one_line(_with_value(Section("", {}, {}), trail, value))[1:-1],
            )
            raise FileError(file.path, message, file.document.line(*trail))
        body = {"key": mask_json(list(trail)), "value": mask_json(value)}
        ledger.append(store, now, "setting.changed", "settings", who, body)
        file.write(store, content)
    return True


def _with_value(settings: Section, trail: Sequence[str], value: object) -> dict[str, Any]:
    if trail[1:]:
        value = _with_value(settings.section(trail[0]), trail[1:], value)
    return {**settings.data, trail[0]: value}


class _File:
    """The settings file, as it is now."""

    def __init__(self, path: str) -> None:
        self.path, self._data = path, read_bytes(path) if os.path.lexists(path) else b""
        self.text, self._encoding, _damaged_line = sound_text(self._data, path)
        self.document = parse_yaml(self.text.replace("\r\n", "\n"), path)
        self.settings: dict[str, Any] = settings_in(path, *self.document).data

    def changed(self, splice: Splice, wanted: dict[str, Any]) -> bytes | None:
        """Its bytes after the change, or None if they would then say anything but `wanted`."""
        start, stop = (len(self._encoding.encode(self.text[:at])) for at in splice[:2])
        new = splice.text.replace("\n", "\r\n") if "\r\n" in self.text else splice.text
        content = self._data[:start] + new.encode(self._encoding.codec) + self._data[stop:]
        try:
            return content if parse_yaml(decode(content, self.path), self.path).data == wanted else None
        except FileError:
            return None

    def write(self, store: Store, content: bytes) -> None:
        before = sha256(self._data).hexdigest() if os.path.lexists(self.path) else ""
        note_own_write(store, before, sha256(content).hexdigest())
        os.makedirs(os.path.dirname(self.path), 0o700, exist_ok=True)
        write_with(store, self.path, content, 0o600)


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
            return len("".join(lines[: start - 1])) + flow.end(1), comma + ", ".join(map(one_line, rules))
        dashes = (line for line in lines[start:stop] if line.lstrip().startswith("-"))
        indent = _margin(next(dashes, margin + "  -"))
    head = "".join(lines[:stop])
    items = (
        f"{indent}{' ' if position else '-'} {key}: {one_line(value)}\n"
        for rule in rules
        for position, (key, value) in enumerate(rule.items())
    )
    line_end = "\n" if head and not head.endswith("\n") else ""
    return len(head), line_end + heading + "".join(items)


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" "))]
