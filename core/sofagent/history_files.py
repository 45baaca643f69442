"""Where sofagent keeps its histories, decision logs and keys, and how one line of them is opened."""

from __future__ import annotations

import base64
import contextlib
import glob
import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, problem_of
from sofagent_tui.core.env.locations import DataFolder, Places
from sofagent_tui.core.files import MB, AnyPath
from sofagent_tui.core.files.lines import LINE_LIMIT, Lines, RawLine
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.sofagent.history_lines import parse_record

ENCRYPTED = "SOFAGENT-AGE-V1:"


class Locked(FileError):
    """An encrypted line that none of the keys opens."""


class Keys(NamedTuple):
    signing: tuple[bytes, ...]
    data: tuple[bytes, ...]
    """For encrypted lines: the current key, then those that it replaced."""
    signing_problems: tuple[Problem, ...] = ()
    data_problems: tuple[Problem, ...] = ()
    """Key files that are there, but give no key."""


def history_file(folder: DataFolder) -> Path:
    return folder.path / "audit" / "history.jsonl"


def archives(folder: DataFolder) -> list[Path]:
    """The archives of a folder's history, oldest first, as their names hold the time."""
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
    """Unlike `Path.glob`, this keeps a link to nothing, so that reading it can say so."""
    return sorted(folder / name for name in glob.glob(pattern, root_dir=folder, include_hidden=True))


def signing_key_files(places: Places) -> list[Path]:
    named = [Path(os.path.expanduser(path)) for path in [os.environ.get("SOFAGENT_KEY_PATH")] if path]
    return [*named, places.sofagent_home / ".sofagent-key", places.user_home / ".sofagent-key"]


def data_key_file(places: Places) -> Path:
    return places.sofagent_home / "keys" / "data.key"


def read_keys(places: Places) -> Keys:
    """A key that cannot be read is a missing one. Whatever needs it reports why."""
    current = data_key_file(places)
    data, data_problems = _keys([current, *reversed(_listed(current.parent, "data.key.*.bak"))], _data_key)
    signing, signing_problems = _keys(signing_key_files(places), str.encode)
    return Keys(signing, data, signing_problems, data_problems)


def _keys(
    paths: Iterable[Path], key_of: Callable[[str], bytes]
) -> tuple[tuple[bytes, ...], tuple[Problem, ...]]:
    keys, problems = [], []
    for path in filter(os.path.lexists, dict.fromkeys(paths)):
        try:
            if key := key_of(read_text(path, MB).strip()):
                keys.append(key)
            else:
                problems.append(Problem(str(path), say("it holds no key")))
        except EXPECTED as error:
            problems.append(problem_of(path, error))
    return tuple(dict.fromkeys(keys)), tuple(problems)


def _data_key(text: str) -> bytes:
    try:
        return key if len(key := base64.b64decode(text)) == 32 else b""
    except ValueError:
        return b""


class Opened(NamedTuple):
    record: dict[str, Any]
    sorted_results: str | None
    text: str
    key: int | None
    """Which data key opened it. None if it was not encrypted."""


def open_line(file: AnyPath, lines: Lines, line: RawLine, keys: Keys) -> Opened | None:
    """Decrypts and parses one line of a history.

    None for a blank line. Raises a FileError, without a line number, for one that holds no record.
    """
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
