"""The files that an agent loads as standing instructions, and what the vendors' lists of them share."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.vendors.table import VENDORS, vendor_module

_MOST_IMPORTS = 500
_MEMORY_LINES, _MEMORY_CHARACTERS = 200, 25_000
_CODE = re.compile(r"(?<!`)(`++).*?\1", re.S)
_IMPORT = re.compile(r"(?<!\S)@([./A-Za-z]\S*)")
_COMMENT = re.compile(r"^ {0,3}<!--(?:(?!<!--).)*?-->\n?", re.M | re.S)


class Load(NamedTuple):
    """One file, as one vendor loads it."""

    path: Path
    text: str
    """The part of it that reaches the model."""
    at_start: bool = True
    """If not, it is loaded only when the work calls for it."""
    cut: bool = False
    """The vendor's limit leaves some of it out."""
    imported_by: Path | None = None
    problem: Problem | None = None

    def cut_to(self, kept: str) -> Load:
        return self._replace(text=kept, cut=self.cut or kept.strip() != self.text.strip())


def loads_of(vendor: str, places: Places) -> tuple[list[Load], list[Problem]]:
    """What a vendor loads when it is started at the top of this repository. A file counts once."""
    found: dict[str, Load] = {}
    problems = []
    try:
        if VENDORS[vendor].lists_instructions:
            loads = vendor_module(vendor, "instructions").loads(places)
        else:
            loads = existing(places.repo / name for name in VENDORS[vendor].instructions)
        for load in loads:
            known = found.setdefault(real := os.path.realpath(load.path), load)
            found[real] = known if known.at_start else load
    except EXPECTED as error:
        problems.append(problem_of(VENDORS[vendor].title, error))
    return list(found.values()), problems + [load.problem for load in found.values() if load.problem]


def existing(paths: Iterable[Path], at_start: bool = True) -> Iterator[Load]:
    """Each of these that is a file, whole."""
    for path in filter(os.path.isfile, paths):
        try:
            yield Load(path, read_text(path, errors="replace"), at_start)
        except EXPECTED as error:
            yield Load(path, "", at_start, problem=problem_of(path, error))


def files_below(folder: Path, suffix: str) -> list[Path]:
    """The files with this suffix in a folder and all below it. Links are followed, each folder once."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
        else:
            seen.add(real)
            found += [Path(parent, name) for name in names if name.endswith(suffix)]
    return sorted(found)


def down_to(folder: Path, markers: Iterable[str]) -> list[Path]:
    """The folders from the nearest that holds one of `markers` down to `folder`. Without one, only that."""
    upwards, names = [folder, *folder.parents], list(markers)
    top = next((n for n, each in enumerate(upwards) if any(os.path.exists(each / m) for m in names)), 0)
    return upwards[top::-1]


def with_imports(load: Load, imports: Callable[[Load], Iterable[Path]], hops: int) -> Iterator[Load]:
    """A file, and then those that it imports, as far as so many hops lead."""
    level, seen = [load], {os.path.realpath(load.path)}
    for _hop in range(hops):
        yield from level
        importers, level = level, []
        for importer in importers:
            for path in imports(importer) if "@" in importer.text else ():
                if len(seen) > _MOST_IMPORTS or not os.path.isfile(path) or os.path.realpath(path) in seen:
                    continue
                seen.add(os.path.realpath(path))
                found = existing([Path(os.path.normpath(path))], load.at_start)
                level += [each._replace(imported_by=importer.path) for each in found]
    yield from level


def imports_within(root: Path, load: Load) -> Iterator[Path]:
    """The paths after `@`, outside backticks. None may lead out of `root`."""
    paths = (load.path.parent / name for name in _IMPORT.findall(_CODE.sub("`", load.text)))
    return (path for path in paths if Path(os.path.normpath(path)).is_relative_to(root))


def memory_in(folder: Path) -> Iterator[Load]:
    """An agent's own memory: the start of its index, `MEMORY.md`, and the notes that it reads when needed."""
    for index in existing([folder / "MEMORY.md"]):
        kept = "\n".join(index.text.strip().split("\n")[:_MEMORY_LINES])
        if len(kept) > _MEMORY_CHARACTERS:
            kept = kept[:_MEMORY_CHARACTERS].rpartition("\n")[0] or kept[:_MEMORY_CHARACTERS]
        yield index.cut_to(kept)
    yield from existing(files_below(folder, ".md"), at_start=False)


def dashed(project: Path) -> str:
    """A project's path as the name of a folder. To JavaScript, a rare character is two."""
    return re.sub("[^A-Za-z0-9]", lambda char: "--" if char[0] > "\uffff" else "-", str(project))


def listed_texts(value: object) -> list[str]:
    """The texts in a setting that takes one, or a list of them."""
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def front_matter(text: str) -> tuple[str, str]:
    """The lines between `---` at the start of a file, and the rest."""
    head, found, rest = text.removeprefix("---").partition("\n---")
    return (head, rest.partition("\n")[2]) if found and text.startswith("---") else ("", text)
