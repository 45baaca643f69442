"""The commit hook beside the real husky, lefthook, pre-commit and simple-git-hooks."""

import json
import os
import shutil

import pytest
import yaml

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.git_hook import lefthook
from tests.support.auditing import MESSAGE
from tests.support.committing import attempt, audited, commit, hook_check, release_hook, script
from tests.support.needs import ROOT, TOOLS, missing, pip_environment, tool

NO_DRAFTS = '! grep -q Draft "$1"'
LEFTHOOK = "commit-msg:\n  jobs:\n    - run: '! grep -q Draft {1}'\n"
PRE_COMMIT = f"""repos:
  - repo: local
    hooks:
      - {{id: drafts, name: drafts, language: system, entry: sh -c '{NO_DRAFTS}' sh, stages: [commit-msg]}}
"""
HUSKY_8 = f'#!/usr/bin/env sh\n. "$(dirname -- "$0")/_/husky.sh"\n\n{NO_DRAFTS}\n'
# For each manager: its files, its install command, and the folder from which git then runs hooks.
MANAGERS = {
    "husky8": ({".husky/commit-msg": HUSKY_8}, "husky install", ".husky"),
    "husky9": ({".husky/commit-msg": f"{NO_DRAFTS} || exit 1\nexit 0\n"}, "husky", ".husky/_"),
    "lefthook": ({"lefthook.yml": LEFTHOOK}, "lefthook install", ".git/hooks"),
    "pre-commit": ({".pre-commit-config.yaml": PRE_COMMIT}, "pre-commit install -t commit-msg", ".git/hooks"),
}


def program(name, command):
    if name != "pre-commit":
        return tool(name, command)
    path = TOOLS / name / "bin" / command
    return str(path) if path.exists() else missing("pre-commit is not installed: run 'make tools'")


def use_manager(world, name, files=None, command=None):
    """Commits a manager's settings. Returns what `npm install` then runs."""
    files, command = MANAGERS[name][0] if files is None else files, command or MANAGERS[name][1]
    first, *words = command.split()
    path = program(name, first)
    for file, text in files.items():
        script(world, file, text)
    world.commit(MESSAGE, {"package.json": json.dumps({"scripts": {"prepare": command}}), **files})

    def install(cwd=None):
        done = attempt(world, path, *words, cwd=cwd)
        assert done.returncode == 0, done.stderr

    return install


def blocks_drafts(world, cwd=None):
    return commit(world, {}, "--allow-empty", "-m", "Draft of the cart", cwd=cwd).returncode != 0


def in_force(world):
    return audited(world) and hook_check(world)[0] == "ok"


@pytest.mark.parametrize("installed", [True, False], ids=["installed", "only configured"])
@pytest.mark.parametrize("name", MANAGERS)
def test_both_hooks_run_after_the_next_install_and_disconnect_leaves_nothing(world, name, installed):
    install = use_manager(world, name)
    if installed:
        install()
    git_hook.connect(world.services)
    assert in_force(world)
    install()
    assert in_force(world) and blocks_drafts(world)
    git_hook.disconnect(world.services)
    assert world.git("status", "--short") == "" and not list(world.repo.rglob("*sofagent-tui*"))
    assert not list(world.repo.rglob("lefthook-local*")) and not list(world.repo.rglob("commit-msg.*"))
    assert hook_check(world)[0] == "warn" and blocks_drafts(world) and not audited(world)


@pytest.mark.parametrize("name", MANAGERS)
def test_what_is_committed_reaches_a_worktree_and_leaves_a_teammate_alone(world, name):
    install = use_manager(world, name)
    install()
    git_hook.connect(world.services)
    assert git_hook.connect(world.services)[0].endswith("already audits every commit.")
    world.git("add", "--all")
    world.git("commit", "--quiet", "--allow-empty", "--message", MESSAGE)
    assert attempt(world, "git", "grep", "-e", str(world.home), "-e", str(ROOT)).returncode == 1
    world.git("worktree", "add", "--quiet", "--detach", str(tree := world.home / "a tree"))
    world.git("clone", "--quiet", ".", str(mate := world.home / "mate"))
    install(tree)
    install(mate)
    assert audited(world, tree) and not audited(world, mate) and blocks_drafts(world, mate)


@pytest.mark.parametrize("reinstalled", [False, True])
@pytest.mark.parametrize("name", MANAGERS)
def test_a_hook_of_the_first_format_is_reported_and_upgraded(world, name, reinstalled):
    install = use_manager(world, name)
    install()
    release_hook(world, MANAGERS[name][2])
    if reinstalled:
        install()
    assert hook_check(world)[0] == ("fail" if reinstalled and name == "pre-commit" else "warn")
    git_hook.connect(world.services)
    install()
    assert in_force(world) and blocks_drafts(world) and not list(world.repo.rglob(git_hook.KEPT))


@pytest.mark.parametrize(
    ("name", "files", "command"),
    [
        ("husky8", {}, None),
        ("husky9", {}, "husky .config/husky"),
        ("lefthook", {".lefthook.toml": '[commit-msg.commands.fine]\nrun = "true"\n'}, None),
        ("lefthook", {".config/lefthook.yml": "pre-commit:\n  jobs:\n    - run: 'true'\n"}, None),
    ],
)
def test_other_ways_to_set_a_manager_up(world, name, files, command):
    install = use_manager(world, name, files, command)
    git_hook.connect(world.services)
    install()
    assert in_force(world)


@pytest.mark.parametrize("name", ["husky8", "husky9", "lefthook"])
def test_a_manager_that_comes_later_is_reported_before_it_is_installed(world, name):
    git_hook.connect(world.services)
    use_manager(world, name)
    status, message = hook_check(world)
    assert status == "warn" and "stops the next time" in message


def test_a_checkout_in_which_husky_has_not_run_is_not_called_audited(world):
    use_manager(world, "husky9")()
    shutil.rmtree(world.repo / ".husky/_")
    assert any("npm install" in line for line in git_hook.connect(world.services))
    assert hook_check(world)[0] == "warn" and not audited(world)


def test_lefthook_keeps_the_audit_when_its_settings_are_rewritten(world):
    install = use_manager(world, "lefthook")
    install()
    git_hook.connect(world.services)
    world.write("lefthook.yml", LEFTHOOK + "pre-commit:\n  jobs:\n    - run: 'true'\n")
    install()
    assert in_force(world)
    world.write("lefthook.yml", LEFTHOOK + "  skip: true\n")
    assert hook_check(world)[0] == "warn" and not audited(world)


def test_lefthook_is_not_made_to_push_the_users_own_hook_aside(world):
    install = use_manager(world, "lefthook", {"lefthook.yml": "pre-commit:\n  jobs:\n    - run: 'true'\n"})
    script(world, ".git/hooks/commit-msg", f"#!/bin/sh\n{NO_DRAFTS}\n")
    git_hook.connect(world.services)
    install()
    assert in_force(world) and blocks_drafts(world)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Nothing yet\n",
        "colors: false",
        "\ufeffcolors: false\r\npre-push:\r\n  parallel: true\r\n",
        "commit-msg:\n    # 检查\n    commands:\n        lint:\n            run: x\nrc: y\n",
        "commit-msg: # ours\n   parallel: true\n",
        LEFTHOOK,
    ],
)
def test_lefthooks_entry_comes_and_goes_without_a_trace(text):
    added = lefthook.with_entry("lefthook.yml", text)
    assert "{1}" in yaml.safe_load(added)["commit-msg"]["commands"]["sofagent-tui"]["run"]
    assert lefthook.without_entry("lefthook.yml", added) == text


@pytest.mark.parametrize(
    "text",
    ["commit-msg: {parallel: true}\n", "{rc: x}", "- a\n", "a: [", "a: 1\rcommit-msg:\r", "a: 1\n...\n"],
)
def test_settings_that_would_change_their_meaning_are_not_edited(text):
    assert lefthook.with_entry("lefthook.yml", text) is None


def refused_lines(world):
    done = world.run("connect", "git")
    assert done.returncode == 3 and hook_check(world)[0] == "warn"
    return done.stderr.partition("\n")[2]


def test_the_lines_that_lefthook_is_asked_for_work(world):
    install = use_manager(world, "lefthook", {"lefthook-local.json": "{}"})
    world.write("lefthook.yml", refused_lines(world))
    install()
    assert in_force(world)


def test_the_lines_that_a_forced_pre_commit_is_asked_for_work(world):
    install = use_manager(world, "pre-commit", command="pre-commit install -f -t commit-msg")
    world.write(".pre-commit-config.yaml", PRE_COMMIT + refused_lines(world))
    world.git("add", "--all")
    install()
    assert in_force(world) and blocks_drafts(world)


def test_the_line_that_simple_git_hooks_is_asked_for_works(world):
    install = use_manager(world, "simple-git-hooks", {"README": ""}, "simple-git-hooks")
    world.write(".simple-git-hooks.json", "{" + refused_lines(world) + "}")
    install()
    assert in_force(world)


def test_the_hook_that_pre_commit_moved_aside_still_runs(world):
    script(world, ".git/hooks/commit-msg", own := '#!/bin/sh\n! grep -q Hurry "$1"\n')
    install = use_manager(world, "pre-commit")
    install()
    git_hook.connect(world.services)
    install()
    assert in_force(world) and commit(world, {}, "--allow-empty", "-m", "Hurry the cart along").returncode
    git_hook.disconnect(world.services)
    assert (world.repo / ".git/hooks/commit-msg.legacy").read_text() == own


@pytest.mark.timeout(600)
def test_pre_commit_installs_and_runs_the_published_hook(world):
    source = world.home / "source"
    for name in world.git("ls-files", cwd=ROOT).splitlines():
        if not name.startswith(("tests/", "snapshots/", "docs/", ".typing/")) and os.path.isfile(ROOT / name):
            world.write(source / name, (ROOT / name).read_bytes())
    for words in ("init", "--quiet"), ("add", "--all"), ("commit", "--quiet", "--message", MESSAGE):
        world.git(*words, cwd=source)
    revision = world.git("rev-parse", "HEAD", cwd=source)
    settings = {"repos": [{"repo": str(source), "rev": revision, "hooks": [{"id": "sofagent-tui-audit"}]}]}
    # As in a large repository. It keeps pre-commit from naming the message's file.
    settings["files"] = "^src/"
    install = use_manager(world, "pre-commit", {".pre-commit-config.yaml": yaml.safe_dump(settings)})
    done = attempt(world, program("pre-commit", "pre-commit"), "install-hooks", env=pip_environment({}))
    assert done.returncode == 0, done.stderr
    assert hook_check(world)[0] == "warn"
    install()
    assert in_force(world)
    git_hook.connect(world.services)
    assert in_force(world)
