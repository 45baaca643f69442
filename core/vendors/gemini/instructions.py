"""What Gemini CLI loads: `GEMINI.md` from its own folder and the project's, their imports, and its memory."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.gemini.installer import Gemini
from sofagent_tui.core.vendors.gemini.switches import in_force, trust
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.instructions import (
    Load,
    down_to,
    existing,
    files_below,
    imports_within,
    listed_texts,
    with_imports,
)

_HOPS = 5


def loads(places: Places) -> Iterator[Load]:
    gemini = Gemini(places)
    names = [*listed_texts(in_force(gemini, "context", "fileName")[1]), "GEMINI.md"]
    markers = in_force(gemini, "context", "memoryBoundaryMarkers")[1]
    project = down_to(places.repo, [".git"] if markers is None else listed_texts(markers))
    for folder in gemini.folder, *(() if trust(gemini) is False else project):
        root = project[0] if folder in project else folder
        for load in existing(folder / name for name in names):
            yield from with_imports(load, partial(imports_within, root), _HOPS)
    if short_name := Document(gemini.folder / "projects.json").get("projects", str(places.repo)):
        memory = gemini.folder / "tmp" / str(short_name) / "memory"
        yield from existing([memory / "MEMORY.md"])
        yield from existing(files_below(memory, ".md"), at_start=False)
