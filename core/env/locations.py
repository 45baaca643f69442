"""Where the repository and sofagent's files are."""

from __future__ import annotations

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.home import git_root


@dataclass(frozen=True)
class DataFolder:
    path: Path
    origin: Literal["flag", "environment", "project", "checkout", "home"]
    """`checkout` is another checkout of the project. Only lessons are read from there."""

    @property
    def label(self) -> str:
        labels = {"flag": "--data", "environment": "$SOFAGENT_DATA", "project": say("project")}
        labels["checkout"] = say("other checkout")
        return labels.get(self.origin) or say("home")


@dataclass(frozen=True)
class Places:
    repo: Path
    user_home: Path
    sofagent_home: Path
    chosen: DataFolder | None = None
    """The one data folder that a flag or the environment names."""

    def usual(self) -> list[DataFolder]:
        """Where sofagent's two generations keep their data unless told otherwise."""
        project, home = self.repo / ".sofagent", self.sofagent_home / "data"
        folders = [DataFolder(project, "project"), DataFolder(home, "home")]
        return folders[:1] if os.path.realpath(project) == os.path.realpath(home) else folders

    def candidates(self) -> list[DataFolder]:
        """The folders to read, some of which may appear only later."""
        return [self.chosen] if self.chosen else self.usual()

    def data(self) -> list[DataFolder]:
        """The candidates that exist at this moment."""
        return [folder for folder in self.candidates() if os.path.isdir(folder.path)]

    def for_writing(self) -> DataFolder:
        return (self.data() or self.candidates())[0]

    def sofagent_configs(self) -> list[Path]:
        """Where sofagent looks for its `config.yml`. The first that exists wins."""
        return list(dict.fromkeys(home / ".sofagent" / "config.yml" for home in (self.repo, self.user_home)))

    def short(self, path: str | Path) -> str:
        """A path as an operator would write it: from the repository, or from `~`."""
        whole = Path(path)
        if whole != self.repo and whole.is_relative_to(self.repo) and self.repo != self.user_home:
            return str(whole.relative_to(self.repo))
        if whole.is_relative_to(self.user_home) and self.user_home != Path("/"):
            return str("~" / whole.relative_to(self.user_home))
        return str(whole)

    def for_shell(self, path: str | Path) -> str:
        """A path as one word of a command, which works from any folder."""
        whole = Path(path)
        if whole.is_relative_to(self.user_home) and self.user_home != Path("/"):
            return f"~/{shlex.quote(str(whole.relative_to(self.user_home)))}"
        return shlex.quote(str(whole))


def find_places(repo: str | None = None, data: str | None = None) -> Places:
    if repo and not os.path.isdir(os.path.expanduser(repo)):
        raise FileError(repo, say("no such folder"))
    root = _absolute(repo).resolve() if repo else Path(git_root(os.getcwd()) or os.getcwd())
    user_home = _absolute("~")
    sofagent_home = _absolute(os.environ.get("SOFAGENT_HOME") or "~/.sofagent")
    named = data or os.environ.get("SOFAGENT_DATA")
    chosen = DataFolder(_absolute(named), "flag" if data else "environment") if named else None
    return Places(root, user_home, sofagent_home, chosen)


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))
