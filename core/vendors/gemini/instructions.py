"""What Gemini CLI loads: `GEMINI.md` from its own folder and the project's, their imports, and its memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.vendors.gemini.installer import Gemini
from sofagent_tui.core.vendors.gemini.switches import in_force, trust
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.instructions import Load, down_to, existing, files_below, with_imports

_HOPS = 5
_CODE = re.compile(r"(?<!`)(`++).*?\1", re.S)
_IMPORT = re.compile(r"(?<!\S)@([./A-Za-z]\S*)")


def loads(places: Places) -> Iterator[Load]:
    gemini = Gemini(places)
    names = [*_texts(in_force(gemini, "context", "fileName")[1]), "GEMINI.md"]
    markers = in_force(gemini, "context", "memoryBoundaryMarkers")[1]
    project = down_to(places.repo, [".git"] if markers is None else _texts(markers))
    for folder in gemini.folder, *(() if trust(gemini) is False else project):
        root = project[0] if folder in project else folder
        for load in existing(folder / name for name in names):
            yield from with_imports(load, partial(_imports, root), _HOPS)
    if short_name := Document(gemini.folder / "projects.json").get("projects", str(places.repo)):
        memory = gemini.folder / "tmp" / str(short_name) / "memory"
        yield from existing([memory / "MEMORY.md"])
        yield from existing(files_below(memory, ".md"), at_start=False)


def _imports(root: Path, load: Load) -> Iterator[Path]:
    """The paths after `@`, outside backticks. None may lead out of `root`."""
    paths = (load.path.parent / name for name in _IMPORT.findall(_CODE.sub("`", load.text)))
    return (path for path in paths if Path(os.path.normpath(path)).is_relative_to(root))


def _texts(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]
