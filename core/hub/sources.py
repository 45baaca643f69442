"""Where templates come from: our settings, sofagent's usual folders, and this package."""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, FileError, Problem, UserError, cause, problem_of
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.env.git import run_git
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.files.yamlfile import MAX_BYTES, parse_yaml
from sofagent_tui.core.hub import remote
from sofagent_tui.core.hub.filling import without_placeholders
from sofagent_tui.core.hub.template import BUILT_IN, Found, Template, is_folder_name
from sofagent_tui.core.sofagent.workflow import FILE, read_workflow
from sofagent_tui.core.store.services import Services

MAX_FOLDERS = 20_000
_BUILT_IN_FOLDER = Path(__file__).with_name("templates")
_USUAL_FOLDERS = (".sofagent/workflows/hub", "workflow-hub", "FLOWHUB")


class Settings(NamedTuple):
    sources: list[str]
    timeout: float


class Catalog(NamedTuple):
    templates: list[Found]
    """By source. Where two have one name, the first is the one meant."""
    problems: list[Problem]


def read_settings(services: Services) -> Settings:
    section = services.settings().section("hub").only(("sources", "timeout"))
    sources = section.texts("sources")
    for source in sources:
        if "\0" in source or not (remote.is_url(source) or os.path.isabs(os.path.expanduser(source))):
            section.fail("sources", say("a source is a git URL, or a folder that starts with / or ~"))
    return Settings(sources, section.duration("timeout", 60))


def fetch_all(
    services: Services,
    progress: Callable[[str, int], None],
    stop: threading.Event | None = None,
    aside: Path | None = None,
) -> list[Problem]:
    """Fetches each git source into our cache, or into the folder `aside`, and returns what went wrong."""
    services.require_writable()
    try:
        settings, problems = read_settings(services), []
    except EXPECTED:
        # The catalog reports broken settings, and still has the templates that need none.
        return []
    for url in filter(remote.is_url, settings.sources):
        label = remote.public(url)

        def report(percent: int, label: str = label) -> None:
            progress(label, percent)

        try:
            report(0)
            patience = remote.Patience(settings.timeout, report, stop or threading.Event())
            remote.fetch(aside or Path(services.home.make("hub")), url, services.clock(), patience)
        except EXPECTED as error:
            message = say("not fetched: {cause}", cause=cause(error))
            if copy := remote.cached(Path(services.home.path("hub")), url):
                message = say(
                    "{message}; using the copy of {time}", message=message, time=full_time(copy.fetched_at)
                )
            problems.append(Problem(label, message))
    return problems


def read_catalog(services: Services, aside: Path | None = None) -> Catalog:
    """Lists the templates of every source.

    Touches no network. A copy in `aside` comes before the cached one.
    """
    catalog, places = Catalog([], []), services.places
    try:
        sources = read_settings(services).sources
    except EXPECTED as error:
        sources = []
        catalog.problems.append(problem_of(services.home.settings, error))
    caches = [Path(services.home.path("hub"))]
    if aside:
        caches.insert(0, aside)
    for source in sources:
        if not remote.is_url(source):
            _search(Path(source).expanduser(), catalog)
        elif copy := next(filter(None, (remote.cached(cache, source) for cache in caches)), None):
            _search(copy.folder, catalog, remote.public(source), copy.commit)
        else:
            catalog.problems.append(Problem(remote.public(source), say("there is no copy of it here yet")))
    homes = places.sofagent_home, places.user_home / ".sofagent"
    for folder in (
        *(places.repo / name for name in _USUAL_FOLDERS),
        *(home / "workflow-templates" for home in homes),
    ):
        if os.path.lexists(folder):
            _search(folder, catalog)
    _search(_BUILT_IN_FOLDER, catalog, BUILT_IN)
    return catalog


def _search(root: Path, catalog: Catalog, source: str = "", commit: str | None = None) -> None:
    known = {os.path.realpath(found.folder) for found in catalog.templates}
    for folder in _template_folders(root, catalog.problems):
        if root == _BUILT_IN_FOLDER and not str(folder.relative_to(root)).isprintable():
            continue  # Its name is Chinese, and this locale has only ASCII.
        names = folder.relative_to(root).parts
        below = names[1:] if names[:1] == ("templates",) else names
        name = "/".join(below[-2:]) if len(below) > 1 else _own_name(folder)
        if os.path.realpath(folder) not in known:
            catalog.templates.append(Found(name, folder, source or str(root), commit))


def _template_folders(root: Path, problems: list[Problem]) -> Iterator[Path]:
    walk = os.walk(root, onerror=lambda error: problems.append(problem_of(error.filename, error)))
    for count, (folder, inner, files) in enumerate(walk):
        if count > MAX_FOLDERS:
            problems.append(
                Problem(str(root), say("only the first {n:,} folders were searched", n=MAX_FOLDERS))
            )
            return
        inner[:] = sorted(name for name in inner if not name.startswith(".") and name != "node_modules")
        if FILE in (*files, *inner):
            inner.clear()
            yield Path(folder)
        for path in (Path(folder, name) for name in inner):
            if path.is_symlink():
                problems.append(Problem(str(path), say("a link to a folder is not followed")))


def _own_name(folder: Path) -> str:
    """The name of a template with no industry's folder above it, from the industry in its workflow."""
    try:
        text = "" if (folder / FILE).is_symlink() else read_text(folder / FILE, MAX_BYTES)
        industry = read_workflow(parse_yaml(without_placeholders(text), FILE), FILE).about("industry")
    except EXPECTED:
        industry = ""
    return f"{industry if is_folder_name(industry) else 'general'}/{folder.name}"


def in_folder(text: str) -> Found | None:
    """The template in the folder `text`, if that is one."""
    folder = Path(os.path.abspath(os.path.expanduser(text)))
    if not os.path.lexists(folder / FILE):
        return None
    filed = any(parent.name in ("templates", "workflow-templates") for parent in folder.parents[1:3])
    return Found(f"{folder.parent.name}/{folder.name}" if filed else _own_name(folder), folder, str(folder))


def find(catalog: Catalog, text: str, deployed: Sequence[Found] = ()) -> Found:
    """The template that `text` means.

    `text` is a folder, a name, or a scenario alone. Of two with one name, the one `deployed` wins.
    """
    if own := in_folder(text):
        return next((found for found in catalog.templates if found.folder == own.folder), own)
    named = [
        found
        for found in (*deployed, *catalog.templates)
        if text.rstrip("/") in (found.name, found.folder.name)
    ]
    if len(names := sorted({found.name for found in named})) > 1:
        raise UserError(say("'{name}' could be any of {names}", name=text, names=", ".join(names)))
    if named:
        return named[0]
    if os.path.isdir(text):
        raise FileError(os.path.join(text, FILE), say("this file is missing"))
    raise UserError(say("there is no template '{name}' (see 'sofagent-tui hub list')", name=text))


def commit_of(template: Template) -> str | None:
    """The commit that holds exactly these files, if one does.

    `git status` would answer too, but it runs whatever filters the folder's repository has configured.
    """
    found = template.found
    if found.commit or found.source == BUILT_IN:
        return found.commit

    def git(*words: str) -> Sequence[bytes]:
        done = run_git(found.folder, *words, timeout=10)
        return [] if done.code else done.stdout.rstrip(b"\0\n").split(b"\0")

    try:
        commit = b"".join(git("rev-parse", "--verify", "HEAD")).decode()
        listed = {line.split(b" ", 2)[-1] for line in git("ls-tree", "-r", "-z", commit)} if commit else None
    except UserError:
        return None
    kind = "sha1" if len(commit) == 40 else "sha256"
    blobs = ((path, b"blob %d\0" % len(entry.data) + entry.data) for path, entry in template.files.items())
    present = {os.fsencode(f"{hashlib.new(kind, blob).hexdigest()}\t{path}") for path, blob in blobs}
    return commit if present == listed else None
