"""The commit-msg hook, under real git."""

import json
import os
import sys

import pytest

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.base.problems import UserError
from tests.support.auditing import MESSAGE, configure
from tests.support.committing import audited, commit, hook_check, picture, release_hook, script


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
    monkeypatch.setattr(git_hook.script, "own_command", lambda: [str(ours)])
    git_hook.connect(world.services)
    if not program:
        ours.unlink()
    assert git_hook.status(world.services).script.command == str(ours)
    # To the doctor, a program that is there is another installation.
    assert hook_check(world)[0] == ("warn" if program else "fail")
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
    assert world.git("log", "-1", "--format=%B").endswith("Checked by commit-msg")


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


OWN_HOOKS = {
    "run, not sourced": '#!/bin/bash\nmain() { grep -q Ticket "$1"; }\n'
    'if [[ "${BASH_SOURCE[0]}" == "$0" ]]; then main "$@"; fi\n',
    "flags in its first line": '#!/bin/sh -e\ngrep -q Ticket "$1"\ntrue\n',
    "no first line": 'grep -q Ticket "$1"\n',
    "files beside it": '#!/bin/sh\ncd "$(dirname "$0")" && grep -qf .word "$OLDPWD/$1" && test -f ../HEAD\n',
    "a folder of its name": '#!/bin/sh\nfor each in "$0".d/*; do "$each" "$1" || exit; done\n',
    "its real name": f"#!{sys.executable}\nimport os, sys\n"
    "mine = os.path.basename(os.path.realpath(__file__)) == 'commit-msg'\n"
    "sys.exit(mine and 'Ticket' not in open(sys.argv[1]).read())\n",
}


@pytest.mark.parametrize("kind", OWN_HOOKS)
def test_an_earlier_hook_behaves_as_it_did(world, kind):
    script(world, ".git/hooks/commit-msg", OWN_HOOKS[kind])
    script(world, ".git/hooks/commit-msg.d/ticket", '#!/bin/sh\ngrep -q Ticket "$1"\n')
    world.write(".git/hooks/.word", "Ticket\n")

    def passes():
        messages = MESSAGE, "Ticket 12: round the totals"
        return [commit(world, {}, "--allow-empty", "-m", message).returncode == 0 for message in messages]

    assert passes() == [False, True]
    git_hook.connect(world.services)
    assert passes() == [False, True]
    assert [path.name for path in world.repo.glob(".git/hooks*")] == ["hooks"]


def test_what_an_earlier_hook_writes_beside_itself_is_there(world):
    script(world, ".git/hooks/commit-msg", '#!/bin/sh\necho ran >> "$(dirname "$0")/log"\n')
    git_hook.connect(world.services)
    assert audited(world) and (world.repo / ".git/hooks/log").read_text() == "ran\nran\n"


def test_a_global_folder_is_left_alone_and_its_line_audits_only_this_repository(world):
    hook = script(world, world.home / "hooks/commit-msg", "#!/bin/sh\n")
    world.git("config", "--global", "core.hooksPath", "~/hooks")
    refused = world.run("connect", "git")
    assert refused.returncode == 3 and "other repositories use" in refused.stderr
    assert os.listdir(hook.parent) == ["commit-msg"] and hook.read_text() == "#!/bin/sh\n"
    assert hook_check(world)[0] == "warn"

    hook.write_text("#!/bin/sh\n" + refused.stderr.partition("\n")[2])
    world.git("init", "--quiet", str(other := world.home / "other"))
    assert audited(world) and not audited(world, other) and hook_check(world)[0] == "ok"
    git_hook.disconnect(world.services)
    assert hook_check(world)[0] == "warn" and not audited(world) and "sofagent" in hook.read_text()


@pytest.mark.parametrize("linked", [False, True])
def test_a_tracked_folder_gets_no_path_of_this_machine(world, linked):
    own = '#!/usr/bin/env bash\n# No drafts.\n! grep -q Draft "$1"'
    hook = script(world, ".githooks/commit-msg", own)
    world.commit(MESSAGE, {".githooks/commit-msg": own})
    if linked:
        (world.repo / ".git/hooks").symlink_to("../.githooks")
    else:
        world.git("config", "core.hooksPath", ".githooks")
    git_hook.connect(world.services)
    assert world.git("status", "--short") == "M .githooks/commit-msg"
    assert str(world.home) not in hook.read_text() and world.command[0] not in hook.read_text()
    assert audited(world) and commit(world, {}, "--allow-empty", "-m", "Draft of the cart").returncode
    git_hook.disconnect(world.services)
    assert hook.read_text() == own

    git_hook.connect(world.services)
    world.git("commit", "--quiet", "--all", "--message", MESSAGE)
    world.git(
        "clone", "--quiet", "--config", "core.hooksPath=.githooks", ".", str(mate := world.home / "mate")
    )
    assert not audited(world, mate)
    git_hook.disconnect(world.services)
    assert world.git("status", "--short") == "" and not audited(world)


@pytest.mark.parametrize("kind", ["python", "link", "switched off"])
def test_a_tracked_hook_that_cannot_take_the_line_is_left_alone(world, kind):
    world.git("config", "core.hooksPath", ".githooks")
    hook = script(world, ".githooks/commit-msg", "#!/usr/bin/env python3\n" if kind == "python" else "true\n")
    if kind == "link":
        hook.symlink_to(hook.rename(hook.with_name("all")).name)
    if kind == "switched off":
        hook.chmod(0o644)
    before = hook.read_text()
    with pytest.raises(UserError, match="not executable" if kind == "switched off" else "this shell line"):
        git_hook.connect(world.services)
    assert hook.read_text() == before and hook_check(world)[0] == "warn"


@pytest.mark.parametrize("script_line", ["git config core.hooksPath .githooks", "npm run hooks || true"])
def test_a_folder_that_the_install_script_will_choose_is_joined_too(world, script_line):
    scripts = {"prepare": script_line, "hooks": "git config --local core.hooksPath '.githooks'"}
    git_hook.connect(world.services)
    world.write("package.json", json.dumps({"scripts": scripts}))
    assert hook_check(world) == ("warn", "the audit stops the next time that npm installs its hooks")
    git_hook.connect(world.services)
    world.git("config", "core.hooksPath", ".githooks")
    assert audited(world) and hook_check(world)[0] == "ok"


@pytest.mark.parametrize(
    ("prepare", "joined"), [("cd .. && husky web/.husky", ["web/.husky"]), ("husky", [])]
)
def test_a_package_in_a_folder_installs_husky_only_from_the_root(world, prepare, joined):
    world.write("web/package.json", "\ufeff" + json.dumps({"scripts": {"prepare": prepare}}))
    git_hook.connect(world.services)
    assert [str(path.relative_to(world.repo)) for path in world.repo.rglob(".husky")] == joined


@pytest.mark.parametrize(
    ("folder", "own", "warning"),
    [
        (".git/hooks", False, None),
        (".git/hooks", True, "older form"),
        (".githooks", True, "paths of this machine"),
        ("../hooks", False, "other repositories"),
    ],
)
def test_a_hook_of_the_first_format_works_and_is_upgraded_or_removed(world, folder, own, warning):
    world.git("config", "core.hooksPath", folder)
    theirs = "#!/bin/sh\ntrue\n"
    if own:
        script(world, f"{folder}/commit-msg", theirs)
    hook = release_hook(world, folder)
    git_hook.disconnect(world.services)
    assert [path.read_text() for path in hook.parent.iterdir()] == [theirs] * own

    release_hook(world, folder)
    status, message = hook_check(world)
    assert audited(world) and status == ("warn" if warning else "ok") and (warning or "") in message
    git_hook.connect(world.services)
    assert audited(world) and hook_check(world)[0] == "ok" and "format 1" not in hook.read_text()
    assert (world.command[0] in hook.read_text()) == (folder == ".git/hooks")
