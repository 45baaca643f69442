"""Checks the knowledge entities. sofagent drops a faulty one, or a faulty relation, without a word."""

from __future__ import annotations

import contextlib
import difflib
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, problem_of
from sofagent_tui.core.doctor.result import Fault, Found, fault_of, unused
from sofagent_tui.core.doctor.stamps import stamps
from sofagent_tui.core.env.settings import unknown_key
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.encoding import Codec, sound_text
from sofagent_tui.core.files.reading import read_bytes
from sofagent_tui.core.files.yamlfile import Document, parse_yaml
from sofagent_tui.core.store.services import Services

RELATIONS = ("has_many", "belongs_to", "depends_on", "produces", "consumes")
_LIMIT = 2 * MB
_LINK = re.compile(r"`[^`]*`|\[\[([^\[\]|#]{1,200})(?:#[^\[\]|]{0,200})?(?:\|([^\[\]]{0,200}))?\]\]")


class _Page(NamedTuple):
    file: str
    front: Document
    body: list[tuple[int, str]]
    """The lines that may hold a link, by number."""
    codec: Codec

    @property
    def names(self) -> list[tuple[str, int]]:
        """What it can be called, and the line that says so. sofagent takes the first."""
        given = ((self.front.data.get(key), self.front.line(key)) for key in ("title", "name"))
        return [*((str(name), line) for name, line in given if name), (Path(self.file).stem, 1)]


def check_entities(services: Services) -> Found:
    count, faults = 0, []
    for folder in services.places.data():
        files = _files(folder.path, "entities")
        count += len(files)
        faults += sorted(_faults(folder.path, files), key=lambda fault: (fault.file, fault.line or 0))
    return (
        Found(say("{n:,} {n:entity|entities}, all sound", n=count), faults)
        if count
        else unused(say("none yet"))
    )


def _files(data: Path, kind: str) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(str(data)), "knowledge", kind, "*.md")))


def _faults(data: Path, files: list[str]) -> Iterator[Fault]:
    pages: list[_Page] = []
    for file in files:
        try:
            pages.append(_read(file))
        except EXPECTED as error:
            fix = say(
                "Mend it, as sofagent skips this entity: it must start with YAML between two '---' lines."
            )
            yield fault_of(problem_of(file, error), fix, "warn")
    known = {*(Path(file).stem for file in files), *(name for page in pages for name, _line in page.names)}
    linkable = known | _other_pages(data) if any(page.body for page in pages) else known
    owners: dict[str, str] = {}
    for page in pages:
        name, line = page.names[0]
        if (owner := owners.setdefault(name, page.file)) != page.file:
            message = say("'{name}' is also the name of {other}", name=name, other=os.path.basename(owner))
            yield Fault("warn", page.file, message, say("Rename one of them, or merge the two."), line)
        if page.codec != "utf-8":
            yield Fault("warn", page.file, say("sofagent reads only UTF-8"), say("Save it as UTF-8."), 1)
        yield from _misplaced(page)
        yield from _relation_faults(page, known)
        yield from _link_faults(page, linkable)


def _read(file: str) -> _Page:
    decoded = sound_text(read_bytes(file, _LIMIT), file)
    lines = decoded.text.replace("\r\n", "\n").split("\n")
    if lines[0] != "---":
        raise FileError(file, say("the first line is not exactly '---'"), 1)
    if (end := next((n for n, line in enumerate(lines) if n and line.rstrip() == "---"), None)) is None:
        raise FileError(file, say("no '---' closes the front matter"), 1)
    front = parse_yaml("\n".join(lines[1:end]), file, 2)
    if not (isinstance(front.data, dict) and front.data):
        raise FileError(file, say("the front matter has no 'key: value' lines"), 2)
    body, fenced = [], False
    for number, line in enumerate(lines[end + 1 :], end + 2):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if "[[" in line and not fenced:
            body.append((number, line))
    return _Page(file, front, body, decoded.encoding.codec)


def _other_pages(data: Path) -> set[str]:
    names = set()
    for file in (file for file in _files(data, "*") if Path(file).parent.name != "entities"):
        names.add(Path(file).stem)
        with contextlib.suppress(*EXPECTED):
            names |= {name for name, _line in _read(file).names}
    return names


def _misplaced(page: _Page) -> Iterator[Fault]:
    for key, value in page.front.data.items():
        if key in RELATIONS:
            message = say(
                "'{key}' has no effect here; it belongs under '{parent}'", key=key, parent="relations"
            )
        elif key != "relations" and _meant_as_relations(str(key), value):
            message = say("unknown key '{key}'; did you mean '{likely}'?", key=str(key), likely="relations")
        else:
            continue
        yield _dropped(page, message, str(key))


def _meant_as_relations(key: str, value: Any) -> bool:
    # Any other key is allowed, and 'locations' or 'regions' is no slip.
    if isinstance(value, dict) and not value.keys().isdisjoint(RELATIONS):
        return True
    return bool(difflib.get_close_matches(key.lower(), ["relations"], 1, 0.85))


def _relation_faults(page: _Page, known: set[str]) -> Iterator[Fault]:
    relations = page.front.data.get("relations") or {}
    if not isinstance(relations, dict):
        wanted = say("a group of 'key: value' lines")
        yield _dropped(page, say("'{key}' must be {wanted}", key="relations", wanted=wanted), "relations")
        return
    for key, targets in relations.items():
        if key not in RELATIONS:
            yield _dropped(page, unknown_key(str(key), RELATIONS), "relations", str(key))
        elif not isinstance(targets, list | None):
            example = "…" if isinstance(targets, dict) else str(targets)[:60]
            message = say("'{key}' must be a list, such as [{example}]", key=key, example=example)
            yield _dropped(page, message, "relations", key)
        else:
            for position, target in enumerate(targets or ()):
                if str(target) not in known:
                    yield _to_nothing(page, str(target), page.front.line("relations", key, position))


def _link_faults(page: _Page, known: set[str]) -> Iterator[Fault]:
    for number, line in page.body:
        for target, label in _LINK.findall(line):
            name = target.strip()
            # `[[name|TODO]]` is how a page that is still to be written is linked.
            if (
                name
                and label != "TODO"
                and known.isdisjoint((name, name.rpartition("/")[2].removesuffix(".md")))
            ):
                yield _to_nothing(page, name, number)


def _dropped(page: _Page, message: str, *trail: str) -> Fault:
    fix = say("Correct it, as sofagent drops these relations.")
    return Fault("warn", page.file, message, fix, page.front.line(*trail))


def _to_nothing(page: _Page, name: str, line: int) -> Fault:
    message = say("links to '{name}', which does not exist", name=name[:200])
    return Fault("warn", page.file, message, say("Write that page, or correct the name."), line)


def knowledge_files(services: Services) -> list[str]:
    return [file for folder in services.places.data() for file in _files(folder.path, "*")]


def entities_stamp(services: Services) -> object:
    return stamps(knowledge_files(services))
