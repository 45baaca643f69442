"""When the hook takes a checkpoint, and that the agent goes on whatever becomes of it."""

import os
import shutil
import sys
import time

import pytest

from sofagent_tui.core.checkpoints.pruning import size_of
from sofagent_tui.core.checkpoints.shadow import folder_of, opened
from sofagent_tui.core.files import MB
from sofagent_tui.core.gate import checkpointing
from sofagent_tui.core.store.facts import set_fact
from tests.support.calls import claude_payload, hook_reply, start_hook, wait_parked
from tests.support.fakes import noise
from tests.support.turns import Session, files_in, run, shell, undo
from tests.support.world import wait_for


@pytest.fixture
def session(world):
    world.settings("profile: balanced\n")
    world.commit("Start", {"cart.py": "one\n"})
    return Session(world)


def notices():
    return run("notices").stdout


def test_with_no_prompt_event_the_first_call_starts_the_turn(world, session):
    session.event("SessionStart")
    for text in "two", "three":
        for _call in range(2):
            session.call("Bash", f"echo {text} > cart.py")
            world.write("cart.py", text)
        session.event("Stop")
    assert session.kinds == ["start", "end"] * 2
    assert undo(session.checkpoints[2].id).code == 0 and (world.repo / "cart.py").read_text() == "two"


def test_calls_side_by_side_share_one_and_later_calls_load_nothing(world, session):
    payloads = [claude_payload(world, "Bash", f"ls -{n}", tool_use_id=n) for n in "lat"]
    assert [hook_reply(hook) for hook in [start_hook(world, each) for each in payloads]] == [None] * 3
    assert session.kinds == ["start"]
    world.write(".gitignore", "*.py[cod]\n/data/\n")
    edit = {"file_path": str(world.write("new.py", "1")), "old_string": "1", "new_string": "2"}
    world.command = [sys.executable, "-X", "importtime", *world.command]
    loaded = start_hook(world, claude_payload(world, "Edit", edit)).communicate()[1]
    assert "gate.flow" in loaded
    assert [name for name in ("checkpoint", "subprocess", "pathspec") if name in loaded] == []


def test_before_a_call_that_discards_work_but_only_if_it_runs(world, session):
    session.prompt()
    assert session.call("Bash", "git reset --hard").decision == "deny"
    assert session.kinds == ["start"]
    hook = start_hook(world, claude_payload(world, "Bash", "git reset --hard"))
    [call] = wait_parked(world)
    world.write("cart.py", "written while it waits\n")
    run("approve", call.id)
    assert "allow" in str(hook_reply(hook))
    shell(world, "git reset -q --hard")
    listed = run("checkpoints", "--json").json[-1]
    assert listed["label"] == "before git reset --hard"
    assert undo(listed["id"]).code == 0 and (world.repo / "cart.py").read_text() == "written while it waits\n"


def test_before_the_vendors_own_dialog_opens(world, session):
    world.settings("profile: balanced\nunattended: vendor\n")
    session.prompt()
    assert session.call("Bash", "git clean -fd").decision == "ask"
    assert session.kinds == ["start", "discard"]


def test_in_each_checkout_that_a_turn_reaches(world, session):
    tree = world.home / "coupons"
    world.git("worktree", "add", "--quiet", str(tree))
    with session.turn():
        session.call("Write", {"file_path": str(tree / "cart.py"), "content": "two\n"})
        world.write(tree / "cart.py", "two\n")
    there = [each for each in session.checkpoints if each.workspace == str(tree)]
    assert [each.kind for each in there] == ["start", "end"]
    assert undo(there[0].id).code == 0 and (tree / "cart.py").read_text() == "one\n"


def test_a_session_that_quits_in_mid_turn_owns_nothing_later(world, session):
    session.prompt()
    world.write("cart.py", "agent\n")
    session.event("SessionEnd")
    world.write("mine.py", "person\n")
    done = undo(session.checkpoints[0].id)
    assert (done.json["restored"], done.json["kept"]) == (["cart.py"], ["mine.py"])


def test_one_that_fails_is_a_notice(world, session):
    world.write(world.own.path("checkpoints"), "in the way")
    hook = start_hook(world, claude_payload(world, "Bash", "ls"))
    assert hook_reply(hook) is None
    session.event("Stop")
    assert notices().count("No checkpoint of") == 1 and session.kinds == []


def test_one_that_waits_too_long_is_not_tried_again_at_every_call(world, session, monkeypatch):
    with monkeypatch.context() as patch, opened(folder_of(world.own, str(world.repo)), str(world.repo)):
        patch.setattr(checkpointing, "SECONDS", 0)
        assert session.call("Bash", "ls").decision == "pass"
    assert "it took more than" in notices()
    session.call("Bash", "ls -l")
    assert session.kinds == []


def test_what_it_had_no_time_for_is_read_in_the_background(world, session):
    world.write(
        world.home / "bin/git",
        '#!/bin/sh\nmkdir "$HOME/hung" 2>/dev/null && sleep 600\nPATH=${PATH#*:} exec git "$@"\n',
    ).chmod(0o755)
    hurried = "import sofagent_tui.core.gate.checkpointing as c; c.SECONDS = 0.5"
    source = f"{hurried}; import sys, sofagent_tui.tui.cli as cli; sys.exit(cli.main())"
    world.command = [sys.executable, "-c", source]
    slow = {"PATH": f"{world.home}/bin:{world.env['PATH']}"}
    assert hook_reply(start_hook(world, claude_payload(world, "Bash", "ls"), env=slow)) is None
    assert "it took more than" in notices() and session.kinds == []
    wait_for(lambda: os.path.exists(os.path.join(folder_of(world.own, str(world.repo)), "index")))


def test_past_a_limit_or_switched_off(world, session):
    world.write("data.bin", noise(3000))
    Session(world, "wide", world.home).prompt()
    for settings in "enabled: false", "max_total_mb: 0.002":
        assert "max_total_mb" not in notices()
        world.settings(f"checkpoints: {{{settings}}}\n")
        session.prompt()
        session.call("Bash", "ls")
    assert "max_total_mb" in notices() and "too wide" in notices()
    assert world.store.rows("SELECT 1 FROM checkpoints") == []


def three_turns(world, session):
    moments = []
    for number in range(3):
        with session.turn() as start:
            moments.append((start, files_in(world.repo)))
            world.write("data.txt", noise(400_000, seed=number)).chmod(0o600 + number * 0o10)
    return moments


def test_the_hook_has_old_ones_pruned(world, session):
    moments = three_turns(world, session)
    with world.store.writing() as db:
        db.execute("UPDATE checkpoints SET at = at - 8 * 86400 WHERE seq <= 4")
    set_fact(world.store, "checkpoints tidied", str(time.time() - 3600))
    assert (
        hook_reply(start_hook(world, {"hook_event_name": "Stop", "cwd": str(world.repo), "session_id": "x"}))
        is None
    )
    wait_for(lambda: len(session.kinds) == 2, notices)
    assert run("checkpoints", "--prune", "--json").json == {"forgotten": 0}
    assert 0.5 * MB < size_of(world.own) < 0.8 * MB
    assert "no checkpoint with the id" in undo(moments[0][0]).stderr
    assert (undo(moments[2][0]).code, files_in(world.repo)) == (0, moments[2][1])


def test_the_oldest_go_while_all_are_too_large(world, session):
    other = Session(world, "s-2", world.write(world.home / "plain" / "a.txt", noise(400_000, seed=9)).parent)
    other.prompt()
    moments = three_turns(world, session)
    world.settings("checkpoints: {max_total_mb: 0.8}\n")
    assert run("checkpoints", "--prune", "--json").json["forgotten"] == 4
    assert size_of(world.own) <= 0.8 * MB and other.kinds == []
    assert (undo(moments[2][0]).code, files_in(world.repo)) == (0, moments[2][1])
    [check] = [each for each in world.json("doctor") if each["id"] == "store.checkpoints"]
    assert "5 kept, in 0." in check["message"]
    world.settings("checkpoints: {keep_days: never}\n")
    assert "keep_days" in run("checkpoints", "--prune").stderr and len(session.kinds) == 5


def test_our_folder_may_be_deleted(world, session):
    with session.turn() as start:
        world.write("cart.py", "two\n")
    world.write("cart.py", "three\n")
    shutil.rmtree(world.own.path("checkpoints"))
    assert "were deleted" in undo(start).stderr
    session.prompt()
    assert run("checkpoints", "--prune").code == 0 and session.kinds == ["start"]
