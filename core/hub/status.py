"""How each template and each deployment stands. It touches no network, and writes nothing."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, Problem, problem_of
from sofagent_tui.core.files.reading import read_bytes, stamp
from sofagent_tui.core.files.watch import Poll, when_changed
from sofagent_tui.core.hub import steps
from sofagent_tui.core.hub.activation import Unenforced, active_file, as_active, why_unenforced
from sofagent_tui.core.hub.check import Checked, check_files, check_template, failures
from sofagent_tui.core.hub.plan import read_deployed
from sofagent_tui.core.hub.sources import Catalog, in_folder, read_catalog
from sofagent_tui.core.hub.steps import Origin, Step
from sofagent_tui.core.hub.template import LIMITS, Found, Template, read_template, require_name
from sofagent_tui.core.hub.tree import Tree, TreeItem, differing, files_of
from sofagent_tui.core.sofagent.active_workflow import active_files
from sofagent_tui.core.sofagent.workflow import FILE, Workflow
from sofagent_tui.core.store.services import Services


@dataclass(frozen=True)
class State:
    """One folder below `.sofagent/workflows`."""

    name: str
    folder: Path
    origin: Origin | None
    """None for one that we did not deploy, such as a copy that sofagent made."""
    found: Found | None
    """Its template, if that is at hand."""
    workflow: Workflow | None
    invalid: list[Problem]
    drifted: list[str]
    out_of_date: bool | None
    active: Path | None
    active_is_older: bool
    """The active file is an earlier version of this workflow."""
    unenforced: Unenforced | None

    @property
    def words(self) -> list[tuple[str, str]]:
        """Each state that it is in, with its tone."""
        states = (
            (self.invalid, ("bad", say("invalid"))),
            (self.unenforced, ("warn", say("active, not enforced"))),
            (self.active and not self.unenforced, ("ok", say("active"))),
            (self.active_is_older, ("warn", say("earlier version active"))),
            (self.out_of_date, ("warn", say("out of date"))),
            (self.drifted, ("ok", say("locally changed"))),
            (not self.origin, ("dim", say("deployed, no record"))),
        )
        return [word for holds, word in states if holds] or [("ok", say("deployed"))]


class Listed(NamedTuple):
    """A template, a deployment, or both."""

    name: str
    found: Found | None
    template: Template | None
    checked: Checked
    state: State | None

    def about(self, key: str) -> str:
        return self.checked.workflow.about(key) if self.checked.workflow else ""


class Overview(NamedTuple):
    items: list[Listed]
    problems: list[Problem]


Examined = tuple[Template | None, Checked]


def examine(found: Found) -> Examined:
    """Reads and checks a template.

    A template that cannot be read, or has no usable name, has that as its one problem.
    """
    try:
        require_name(found.name)
        template = read_template(found)
    except EXPECTED as error:
        problem = problem_of(getattr(error, "filename", None) or found.folder, error)
        return None, Checked(None, [problem._replace(file=os.path.relpath(problem.file, found.folder))])
    return template, check_template(template)


def deployment_states(services: Services, catalog: Catalog | None = None) -> list[State]:
    history = steps.history(services)
    if not (names := sorted({*history, *_deployed_names(services)})):
        return []
    catalog = catalog or read_catalog(services)
    return [_state(services, name, history.get(name, []), catalog) for name in names]


def _deployed_names(services: Services) -> Iterator[str]:
    for file in steps.folder_of(services, "").glob(f"[!.]*/[!.]*/{FILE}"):
        if file.parts[-3] != "hub":
            yield "/".join(file.parts[-3:-1])


def _state(services: Services, name: str, own: list[Step], catalog: Catalog) -> State:
    folder, origin = steps.folder_of(services, name), own[-1].origin if own else None
    files: Tree = {}
    try:
        files = files_of(read_deployed(services, name))
        drifted = differing(steps.tree_of(services.store, own[-1].base), files) if own else []
        workflow, problems = check_files(files)
    except EXPECTED as error:
        drifted, workflow, problems = [], None, [problem_of(folder, error)]
    invalid = [problem._replace(file=str(folder / problem.file)) for problem in failures(problems)]
    found = _template_of(name, origin, catalog)
    try:
        out_of_date = read_template(found).digest != origin.digest if found and origin else None
    except EXPECTED:
        out_of_date = None
    active, older = _active(services, as_active(files[FILE].data) if workflow else None, own)
    unenforced = why_unenforced(services.places, name, active, workflow) if active else None
    return State(
        name, folder, origin, found, workflow, invalid, drifted, out_of_date, active, older, unenforced
    )


def deployed_templates(services: Services, catalog: Catalog) -> list[Found]:
    found = (_template_of(name, own[-1].origin, catalog) for name, own in steps.history(services).items())
    return list(filter(None, found))


def _template_of(name: str, origin: Origin | None, catalog: Catalog) -> Found | None:
    named = [found for found in catalog.templates if found.name == name]
    if not origin:
        return next(iter(named), None)
    by_folder = [found for found in named if str(found.folder) == origin.folder]
    by_source = [found for found in named if found.source == origin.source]
    if not (by_folder or by_source) and os.path.isabs(origin.source) and in_folder(origin.folder):
        return Found(name, Path(origin.folder), origin.source)
    return next(iter(by_folder + by_source), None)


def _active(services: Services, deployed: bytes | None, own: list[Step]) -> tuple[Path | None, bool]:
    """The active file that holds this workflow, and whether that is only an earlier version of it."""
    written = {(step.activation.file, step.activation.after) for step in own if step.activation}
    holding = {}
    for file in {*active_files(services.places), *(file for file, _hash in written)}:
        try:
            data = read_bytes(file)
        except EXPECTED:
            continue
        if data == deployed or (file, TreeItem(0, data).hash) in written:
            holding[Path(file)] = data != deployed
    if not holding:
        return None, False
    best = active_file(services.places) if active_file(services.places) in holding else min(holding)
    return best, holding[best]


def read_overview(services: Services, examined: Callable[[Found], Examined] = examine) -> Overview:
    catalog = read_catalog(services)
    states = deployment_states(services, catalog)
    by_template = {state.found: state for state in states}
    templates = dict.fromkeys([*catalog.templates, *filter(None, by_template)])
    items = [Listed(found.name, found, *examined(found), by_template.get(found)) for found in templates]
    items += (Listed(s.name, None, None, Checked(s.workflow, []), s) for s in states if not s.found)
    return Overview(sorted(items, key=lambda item: item.name.casefold()), catalog.problems)


def follow_overview(services: Services) -> Poll[Overview]:
    """A poll that gives the overview at first, and again whenever its files change."""
    places = services.places
    known: dict[tuple[str, str], tuple[object, Examined]] = {}

    def examined(found: Found) -> Examined:
        key, now = (found.source, found.name), (found, _stamps_below(found.folder))
        if key not in known or known[key][0] != now:
            known[key] = now, examine(found)
        return known[key][1]

    def stamps() -> object:
        catalog, history = read_catalog(services), steps.history(services)
        folders = [found.folder for found in catalog.templates]
        folders += (
            steps.folder_of(services, name) for name in sorted({*history, *_deployed_names(services)})
        )
        folders += (Path(own[-1].origin.folder) for own in history.values())
        files = [*active_files(places), *map(str, places.sofagent_configs())]
        return catalog, history, list(map(_stamps_below, folders)), [(file, stamp(file)) for file in files]

    return when_changed(stamps, lambda: read_overview(services, examined))


def _stamps_below(folder: Path) -> list[object]:
    found: list[object] = []
    for parent, inner, names in os.walk(folder):
        inner[:] = [name for name in inner if name != ".git" and len(found) <= LIMITS.entries]
        found += [stamp(parent), *(stamp(os.path.join(parent, name)) for name in names[: LIMITS.entries])]
    return found
