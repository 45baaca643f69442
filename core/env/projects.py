"""Projects: a repository together with all its worktrees and submodules.

It reads git's files, and runs no git.
"""

import contextlib
import os
from functools import lru_cache

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.reading import read_bytes, stamp


def project_of(folder: str) -> str:
    """The project that a folder belongs to: its main checkout, or the folder itself outside any
    repository."""
    root = git_root(folder)
    return places_of(root)[-1][0] if root else os.path.realpath(folder)


def name_of(folder: str) -> str:
    return os.path.basename(folder) or folder


def places_of(root: str) -> list[tuple[str, str]]:
    """Every checkout that the one at `root` stands in or for, from itself up to the project's main checkout.

    Each comes with the path that `root` has, or would have, below it: a submodule's ends in a slash.
    """
    places = [(root, "")]
    while True:
        checkout, below = places[-1]
        main = _main_checkout(checkout, stamp(os.path.join(checkout, ".git")))
        if main is None and _is_submodule(checkout) and (main := git_root(os.path.dirname(checkout))):
            below = f"{os.path.relpath(checkout, main)}/{below}"
        if main is None or any(main == seen for seen, _below in places):
            return places
        places.append((main, below))


def linked_worktrees(main: str) -> list[str]:
    """The worktrees that the repository at `main` has, and that are still there."""
    found = []
    with contextlib.suppress(*EXPECTED, ValueError):
        shared = git_folder(main) if os.path.lexists(os.path.join(main, ".git")) else main
        for entry in sorted(os.listdir(listing := os.path.join(shared, "worktrees"))):
            with contextlib.suppress(*EXPECTED, ValueError):
                pointer = read_git_file(os.path.join(listing, entry, "gitdir")).strip()
                found.append(os.path.dirname(os.path.realpath(os.path.join(listing, entry, pointer))))
    return [folder for folder in found if os.path.isdir(folder) and project_of(folder) == project_of(main)]


def git_folder(root: str) -> str:
    """A checkout's own git folder, which for a worktree or a submodule lies elsewhere."""
    folder = os.path.join(root, ".git")
    if os.path.isdir(folder):
        return folder
    return os.path.realpath(os.path.join(root, read_git_file(folder).removeprefix("gitdir:").strip()))


def common_folder(folder: str) -> str:
    """The git folder that all worktrees of a repository share, given that of one of them."""
    pointer = os.path.join(folder, "commondir")
    if not os.path.exists(pointer):
        return folder
    return os.path.realpath(os.path.join(folder, read_git_file(pointer).strip()))


def read_git_file(file: str) -> str:
    """The text of one of git's own files. Git takes the bytes as they are, and skips a byte order mark."""
    return os.fsdecode(read_bytes(file, MB)).removeprefix("\ufeff")


@lru_cache(256)
def _main_checkout(root: str, _stamp: object) -> str | None:
    """The checkout of which `root` is a linked worktree. For a bare repository, its folder."""
    try:
        folder = git_folder(root)
        if (common := common_folder(folder)) == folder:
            return None
        # Any archive can hold a `.git` file that claims to be a worktree, so the repository must agree.
        back = os.path.join(folder, read_git_file(os.path.join(folder, "gitdir")).strip())
        if os.path.realpath(back) != os.path.join(root, ".git"):
            return None
        if os.path.basename(common) == ".git":
            return os.path.dirname(common)
        # A submodule's git folder names its checkout.
        named = dict(git_settings_in(common)).get("core.worktree")
        return os.path.realpath(os.path.join(common, named)) if named else common
    except (*EXPECTED, ValueError):
        return None


def _is_submodule(root: str) -> bool:
    try:
        if "/modules/" in git_folder(root) and not os.path.isdir(os.path.join(root, ".git")):
            return True
        # A repository that was there before `git submodule add` keeps its own git folder.
        above = git_root(os.path.dirname(root))
        if not above or above == root or not os.path.exists(listing := os.path.join(above, ".gitmodules")):
            return False
        return ("submodule.path", os.path.relpath(root, above)) in _settings(read_git_file(listing))
    except (*EXPECTED, ValueError):
        return False


def git_settings(root: str) -> list[tuple[str, str]] | None:
    """A checkout's own git settings as `section.key` and value, without subsections. None if unreadable."""
    try:
        folder = git_folder(root)
        return [*git_settings_in(folder, "config.worktree"), *git_settings_in(common_folder(folder))]
    except (*EXPECTED, ValueError):
        return None


def git_settings_in(folder: str, name: str = "config") -> list[tuple[str, str]]:
    file = os.path.join(folder, name)
    return _settings(read_git_file(file)) if os.path.exists(file) else []


def _settings(text: str) -> list[tuple[str, str]]:
    settings, section = [], ""
    for line in map(str.strip, text.split("\n")):
        if line.startswith("["):
            section = line[1:].replace("]", " ").replace(".", " ").replace("\t", " ").partition(" ")[0]
            line = line[line.find('"]') + 2 :] if '"]' in line else line.partition("]")[2]
        if line and line[0] not in "#;":
            key, _equals, value = line.partition("=")
            settings.append((f"{section}.{key.strip()}".lower(), value.strip().strip('"')))
    return settings
