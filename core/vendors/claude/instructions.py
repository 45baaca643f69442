"""What Claude Code loads: `CLAUDE.md` or else `AGENTS.md`, rules, their imports, and its own memory."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from sofagent_tui.core.base.fields import inner
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.files.jsonfile import read_object
from sofagent_tui.core.files.reading import stamp
from sofagent_tui.core.vendors.claude import VENDOR
from sofagent_tui.core.vendors.claude.installer import Claude
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.target import read_others
from sofagent_tui.core.vendors.instructions import (
    Load,
    dashed,
    existing,
    files_below,
    front_matter,
    memory_in,
    with_imports,
    without_comments,
)

_HOPS = 4
_OWN, _SHARED = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"), ("AGENTS.md", ".claude/AGENTS.md")
_IMPORT = re.compile(r"(?:^|\s)@((?:[^\s\\#]|\\ )+)")


def loads(places: Places) -> Iterator[Load]:
    claude = Claude(places)
    files = [
        claude.file,
        *(places.repo / ".claude" / name for name in ("settings.json", "settings.local.json")),
    ]
    settings = {each.path: each.get() for each in read_others(*files) if isinstance(each, Document)}
    options = inner(
        inner(inner(settings.get(claude.file, {}), "pluginConfigs"), "agents-md@builtin"), "options"
    )
    mode = options.get("instructionFiles")
    for folder in map(Path, VENDOR.managed):
        yield from _expanded(claude, [folder / "CLAUDE.md", *_rules(folder / ".claude")], trusted=True)
    if mode != "managed-only":
        own = [claude.folder / "CLAUDE.md", *_rules(claude.folder)]
        project = [path for path in _project_files(places.repo, mode, own[0]) if path not in own]
        yield from _expanded(claude, _not_excluded(own, settings), trusted=True)
        yield from _expanded(claude, _not_excluded(project, settings), trusted=False)
    yield from _memory(claude, settings)


def _rules(folder: Path) -> list[Path]:
    return files_below(folder / "rules", ".md")


def _project_files(repo: Path, mode: object, users_own: Path) -> Iterator[Path]:
    folders = [*reversed(repo.parents), repo]
    has_own = any(
        os.path.isfile(each / name) for each in folders for name in _OWN if each / name != users_own
    )
    shared = mode == "claude-md-and-agents-md" or not (has_own or mode == "claude-md")
    for folder in folders:
        yield from (folder / name for name in (*_OWN, *(_SHARED if shared else ())))
        yield from _rules(folder / ".claude")


def _not_excluded(paths: list[Path], settings: dict[Path, dict[str, Any]]) -> list[Path]:
    lists = [value for each in settings.values() if isinstance(value := each.get("claudeMdExcludes"), list)]
    if not (
        patterns := [str(each) for listed in lists for each in listed if str(each).startswith(("/", "**"))]
    ):
        return paths
    from pathspec import GitIgnoreSpec

    excluded = GitIgnoreSpec.from_lines(patterns)
    return [path for path in paths if not excluded.match_file(path)]


def _expanded(claude: Claude, paths: list[Path], trusted: bool) -> Iterator[Load]:
    """The files with their imports. A project imports from outside only once the user has agreed."""

    def imports(load: Load) -> Iterator[Path]:
        for name in _imported_names(load.text):
            home = claude.places.user_home
            path = home / name[2:] if name.startswith("~/") else load.path.parent / name
            inside = Path(os.path.normpath(path)).is_relative_to(claude.places.repo)
            if trusted or inside or (os.path.isfile(path) and _allows_outside(claude)):
                yield path

    for load in existing(paths):
        head, body = front_matter(load.text)
        for_some_paths = "rules" in load.path.parts and bool(re.search(r"^paths:", head, re.M))
        for each in with_imports(load._replace(text=body, at_start=not for_some_paths), imports, _HOPS):
            yield each._replace(text=without_comments(each.text))


@lru_cache(256)
def _imported_names(text: str) -> list[str]:
    """The paths after `@` in a text, outside its code and comments."""
    inline = (child for token in _markdown().parse(text) for child in token.children or ())
    names = (name for token in inline if token.type == "text" for name in _IMPORT.findall(token.content))
    return [name.replace("\\ ", " ").rstrip(".,;:!?)") for name in names]


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt()


def _allows_outside(claude: Claude) -> bool:
    state = (claude.moved("CLAUDE_CONFIG_DIR") or claude.places.user_home) / ".claude.json"
    return any(str(checkout) in _approved(state, stamp(state)) for checkout in claude.checkouts())


@lru_cache(1)
def _approved(state: Path, found: object) -> set[str]:
    projects = inner(read_object(state), "projects") if found else {}
    return {name for name in projects if inner(projects, name).get("hasClaudeMdExternalIncludesApproved")}


def _memory(claude: Claude, settings: dict[Path, dict[str, Any]]) -> Iterator[Load]:
    """The start of `MEMORY.md`, and the notes beside it. All worktrees of a repository share them."""
    merged = {key: value for each in settings.values() for key, value in each.items()}
    switch = inner(merged, "env").get(name := "CLAUDE_CODE_DISABLE_AUTO_MEMORY", os.environ.get(name))
    if merged.get("autoMemoryEnabled") is False or str(switch).lower() in ("1", "true"):
        return
    folder = claude.folder / "projects" / _folder_name(claude) / "memory"
    if isinstance(chosen := merged.get("autoMemoryDirectory"), str) and chosen.startswith(("/", "~/")):
        folder = claude.places.user_home / chosen.removeprefix("~/")
    yield from memory_in(folder)


def _folder_name(claude: Claude) -> str:
    """A project's folder is named for its path. A long name is cut, and ends in a hash."""
    name = dashed(claude.checkouts()[0])
    if len(name) <= 200:
        return name
    return next((path.name for path in (claude.folder / "projects").glob(f"{name[:200]}-*")), name[:200])
