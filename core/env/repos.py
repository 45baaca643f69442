"""Opening git repositories. GitPython is slow to import and needs a git program, so it is loaded late."""

from __future__ import annotations

from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.env.git import ENVIRONMENT, NO_MONITOR
from sofagent_tui.core.files import AnyPath

if TYPE_CHECKING:
    from git import Repo


def require_git() -> None:
    try:
        import git  # noqa: F401
    except ImportError:
        raise UserError(say("git is not installed, or not on PATH")) from None


def open_repo(path: AnyPath) -> Repo:
    """Opens a repository with GitPython, hardened as in `git.py`. Use it in a `with`, and in one thread."""
    require_git()
    import git

    try:
        repo = git.Repo(path, expand_vars=False)
    except (git.InvalidGitRepositoryError, git.NoSuchPathError):
        raise FileError(path, say("not a git repository")) from None
    repo.git.update_environment(**ENVIRONMENT)
    repo.git.set_persistent_git_options(c=NO_MONITOR)
    return repo
