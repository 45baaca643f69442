"""What Qwen Code loads: `QWEN.md` and `AGENTS.md`, their imports, its rules, and its own memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.instructions import (
    Load,
    dashed,
    existing,
    files_below,
    front_matter,
    imports_within,
    listed_texts,
    memory_in,
    with_imports,
    without_comments,
)
from sofagent_tui.core.vendors.qwen import VENDOR
from sofagent_tui.core.vendors.qwen.installer import Qwen
from sofagent_tui.core.vendors.qwen.switches import in_force, trusts

_HOPS = 5


def loads(places: Places) -> Iterator[Load]:
    qwen, repo = Qwen(places), places.repo
    trusted, local = trusts(qwen), repo / VENDOR.folder
    names = listed_texts(in_force(qwen, "context", "fileName", project=trusted)[1]) or VENDOR.instructions
    own = [qwen.folder / name for name in (*names, "output-language.md")]
    project = [folder / name for folder in _project_folders(places) for name in names]
    if os.path.exists(repo / ".git"):
        project.append(local / "QWEN.local.md")
    for load in existing([*own, *(project if trusted else ())]):
        root = repo if load.path.is_relative_to(repo) else load.path.parent
        yield from with_imports(load, partial(imports_within, root), _HOPS)
    for folder in qwen.folder, *([local] if trusted else ()):
        for rule in existing(files_below(folder / "rules", ".md")):
            head, body = front_matter(rule.text)
            yield rule._replace(text=without_comments(body), at_start=not re.search(r"^paths:", head, re.M))
    if in_force(qwen, "memory", "enableManagedAutoMemory", project=trusted)[1] is not False:
        yield from memory_in(qwen.folder / "memories")
        yield from memory_in(qwen.folder / "projects" / dashed(repo) / "memory")


def _project_folders(places: Places) -> list[Path]:
    """It looks as far up as the folder above the repository, or without one, above the home folder."""
    repo = places.repo
    last = (repo if os.path.exists(repo / ".git") else places.user_home).parent
    upwards = [repo, *repo.parents][:-1]
    return (upwards[: upwards.index(last) + 1] if last in upwards else upwards)[::-1]
