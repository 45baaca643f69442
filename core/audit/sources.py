"""Where sofagent keeps its histories, decision logs and keys, and how one line of them is opened."""

from __future__ import annotations

import base64
import contextlib
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.audit.parsing import parse_record
from sofagent_tui.core.feed.lines import LINE_LIMIT, Lines, RawLine
from sofagent_tui.core.files import MB, AnyPath, read_text
from sofagent_tui.core.i18n import say
from sofagent_tui.core.locations import DataFolder, Places
from sofagent_tui.core.problems import EXPECTED, FileError

ENCRYPTED = "SOFAGENT-AGE-V1:"


class Locked(FileError):
    """An encrypted line that none of the keys opens."""


class Keys(NamedTuple):
    signing: tuple[bytes, ...]
    data: tuple[bytes, ...]
    """For encrypted lines: the current key, then those that it replaced."""


def history_file(folder: DataFolder) -> Path:
    return folder.path / "audit" / "history.jsonl"


def archives(folder: DataFolder) -> list[Path]:
    """Oldest first, as their names hold the time."""
    return _listed(folder.path / "audit" / "archive", "history-*.jsonl")


def history_files(places: Places) -> list[Path]:
    return [path for folder in places.data() for path in (*archives(folder), history_file(folder))]


def anchor_file(history: Path) -> Path:
    live = history.name == "history.jsonl"
    return history.with_name("history-chain-head" if live else f"{history.name}.anchor.json")


def decision_logs(folder: DataFolder) -> list[Path]:
    audit = folder.path / "audit"
    return _listed(audit, "decision-log.jsonl") + _listed(audit / "chains", "*/decision-log.jsonl")


def _listed(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:
        return []


def signing_key_files(places: Places) -> list[Path]:
    named = [Path(os.path.expanduser(path)) for path in [os.environ.get("SOFAGENT_KEY_PATH")] if path]
    return [*named, places.sofagent_home / ".sofagent-key", places.user_home / ".sofagent-key"]


def data_key_file(places: Places) -> Path:
    return places.sofagent_home / "keys" / "data.key"


def read_keys(places: Places) -> Keys:
    """A key that cannot be read is a missing one, which whatever needs it reports."""
    current, data = data_key_file(places), []
    for text in _texts([current, *reversed(_listed(current.parent, "data.key.*.bak"))]):
        with contextlib.suppress(ValueError):
            data.append(base64.b64decode(text))
    signing = (text.encode() for text in _texts(signing_key_files(places)))
    return Keys(tuple(dict.fromkeys(signing)), tuple(key for key in data if len(key) == 32))


def _texts(paths: Iterable[Path]) -> list[str]:
    texts = []
    for path in paths:
        with contextlib.suppress(*EXPECTED):
            texts.append(read_text(path, MB).strip())
    return [text for text in texts if text]


class Opened(NamedTuple):
    record: dict[str, Any]
    sorted_results: str | None
    text: str
    key: int | None
    """Which data key opened it. None if it was not encrypted."""


def open_line(file: AnyPath, lines: Lines, line: RawLine, keys: Keys) -> Opened | None:
    """None for a blank line. Raises a FileError, without a line number, for one that holds no record."""
    if line.cut:
        raise FileError(file, say("larger than the limit of {size} MB", size=f"{LINE_LIMIT / MB:g}"))
    if not (text := lines.text(line).strip()):
        return None
    key = None
    if text.startswith(ENCRYPTED):
        text, key = _decrypted(file, text, keys)
    return Opened(*parse_record(text, file), text, key)


def _decrypted(file: AnyPath, text: str, keys: Keys) -> tuple[str, int]:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        nonce, tag, sealed = (base64.b64decode(part, validate=True) for part in text.split(":")[1:])
        for position, key in enumerate(keys.data):
            with contextlib.suppress(InvalidTag):
                return AESGCM(key).decrypt(nonce, sealed + tag, None).decode(errors="replace"), position
    except ValueError:
        raise FileError(file, say("a damaged encrypted line")) from None
    raise Locked(file, say("encrypted, and no key opens it"))


def line_id(line: RawLine) -> str:
    """Names a record wherever it moves, as into an archive."""
    return hashlib.sha256(line.data).hexdigest()[:12]
