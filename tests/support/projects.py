"""Further projects on the scratch machine."""

import copy
from dataclasses import replace

from sofagent_tui.core.audit.run import audit
from tests.support.calls import record


def in_folder(world, folder):
    """The same machine, with `folder` as the repository that its helpers work in. Commits get its time."""
    other = copy.copy(world)
    other.repo, other.data, other.places = folder, folder / ".sofagent", replace(world.places, repo=folder)
    other.services = replace(world.services, places=other.places)
    other.env = world.env | {f"GIT_{role}_DATE": f"{world.now:.0f} +0800" for role in ("AUTHOR", "COMMITTER")}
    return other


def work_in(world, folder, at=None):
    record(world, "Bash", "ls", cwd=str(folder), session=f"in {folder.name}", at=at)


def project(world, path, at=None):
    """A repository with one audited commit, in which an agent has made a call."""
    other = in_folder(world, world.home / path)
    other.repo.mkdir(parents=True, exist_ok=True)
    other.git("init", "--quiet", "--initial-branch=main", "--template=")
    other.commit(f"Start {path}", {"README.md": f"{path}\n", ".gitignore": ".sofagent/\n"})
    audit(other.services, "HEAD", False)
    work_in(world, other.repo, at)
    return other


def worktree(world, name):
    world.git("worktree", "add", "--quiet", str(world.home / name))
    return in_folder(world, world.home / name)
