"""What OpenClaw loads: the files of its default agent's workspace, and the `AGENTS.md` of where it works."""

from __future__ import annotations

from collections.abc import Iterator

from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.instructions import Load, existing, files_below
from sofagent_tui.core.vendors.openclaw.installer import OpenClaw

_NAMES = "AGENTS.md", "SOUL.md", "IDENTITY.md", "USER.md", "BOOTSTRAP.md", "MEMORY.md"
_MOST_OF_USER = 4000


def loads(places: Places) -> Iterator[Load]:
    claw = OpenClaw(places)
    settings = Document(claw.file)

    def limit(key: str, default: int) -> int:
        return value if isinstance(value := settings.get("agents", "defaults", key), int) else default

    workspace = claw.moved("OPENCLAW_WORKSPACE_DIR") or claw.folder / "workspace"
    named = settings.get("agents", "entries", "main", "workspace") or settings.get(
        "agents", "defaults", "workspace"
    )
    if isinstance(named, str):
        workspace = places.user_home / named.removeprefix("~/")
    each, room = limit("bootstrapMaxChars", 20_000), limit("bootstrapTotalMaxChars", 60_000)
    for load in existing(dict.fromkeys([*(workspace / name for name in _NAMES), places.repo / "AGENTS.md"])):
        kept = load.text[: max(0, min(each, room, _MOST_OF_USER if load.path.name == "USER.md" else each))]
        room -= len(kept)
        yield load.cut_to(kept)
    yield from existing(files_below(workspace / "memory", ".md"), at_start=False)
