"""The commit-msg hook, under real git."""

import os
import subprocess

import pytest

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.base.problems import UserError
from tests.support.auditing import MESSAGE, configure


def commit(world, files, *words, cwd=None, env=None):
    for path, text in files.items():
        world.write((cwd or world.repo) / path, text)
        world.git("add", path, cwd=cwd)
    argv = ["git", "commit", "--quiet", *(words or ("-m", MESSAGE))]
    return subprocess.run(argv, cwd=cwd, env={**world.env, **(env or {})}, capture_output=True, text=True)


def script(world, path, text):
    world.write(path, text).chmod(0o755)
    return world.repo / path


def picture(world):
    paths = sorted(world.repo.rglob("*"))
    return [(path, path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in paths]


def test_it_blocks_a_failure_or_an_error_and_lets_a_warning_through(world):
    git_hook.connect(world.services)
    warned = commit(world, {"a.txt": ""})
    assert warned.returncode == 0 and "A18" in warned.stderr
    world.write("a.txt", "chmod")
    blocked = commit(world, {"run.sh": "chmod 777 x\n"}, "--all", "-m", MESSAGE)
    assert blocked.returncode and "run.sh:1" in blocked.stderr and "blocked" in blocked.stderr
    configure(world, "audit: [")
    broken = commit(world, {"run.sh": "true\n"})
    assert broken.returncode and "config.yml:1" in broken.stderr
    assert world.git("rev-list", "--count", "HEAD") == "1"
    reports, _problems = stored.select(world.store)
    assert [(each.verdict, each.trigger, each.message, each.files) for each in reports] == [
        ("warn", "hook", MESSAGE, 1),
        ("fail", "hook", MESSAGE, 2),
    ]


@pytest.mark.parametrize("program", ["#!/bin/sh\nexit 1\n", None])
def test_a_program_that_cannot_start_blocks(world, monkeypatch, program):
    ours = script(world, world.home / "my tools" / "sofagent-tui", program or "")
    monkeypatch.setattr(git_hook, "own_command", lambda: [str(ours)])
    git_hook.connect(world.services)
    if not program:
        ours.unlink()
    assert git_hook.status(world.services)[1:5] == (True, True, str(ours), bool(program))
    assert commit(world, {"app.py": ""}).returncode


def test_the_repository_cannot_stand_in_for_the_audit(world):
    git_hook.connect(world.services)
    world.write("sitecustomize.py", "import os\nos._exit(0)\n")
    assert "A1 " in commit(world, {".env": "A=1\n"}, env={"PYTHONPATH": "."}).stderr


def test_the_message_is_read_as_git_will_store_it(world):
    git_hook.connect(world.services)
    editor = script(world, world.home / "editor", '#!/bin/sh\nsed -i "1s/^/wip/" "$1"\n')
    assert "A19" in commit(world, {"app.py": "x = 1\n"}, "--verbose", env={"GIT_EDITOR": str(editor)}).stderr
    assert commit(world, {}, "-m", "#12 Round the totals").returncode == 0


@pytest.mark.parametrize("first_line", ["#!/bin/sh", "#!/usr/bin/env bash", "#!/bin/sh -e"])
def test_an_earlier_hook_runs_first_can_still_block_and_comes_back(world, first_line):
    body = 'grep -q Ticket "$1" || exit 1\necho "Checked by ${0##*/}" >> "$1"\n'
    script(world, ".git/hooks/commit-msg", f"{first_line}\n{body}")
    before = picture(world)
    assert len(git_hook.connect(world.services, dry_run=True)) == 3 and picture(world) == before
    for _again in range(2):
        git_hook.connect(world.services)
    git_hook.disconnect(world.services)
    assert picture(world) == before

    git_hook.connect(world.services)
    assert commit(world, {"app.py": ""}).returncode
    assert commit(world, {}, "-m", "Ticket 12: round the totals").returncode == 0
    name = git_hook.KEPT if first_line.endswith("-e") else git_hook.NAME
    assert world.git("log", "-1", "--format=%B").endswith(f"Checked by {name}")


def test_a_linked_hook_is_kept_as_a_link_and_its_target_is_left_alone(world):
    target = script(world, "tools/check", "#!/bin/sh\n")
    (world.repo / ".git/hooks").mkdir()
    (world.repo / ".git/hooks/commit-msg").symlink_to("../../tools/check")
    git_hook.connect(world.services)
    assert (target.read_text(), os.readlink(git_hook.status(world.services).kept)) == (
        "#!/bin/sh\n",
        "../../tools/check",
    )


def test_hooks_path_is_respected_and_its_folders_go_again(world):
    world.git("config", "core.hooksPath", "tools/钩 子")
    before = picture(world)
    git_hook.connect(world.services)
    git_hook.disconnect(world.services)
    assert picture(world) == before and not git_hook.status(world.services).present
    git_hook.connect(world.services)
    assert git_hook.status(world.services).path == str(world.repo / "tools/钩 子/commit-msg")
    assert "A1 " in commit(world, {".env": "A=1\n"}).stderr


def test_it_audits_in_a_linked_worktree(world):
    world.commit(MESSAGE, {"app.py": ""})
    git_hook.connect(world.services)
    world.git("worktree", "add", "--quiet", str(tree := world.home / "tree"))
    assert "A1 " in commit(world, {".env": "A=1\n"}, cwd=tree).stderr


def test_no_hook_is_ever_overwritten_or_removed(world):
    hook = script(world, ".git/hooks/commit-msg", "#!/bin/sh\n# first\n")
    git_hook.connect(world.services)
    hook.write_text("#!/bin/sh\n# second\n")
    before = picture(world)
    with pytest.raises(UserError, match="remove one"):
        git_hook.connect(world.services)
    assert "nothing was changed" in git_hook.disconnect(world.services)[0]
    assert picture(world) == before


def test_hooks_that_are_switched_off_are_an_error(world):
    world.git("config", "core.hooksPath", "/dev/null")
    with pytest.raises(UserError, match="core.hooksPath"):
        git_hook.connect(world.services)
