"""What Codex loads: one `AGENTS.md` from its own folder, and one from each folder of the project."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.tomlfile import read_toml
from sofagent_tui.core.vendors.codex.installer import Codex
from sofagent_tui.core.vendors.instructions import Load, down_to, existing

_NAMES = "AGENTS.override.md", "AGENTS.md"
_MOST_BYTES = 32 * 1024


def loads(places: Places) -> Iterator[Load]:
    folder = Codex(places).folder
    own = existing(folder / name for name in _NAMES)
    yield from [load for load in own if load.text.strip() or load.problem][:1]
    config = read_toml(folder / "config.toml") | read_toml(places.repo / ".codex" / "config.toml")
    names = [*_NAMES, *_texts(config, "project_doc_fallback_filenames", [])]
    room = most if isinstance(most := config.get("project_doc_max_bytes"), int) else _MOST_BYTES
    for each in down_to(places.repo, _texts(config, "project_root_markers", [".git"])):
        if load := next(existing(each / name for name in names), None):
            kept = load.text.encode()[: max(0, room)]
            room -= len(kept)
            yield load.cut_to(kept.decode(errors="ignore"))


def _texts(config: dict[str, Any], key: str, default: list[str]) -> list[str]:
    return [str(each) for each in value] if isinstance(value := config.get(key), list) else default
