"""Settings as Gemini CLI and its forks keep them: files in layers, trusted folders and a sandbox."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.target import read_others


class TrustRule(NamedTuple):
    name: str
    """The folder as the file spells it."""
    folder: Path
    """The real folder that it is about."""
    trusted: bool


def last_given(files: Iterable[Path], *trail: str) -> tuple[Path, object] | None:
    """The last of these files that has a setting, and its value."""
    documents = [each for each in read_others(*files) if isinstance(each, Document)]
    given = ((each.path, each.get(*trail)) for each in reversed(documents))
    return next(((file, value) for file, value in given if value is not None), None)


def trust_rules(file: Path, repo: Path) -> list[TrustRule]:
    """The entries of a `trustedFolders.json` that cover a repository. A broken file has none."""
    real, found = Path(os.path.realpath(repo)), []
    with contextlib.suppress(*EXPECTED, ValueError):
        for name, level in Document(file).get().items():
            named = Path(os.path.realpath(name))
            if real.is_relative_to(folder := named.parent if level == "TRUST_PARENT" else named):
                found.append(TrustRule(name, folder, level in ("TRUST_FOLDER", "TRUST_PARENT")))
    return found


def sandbox_kind(value: object) -> str:
    """What a sandbox's setting or variable names. That is empty for none."""
    kind = str(value or "").strip().lower()
    return "" if kind in ("0", "false") else kind


def is_container(kind: str) -> bool:
    """A Mac's own sandbox, which is the default there, is none."""
    return kind not in ("", "sandbox-exec") and (kind not in ("true", "1") or sys.platform != "darwin")
