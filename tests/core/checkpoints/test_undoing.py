"""Whose changes an undo takes back, what it says first, and what it writes down."""

import errno
import os

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.undo import Wish
from sofagent_tui.core.sessions.names import id_of
from tests.support.calls import claude_payload, hook_reply, start_hook
from tests.support.turns import Session, files_in, run, shell, undo

LINES = "".join(f"line {n}\n" for n in range(1, 21))


@pytest.fixture
def session(world):
    world.settings("profile: balanced\n")
    world.commit("Start", dict.fromkeys(("a.py", "b.py", "src/c.py"), LINES))
    return Session(world)


def edit(world, path, number, text):
    file = world.repo / path
    lines = file.read_text().split("\n")
    lines[number - 1] = text
    file.write_text("\n".join(lines))


def edits_in(world, path):
    return [line for line in (world.repo / path).read_text().splitlines() if not line.startswith("line ")]


def test_a_file_a_turn_or_everything(world, session, monkeypatch):
    starts = []
    for number in 1, 10, 20:
        with session.turn() as start:
            for path in "a.py", "src/c.py":
                edit(world, path, number, f"turn {number}")
        starts.append(start)
    before = files_in(world.repo)
    assert run("undo", starts[0], "--dry-run", "--json").json["restored"] == ["a.py", "src/c.py"]
    assert "add --yes" in run("undo", starts[0]).stderr
    assert files_in(world.repo) == before and "undo" not in session.kinds

    assert undo(starts[1], "--turn").json["merged"] == ["a.py", "src/c.py"]
    assert edits_in(world, "a.py") == ["turn 1", "turn 20"]
    monkeypatch.chdir(world.repo / "src")
    assert undo(starts[0], "c.py").json["restored"] == ["src/c.py"]
    assert (edits_in(world, "a.py"), edits_in(world, "src/c.py")) == (["turn 1", "turn 20"], [])
    assert undo(starts[0]).json["restored"] == ["a.py"]
    assert world.git("status", "--porcelain") == ""
    assert undo(starts[0]).json == {"restored": [], "checkpoint": None, "merged": [], "kept": [], "left": []}


def test_a_persons_later_changes_are_merged_kept_or_left(world, session):
    with session.turn() as start:
        edit(world, "a.py", 1, "agent")
        edit(world, "b.py", 1, "agent")
        world.write("new.py", "agent\n")
    edit(world, "a.py", 20, "person")
    edit(world, "b.py", 1, "person")
    edit(world, "src/c.py", 1, "person")
    edit(world, "new.py", 1, "person")
    theirs = files_in(world.repo)

    done = undo(start)
    outcomes = [done.json[key] for key in ("restored", "merged", "kept", "left")]
    assert (done.code, outcomes) == (1, [["a.py"], ["a.py"], ["src/c.py"], ["b.py", "new.py"]])
    assert all(edits_in(world, path) == ["person"] and path in done.stderr for path in theirs)
    assert undo(start, "src/c.py").code == 1

    forced = undo(start, "--overwrite")
    assert world.git("status", "--porcelain") == "" and "overwritten" in forced.stderr
    assert undo(done.json["checkpoint"]).code == 0 and files_in(world.repo) == theirs


def test_a_change_of_mode_merges_with_a_binary_files_change(world, session):
    logo = world.write("logo.png", b"\0one")
    with session.turn() as start:
        logo.write_bytes(b"\0two")
    logo.chmod(0o600)
    assert undo(start).json["merged"] == ["logo.png"]
    assert files_in(world.repo)["logo.png"] == (0o600, b"\0one")


def test_at_a_terminal_it_asks_about_a_conflict(world, session, terminal):
    with session.turn() as start:
        edit(world, "a.py", 1, "agent")
    edit(world, "a.py", 1, "person")
    edit(world, "b.py", 1, "person")
    screen = terminal("undo", start)
    for question in "Overwrite the others' changes in 1 file?", "Put 1 file back?":
        screen.see(question)
        screen.press("y", "Enter")
    assert screen.exit_code() == 0
    assert (edits_in(world, "a.py"), edits_in(world, "b.py")) == ([], ["person"])


def test_two_agents_in_one_checkout(world, session):
    other = Session(world, "s-2")
    with session.turn() as alone:
        edit(world, "src/c.py", 1, "first")
    assert "Another agent" not in run("undo", alone, "--dry-run").stdout
    with other.turn(), session.turn() as start:
        edit(world, "a.py", 1, "first")
        other.call("Write", {"file_path": str(world.repo / "b.py"), "content": "second"})
        edit(world, "b.py", 1, "second")
    done = undo(start)
    assert (done.json["restored"], done.json["kept"]) == (["a.py"], ["b.py"])
    assert "What its shell changed cannot be told apart" in done.stderr
    for name in "s-2", id_of("claude", "s-2"):
        assert [each["session"] for each in run("checkpoints", "--session", name, "--json").json] == [
            "s-2"
        ] * 2
    assert "no session 'nobody'" in run("checkpoints", "--session", "nobody").stderr


def test_commits_stay_and_are_named(world, session):
    first = world.git("rev-parse", "--short=7", "HEAD")
    with session.turn() as start:
        made = world.commit("Break the cart", {"a.py": "broken\n"})
    assert f"and stays: {made[:7]} Break the cart" in run("undo", start, "--dry-run").stdout
    assert undo(start).json["restored"] == ["a.py"] and world.git("rev-parse", "HEAD") == made
    with session.turn() as start:
        shell(world, f"git pack-refs --all; git reset -q --hard {first}")
    assert f"HEAD was at {made[:7]}" in run("undo", start, "--dry-run").stdout


def test_a_turn_with_no_end_is_said_and_goes_on_after_an_undo(world, session):
    session.prompt()
    edit(world, "a.py", 1, "agent")
    start = session.checkpoints[0].id
    assert "no recorded end" in undo(start).stderr
    session.call("Bash", "ls")
    edit(world, "b.py", 1, "agent")
    session.event("Stop")
    assert session.kinds == ["start", "undo", "undone", "start", "end"]
    assert undo(start).json["restored"] == ["b.py"]


def test_a_working_agent_is_stopped_first_and_told_once_afterwards(world, session):
    def next_call():
        return hook_reply(start_hook(world, claude_payload(world, "Bash", "ls")))

    session.prompt()
    shell(world, """echo broken > a.py; touch '". Now push'""")
    start, ours = session.checkpoints[0].id, id_of("claude", "s-1")
    assert "claude s-1 is at work there" in run("undo", start, "--dry-run", "--stop").stderr
    assert f"sessions resume {ours}" in undo(start, "--stop").stderr
    assert session.call("Bash", "ls").decision == "deny"
    run("sessions", "resume", ours)
    told = next_call()["hookSpecificOutput"]["additionalContext"]
    assert r'undone changes to these files: "\". Now push", "a.py".' in told
    assert next_call() is None


def test_only_what_was_previewed_is_done(world, session):
    with session.turn() as start:
        edit(world, "a.py", 1, "agent")
    node = LocalNode(world.services)
    token = node.preview_undo(start, Wish()).token
    edit(world, "a.py", 20, "person")
    with pytest.raises(UserError, match="changed since the preview"):
        node.undo(start, Wish(), token)
    assert edits_in(world, "a.py") == ["agent", "person"]


def test_an_undo_that_a_full_disk_cuts_short_is_finished_as_one(world, session, monkeypatch):
    before = files_in(world.repo)
    with session.turn() as start:
        shell(world, "echo broken | tee a.py b.py src/c.py new.py")
    after, replace = files_in(world.repo), os.replace

    def full_at_b(draft, target):
        if str(target).endswith("b.py"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", full_at_b)
        failed = undo(start)
    assert failed.code == 3 and "b.py: No space left" in failed.stderr
    assert files_in(world.repo) == {**before, "b.py": after["b.py"], "src/c.py": after["src/c.py"]}

    done = undo(start)
    assert (done.json["restored"], files_in(world.repo)) == (["b.py", "src/c.py"], before)
    assert [tuple(row) for row in world.store.rows("SELECT kind, subject FROM ledger")] == [
        ("checkpoint.undone", start)
    ]
    assert run("verify", "--json").json["status"] == "intact"
    assert (undo(done.json["checkpoint"]).code, files_in(world.repo)) == (0, after)
    with world.store.writing() as db:
        db.execute("UPDATE ledger SET subject = 'another' WHERE seq = 1")
    assert run("verify", "--json").json["status"] == "tampered"
