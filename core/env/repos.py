"""Opening git repositories. GitPython is slow to import and needs a git program, so it is loaded late."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.files import AnyPath

if TYPE_CHECKING:
    from git import Repo


def require_git() -> None:
    try:
        import git  # noqa: F401
    except ImportError:
        raise UserError(say("git is not installed, or not on PATH")) from None


def open_repo(path: AnyPath) -> Repo:
    """Use as a context manager, and in one thread only. Reading through it leaves the index alone."""
    require_git()
    import git

    try:
        repo = git.Repo(path, expand_vars=False)
    except (git.InvalidGitRepositoryError, git.NoSuchPathError):
        raise FileError(path, say("not a git repository")) from None
    repo.git.update_environment(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0")
    return repo
