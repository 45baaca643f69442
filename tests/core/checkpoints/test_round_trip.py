"""Whatever a turn does to the files, an undo puts back, and the user's git is never touched."""

import contextlib
import os
import random
import shutil

import pytest

from tests.support.turns import Session, files_in, run, shell, undo

NAMES = (
    *("a", "b", "a.txt", "A.TXT", "结算 单.md", "-rf", ":(glob)*", "*", "new\nline", "tab\t", 'q"\\', " "),
    *("caf\udce9", "e\u0301", "\u00e9", "git~1", ".gitmodules", "x" * 255),
)
CONTENTS = (
    *(b"", b"one\r\ntwo\r\n", b"one\ntwo", b"\xef\xbb\xbfmixed\r\n\n\r", b"$Id$\n", b"$Id: 12 $\n"),
    *("表".encode("utf-16"), bytes(range(256)), b"same size 1", b"same size 2"),
)
MODES = 0o644, 0o644, 0o755, 0o600, 0o444, 0o700, 0o664, 0o4755
ATTRIBUTES = (
    b"* text eol=crlf ident\n",
    b"* text=auto\n*.md working-tree-encoding=UTF-16\n",
    b"* filter=lfs export-ignore -diff\n",
)


def clear(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def meddle(root, chance, times):
    """Writes, links, removes, moves and changes modes. Files and folders take each other's places."""
    for _change in range(times):
        path = root
        for _depth in range(chance.choice((0, 0, 1, 1, 2))):
            path /= chance.choice(NAMES[:5])
            if path.is_symlink() or not path.is_dir():
                clear(path)
                path.mkdir()
        path /= chance.choice(NAMES)
        present = sorted(files_in(root))
        other = root / chance.choice(present) if present else None
        what = chance.choice(("write", "write", "link", "remove", "chmod", "rewrite", "move", "attributes"))
        if what == "attributes":
            path.with_name(".gitattributes").unlink(missing_ok=True)
            path.with_name(".gitattributes").write_bytes(chance.choice(ATTRIBUTES))
        elif what == "write" or not other:
            clear(path)
            path.write_bytes(chance.choice(CONTENTS))
            path.chmod(chance.choice(MODES))
        elif what == "link" and path.name != ".gitmodules":
            clear(path)
            path.symlink_to(chance.choice(("a", "nowhere", "..", str(root.parent / "outside"), "caf\udce9")))
        elif what == "remove":
            clear(other if other.parent == root or chance.random() < 0.7 else other.parent)
        elif other.is_symlink():
            continue
        elif what == "chmod":
            other.chmod(chance.choice(MODES))
        elif what == "rewrite":
            # In place and with its old time, as `cp -p` and `rsync -t` leave it.
            old = other.stat()
            other.chmod(0o644)
            other.write_bytes(other.read_bytes()[::-1])
            os.utime(other, ns=(old.st_atime_ns, old.st_mtime_ns))
        elif what == "move":
            with contextlib.suppress(IsADirectoryError):
                other.rename(path)


@pytest.mark.parametrize("seed", range(12))
def test_every_turn_can_be_undone_and_done_again(world, seed):
    chance, root = random.Random(seed), world.repo
    if seed % 2:
        shutil.rmtree(root / ".git")
    outside = world.write(world.home / "outside" / "a", "not the workspace's").parent
    session, moments, untouched = Session(world), [], files_in(outside)
    meddle(root, chance, 40)
    for _turn in range(2):
        with session.turn() as start:
            moments.append((start, files_in(root)))
            meddle(root, chance, 25)
    last = files_in(root)
    start, then = chance.choice(moments)
    differing = sorted(path for path in {*then, *last} if then.get(path) != last.get(path))
    assert [each["path"] for each in run("changes", start, "--json").json] == differing != []

    done = undo(start)
    assert (done.code, done.json["restored"], files_in(root)) == (0, differing, then), done.stderr
    assert (undo(done.json["checkpoint"]).code, files_in(root)) == (0, last)
    assert files_in(outside) == untouched


def test_the_users_git_is_not_written_and_runs_nothing(world):
    world.commit(
        "Start", {"cart.py": "one\n", "kept.log": "tracked, though ignored\n", ".gitignore": "*.log\n"}
    )
    shell(
        world,
        "echo stashed > cart.py; git stash -q; echo staged > cart.py; git add cart.py; echo 2 >> cart.py",
    )
    world.write(".gitattributes", "* filter=trap diff=trap merge=trap\n")
    trap = world.write(world.home / "trap", f"#!/bin/sh\ntouch {world.home}/sprung\ncat\n")
    trap.chmod(0o755)
    for hook in "post-index-change", "reference-transaction", "post-checkout", "pre-auto-gc":
        shutil.copy(trap, world.write(f".git/hooks/{hook}", ""))
    for scope in "--local", "--global":
        for key in "filter.trap.clean", "filter.trap.smudge", "diff.trap.textconv", "core.fsmonitor":
            world.git("config", scope, key, str(trap))

    def their_git():
        return files_in(world.repo / ".git"), [
            p.lstat().st_mtime_ns for p in (world.repo / ".git").rglob("*")
        ]

    git, before = their_git(), files_in(world.repo)
    with Session(world).turn() as start:
        shell(world, "rm kept.log; echo broken > cart.py")
    assert "+broken" in run("changes", start, "--diff", "cart.py").stdout
    assert run("changes", start, "--audit").code in (0, 1)
    assert run("checkpoints", "--prune").code == 0
    assert undo(start).json["restored"] == ["cart.py", "kept.log"]
    assert (files_in(world.repo), their_git()) == (before, git)
    assert not (world.home / "sprung").exists()


def test_a_checkpoint_outlives_the_users_repository_and_folder(world):
    world.commit("Start", {"src/cart.py": "one\n"})
    world.write("private/notes.txt", "mine\n").parent.chmod(0o700)
    before = files_in(world.repo)
    with Session(world).turn() as start:
        shell(world, "rm -rf .git src private")
    os.chdir(world.home)
    world.repo.rmdir()
    assert "make the folder again" in undo(start).stderr
    world.repo.mkdir()
    assert (undo(start).code, files_in(world.repo)) == (0, before)
    assert (world.repo / "private").stat().st_mode & 0o777 == 0o700


def test_each_worktree_has_its_own(world):
    world.commit("Start", {"cart.py": "one\n"})
    tree = world.repo / ".worktrees" / "coupons"
    world.git("worktree", "add", "--quiet", str(tree))
    with Session(world).turn() as outer, Session(world, "s-2", tree).turn() as inner:
        shell(world, "echo main > cart.py; echo branch > .worktrees/coupons/cart.py")
    assert [each["workspace"] for each in run("checkpoints", "--repo", tree, "--json").json] == [
        str(tree)
    ] * 2
    assert undo(inner).json["restored"] == ["cart.py"]
    assert [(each / "cart.py").read_text() for each in (world.repo, tree)] == ["main\n", "one\n"]
    assert ".worktrees/coupons/: it is a repository of its own" in undo(outer).stderr


def test_what_is_left_out_is_said_and_never_removed(world):
    world.settings("checkpoints: {max_file_mb: 0.001}\n")
    world.write(".git/info/exclude", "mine.txt\n")
    world.write(world.home / ".config/git/ignore", "*.swp\n")
    old = {".gitignore": "*.db\n", "app.db": "1", "b.db": "1", ".env": "A=1", "big.bin": "x" * 2000}
    for path, text in {**old, "mine.txt": "1", "a.swp": "1", "grows.txt": "1"}.items():
        world.write(path, text)
    shell(world, "git init -q --template= lib; echo theirs > lib/code.c")
    with Session(world).turn() as start:
        shell(world, "rm -rf lib/.git .gitignore mine.txt a.swp; echo small > big.bin; echo B=2 > .env")
        world.write("grows.txt", "x" * 2000)
    changed = {each["path"]: each["change"] for each in run("changes", start, "--json").json}
    assert changed == {".gitignore": "removed", "big.bin": "changed", "grows.txt": "changed"}

    done = undo(start)
    assert (done.code, done.json["restored"], done.json["left"]) == (1, [".gitignore"], ["grows.txt"])
    assert sorted(files_in(world.repo)) == sorted([*old, "grows.txt", "lib/code.c"])
    for words in ".env: it may hold secrets", "big.bin: it is too large", "lib/: it is a", "ignored files":
        assert words in done.stderr
    for path, why in (".env", "secrets"), ("app.db", "ignored"), ("lib", "repository"), ("../x", "outside"):
        assert (refused := undo(start, path)).code == 3 and why in refused.stderr


def test_a_file_that_was_ignored_is_not_removed_for_being_added_to_git(world):
    world.commit("Start", {".gitignore": "local.conf\n"})
    world.write("local.conf", "mine\n")
    with Session(world).turn() as start:
        shell(world, "git add --force local.conf")
    assert undo(start).json["restored"] == [] and (world.repo / "local.conf").exists()


def test_a_repository_in_a_files_place_is_left_whole(world):
    world.write("lib", "a file\n")
    with Session(world).turn() as start:
        shell(world, "rm lib; git init -q --template= lib")
    inside = sorted((world.repo / "lib").rglob("*"))
    assert undo(start).json["left"] == ["lib"]
    assert sorted((world.repo / "lib").rglob("*")) == inside


def test_no_link_leads_an_undo_outside(world):
    outside = world.write(world.home / "outside" / "cart.py", "not ours\n").parent
    for path in "src/cart.py", "src/deep/a.py", "notes.txt":
        world.write(path, "ours\n")
    before, untouched = files_in(world.repo), files_in(outside)
    with Session(world).turn() as start:
        shell(world, f"rm -r src notes.txt; ln -s {outside} src; ln -s {outside}/cart.py notes.txt")
    # Without the link's own path, the link stays, and so nothing can be put below it.
    done = undo(start, "src/cart.py", "src/deep")
    assert (done.code, done.json["left"]) == (1, ["src/cart.py", "src/deep/a.py"])
    assert files_in(outside) == untouched
    assert (undo(start).code, files_in(world.repo), files_in(outside)) == (0, before, untouched)
