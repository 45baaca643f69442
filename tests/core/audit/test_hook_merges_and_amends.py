"""What the hook audits of a merge and of an amended commit, under real git."""

import pytest

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.engine.amending import asks_to_amend
from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.audit.reports.coverage import unaudited
from tests.support.auditing import MESSAGE
from tests.support.committing import attempt, commit

BAD = "chmod 777 /srv/old\n"
STEPS = "".join(f"echo {n}\n" for n in range(9))


def branches(world, ours, **theirs):
    """Commits `ours` on main and each of `theirs` on a branch, unaudited. Then it connects."""
    world.commit(MESSAGE, {"run.sh": STEPS})
    for name, files in theirs.items():
        world.git("switch", "--quiet", "--create", name, "main")
        world.commit(MESSAGE, files)
    world.git("switch", "--quiet", "main")
    world.commit(MESSAGE, ours)
    git_hook.connect(world.services)


def last_report(world):
    return stored.select(world.store)[0][-1]


def places(world):
    return [(each.file, each.line) for each in last_report(world).findings if each.level == "fail"]


@pytest.mark.parametrize(
    "theirs",
    [
        {"a": {"new.sh": BAD, ".env": "A=1\n"}},
        {"a": {"run.sh": STEPS + BAD}},
        {"a": {"run.sh": None, "moved.sh": STEPS + BAD}},
        {"a": {"a.sh": "true\n"}, "b": {"b.sh": BAD}},
    ],
    ids=["new files", "both sides changed it", "renamed", "octopus"],
)
def test_what_a_parent_already_holds_does_not_block_a_merge(world, theirs):
    branches(world, {"run.sh": "chmod 777 /srv/ours\n" + STEPS}, **theirs)
    merged = attempt(world, "git", "merge", "--no-edit", *theirs)
    assert merged.returncode == 0 and "Audit:" in merged.stderr, merged.stderr
    assert commit(world, {}, "--amend", "--no-edit").returncode == 0


def test_what_the_merge_itself_adds_blocks(world):
    branches(world, {"run.sh": STEPS + "echo ours\n"}, side={"run.sh": STEPS + BAD, "side.sh": BAD})
    assert attempt(world, "git", "merge", "side").returncode
    slipped = {"run.sh": STEPS + BAD + "chmod 777 /srv/new\n", "extra.sh": BAD}
    assert commit(world, slipped, "--no-edit").returncode
    assert sorted(places(world)) == [("extra.sh", 1), ("run.sh", 11)]


@pytest.mark.parametrize(
    "words",
    [
        ("commit", "--amend", "--no-edit"),
        ("-c", "a.b=c", "commit", "-am", MESSAGE, "--amen", "--reset-author"),
        ("-c", "alias.fix=commit --amend --no-edit", "fix"),
    ],
)
@pytest.mark.parametrize("first", [True, False], ids=["the first commit", "a later one"])
def test_an_amended_commit_is_audited_whole(world, words, first):
    if not first:
        world.commit(MESSAGE, {"older.sh": BAD})
    world.commit(MESSAGE, {"run.sh": BAD})
    git_hook.connect(world.services)
    assert attempt(world, "git", *words).returncode and places(world) == [("run.sh", 1)]


def test_an_amendment_that_mends_the_commit_passes_and_counts_as_its_audit(world):
    world.commit(MESSAGE, {"app.py": ""})
    world.commit(MESSAGE, {"run.sh": BAD, ".env": "A=1\n"})
    git_hook.connect(world.services)
    world.git("rm", "--quiet", ".env")
    assert commit(world, {"run.sh": "true\n"}, "--amend", "--no-edit").returncode == 0
    assert last_report(world).paths == ("run.sh",) and unaudited(world.services)[:2] == ([], 1)


@pytest.mark.parametrize(
    ("line", "amends"),
    [
        ("git -C commit commit -v --amend", True),
        ("git commit -mFix --amend", True),
        ("git commit -S --message=x --amend", True),
        ("git commit -sm --amend", False),
        ("git commit --mess --amend", False),
        ("git commit -- --amend", False),
        ("git commit --amend --no-amend", False),
        ("git merge -m commit --amend", False),
    ],
)
def test_the_command_line_is_read_as_git_reads_it(line, amends):
    assert asks_to_amend(line.split()) == amends
