"""The gate as agents meet it: the real hook process, answered through the real commands."""

import json
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.calls import records, waiting
from sofagent_tui.core.env.programs import alive
from sofagent_tui.core.gate import flow, queue
from sofagent_tui.core.gate.halt import halt, resume
from sofagent_tui.core.gate.pruning import prune
from sofagent_tui.core.store import Store
from tests.support.calls import claude_payload, hook_reply, make_call, park, record, start_hook, wait_parked
from tests.support.world import PATIENCE, wait_for

PUSH = "git push origin main"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def decision(process):
    output = hook_reply(process)["hookSpecificOutput"]
    if "decision" in output:
        return output["decision"]["behavior"], output["decision"].get("message")
    return output["permissionDecision"], output["permissionDecisionReason"]


def hook(world, tool, arguments, *words, event="PreToolUse", **fields):
    return start_hook(world, claude_payload(world, tool, arguments, event, **fields), *words)


def states(world):
    return [each.state for each in records.select(world.store)]


def answer(world, record, state="approved", **more):
    return queue.settle(world.store, record.id, state, "tester", record.asked_at, **more)


def test_an_approval_lets_the_call_run_once(world):
    waiter = hook(world, "Bash", PUSH)
    wait_parked(world)
    [call] = world.json("calls")
    assert (call["tool"], call["input"], call["state"]) == ("Bash", {"command": PUSH}, "parked")
    assert (call["vendor"], call["session"], call["cwd"]) == ("claude", "s-1", str(world.repo))
    assert call["asked_at"].endswith("+08:00") and call["decided_at"] is None
    assert world.json("approve", call["id"])["state"] == "approved"
    assert decision(waiter)[0] == "allow"

    again = world.run("approve", call["id"])
    assert again.returncode == 3 and "no longer parked" in again.stderr
    hook(world, "Bash", PUSH)
    assert wait_parked(world)[0].id != call["id"]


def test_a_denial_carries_its_reason_to_the_agent(world):
    waiter = hook(world, "Bash", PUSH)
    world.run("deny", wait_parked(world)[0].id, "--reason", "先开一个 PR [bold]")
    assert decision(waiter) == ("deny", "Denied by the operator: 先开一个 PR [bold]")
    assert [call["note"] for call in world.json("calls", "--search", "先开")] == ["先开一个 PR [bold]"]
    assert world.json("calls", "--search", "nowhere") == []


def test_nobody_answers(world):
    verdict, reason = decision(hook(world, "Bash", PUSH, "--wait", "0.3"))
    assert verdict == "deny" and "nobody answered" in reason
    [call] = records.select(world.store)
    assert (call.state, call.decided_by) == ("expired", None)
    assert "expired" in world.run("approve", call.id).stderr


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_call_whose_waiter_died_cannot_be_approved(world, number):
    waiter = hook(world, "Bash", PUSH)
    [call] = wait_parked(world)
    waiter.send_signal(number)
    stdout = waiter.communicate(timeout=PATIENCE)[0]
    assert (
        number == signal.SIGKILL or json.loads(stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    )
    refused = world.run("approve", call.id)
    assert refused.returncode == 3 and "abandoned" in refused.stderr
    assert states(world) == ["abandoned"] and os.listdir(world.own.path("waiting")) == []


def test_a_signal_ends_the_wait_even_if_a_step_swallows_its_error(world):
    script = """
import contextlib, signal, sys
from sofagent_tui.tui.commands import hook

def remind(store, record):
    with contextlib.suppress(Exception):
        signal.raise_signal(signal.SIGTERM)

hook._remind = remind
sys.exit(hook.main(["claude"]))
"""
    payload = json.dumps(claude_payload(world, "Bash", PUSH))
    done = subprocess.run(
        [sys.executable, "-c", script],
        input=payload,
        env=world.env,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert states(world) == ["abandoned"]


def test_the_agent_dies_behind_the_shell_that_runs_the_hook(world):
    payload = world.write("payload.json", json.dumps(claude_payload(world, "Bash", PUSH)))
    line = f"{world.command[0]} hook claude <{payload} >/dev/null || exit 2"
    script = "import subprocess, sys; subprocess.run(['sh', '-c', sys.argv[1]])"
    with subprocess.Popen([sys.executable, "-c", script, line], env=world.env) as agent:
        wait_parked(world)
        assert world.store.value("SELECT pid FROM sessions") == agent.pid
        agent.kill()
    wait_for(lambda: states(world) == ["abandoned"])


def test_the_agent_stops_listening(world):
    waiter = hook(world, "Bash", PUSH)
    wait_parked(world)
    waiter.stdout.close()
    wait_for(lambda: states(world) == ["abandoned"] and not alive(waiter.pid))


@pytest.mark.parametrize(
    "stdin",
    ["", "{", "[]", "null", "{}", "[" * 100_000, '{"hook_event_name": "PreToolUse", "tool_name": 3}'],
    ids=lambda text: text[:12],
)
def test_bad_input_is_denied_with_the_cause(world, stdin):
    done = world.run("hook", "claude", stdin=stdin)
    output = json.loads(done.stdout)["hookSpecificOutput"]
    assert (done.returncode, output["permissionDecision"]) == (0, "deny")
    assert "gate failed: " in output["permissionDecisionReason"]
    assert "internal error" not in done.stdout


@pytest.mark.parametrize("words", [["--wait", "soon"], ["--wait", "nan"], ["--wait"], ["--loose", "1"]])
def test_a_wrong_flag_denies(world, words):
    assert decision(hook(world, "Read", {"file_path": "a"}, *words))[0] == "deny"


def break_with_garbage(world):
    world.write(world.store.path, b"this is no database" * 100)


def break_with_a_file_for_a_folder(world):
    world.write(world.own.folder, "")


def break_with_a_newer_format(world):
    record(world, "Bash", "ls")
    world.store.close()
    db = sqlite3.connect(world.store.path)
    db.execute("PRAGMA user_version = 99")
    db.close()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (break_with_garbage, "not a database"),
        (break_with_a_file_for_a_folder, ".sofagent-tui"),
        (break_with_a_newer_format, "written by a newer sofagent-tui"),
    ],
)
def test_a_store_that_cannot_be_used_denies_even_a_harmless_call(world, fault, cause):
    fault(world)
    for event in "PreToolUse", "PermissionRequest":
        verdict, reason = decision(hook(world, "Read", {"file_path": "a"}, event=event))
        assert verdict == "deny" and cause in reason
    listing = world.run("calls")
    assert listing.returncode == 3 and cause in listing.stderr and listing.stderr.count("\n") == 1


def test_a_disk_that_takes_no_more_denies(world):
    record(world, "Bash", "ls")
    world.store.close()

    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    waiter = start_hook(world, claude_payload(world, "Read", {"file_path": "a"}), preexec_fn=no_room)
    verdict, reason = decision(waiter)
    assert verdict == "deny" and "store cannot be used" in reason


def test_of_racing_answers_exactly_one_wins(world):
    call = park(world, "Bash", PUSH)

    def race(number):
        try:
            return queue.settle(
                Store(world.own), call.id, ("approved", "denied")[number % 2], f"p{number}", world.now
            )
        except queue.TooLate as error:
            return error

    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(race, range(8)))
    [winner] = [result for result in results if not isinstance(result, Exception)]
    assert all(winner.decided_by in str(result) for result in results if result is not winner)
    assert world.store.value("SELECT COUNT(*) FROM ledger") == 1


def test_fifty_agents_each_get_their_own_answer(world):
    def agent(number):
        call = make_call(world, "Bash", PUSH, session=f"s{number}")
        return flow.ask(Store(world.own), call, flow.Caller(PATIENCE)).answer

    with ThreadPoolExecutor(50) as pool:
        answers = pool.map(agent, range(50))
        for call in wait_parked(world, 50):
            answer(
                world,
                call,
                "denied" if int(call.call.session[1:]) % 2 else "approved",
                note=call.call.session,
            )
        for number, given in enumerate(answers):
            assert given.reason.endswith(f": s{number}") if number % 2 else given.decision == "allow"


def test_identical_calls_are_answered_one_by_one(world):
    waiters = [hook(world, "Bash", PUSH) for _twin in range(2)]
    answer(world, wait_parked(world, 2)[0], "denied")
    assert states(world) == ["denied", "parked"]
    answer(world, wait_parked(world)[0])
    assert sorted(decision(waiter)[0] for waiter in waiters) == ["allow", "deny"]


def test_an_edit_runs_whole_and_is_stored_masked(world):
    waiter = hook(world, "Bash", f"deploy --token {TOKEN}")
    [call] = wait_parked(world)
    assert TOKEN in call.call.input["command"] and TOKEN not in call.summary
    edit = {"command": f"deploy --dry-run --token {TOKEN}"}
    assert world.run("approve", call.id, "--input", json.dumps(edit)).returncode == 0
    assert hook_reply(waiter)["hookSpecificOutput"]["updatedInput"] == edit
    assert "--dry-run" in records.get(world.store, call.id).edited["command"]
    world.store.close()
    for folder, _folders, files in os.walk(world.own.folder):
        assert not any(TOKEN.encode() in open(f"{folder}/{name}", "rb").read() for name in files)  # noqa: SIM115


def test_an_edit_is_judged_again(world):
    call = park(world, "Bash", PUSH)
    with pytest.raises(UserError, match="Refused"):
        answer(world, call, edited={"command": "cat ~/.ssh/id_ed25519"})
    assert states(world) == ["parked"]
    with pytest.raises(UserError, match="cannot take edited"):
        answer(world, park(world, "Bash", PUSH, editable=False), edited={"command": "ls"})


def test_a_passed_call_is_no_objection_and_keeps_no_contents(world):
    arguments = {"file_path": str(world.repo / "notes.txt"), "content": "private prose"}
    assert hook_reply(hook(world, "Write", arguments, permission_mode="acceptEdits")) is None
    [call] = records.select(world.store)
    assert (call.state, call.call.input) == ("passed", {"file_path": arguments["file_path"]})


def test_an_approval_answers_the_vendors_prompt_once(world):
    waiter = hook(world, "Bash", PUSH)
    answer(world, wait_parked(world)[0])
    assert decision(waiter)[0] == "allow"
    assert decision(hook(world, "Bash", PUSH, event="PermissionRequest"))[0] == "allow"
    assert decision(hook(world, "Bash", PUSH, "--wait", "0", event="PermissionRequest"))[0] == "deny"
    assert states(world) == ["approved", "expired"]


@pytest.mark.parametrize("differs", [{"session": "s-2"}, {"escalation": True}, {"cwd": "/"}, {"turn": "t2"}])
def test_an_approval_answers_no_other_prompt(world, differs):
    answer(world, park(world, "Bash", PUSH))
    prompt = make_call(world, "Bash", PUSH, prompt=True, **differs)
    assert flow.ask(world.store, prompt, flow.Caller(0), lambda: world.now).answer.decision == "deny"


def test_a_prompt_for_what_only_passed_parks_as_the_same_call(world):
    assert hook_reply(hook(world, "Bash", "git status")) is None
    waiter = hook(world, "Bash", "git status", event="PermissionRequest")
    answer(world, wait_parked(world)[0])
    assert decision(waiter)[0] == "allow"
    assert hook_reply(hook(world, "Bash", "git status", event="PostToolUse")) is None
    assert [(call.state, call.outcome) for call in records.select(world.store)] == [("approved", "ok")]


def test_the_outcome_is_unknown_until_the_vendor_tells(world):
    record(world, "Bash", "ls", vendor_id="toolu_1")
    record(world, "Bash", "ls", vendor_id="toolu_2")
    hook_reply(hook(world, "Bash", "ls", event="PostToolUseFailure", error=f"exit 1 {TOKEN}"))
    first, second = records.select(world.store)
    assert (first.outcome, second.outcome) == ("failed", None)
    assert first.outcome_detail.startswith("exit 1") and TOKEN not in first.outcome_detail
    hook_reply(start_hook(world, {"hook_event_name": "Stop", "session_id": "s-1"}))
    assert tuple(world.store.rows("SELECT event, workspace FROM sessions")[0]) == ("stop", str(world.repo))


def test_a_halt_denies_parked_and_new_calls_until_resumed(world):
    waiter = hook(world, "Bash", PUSH)
    wait_parked(world)
    assert world.json("halt") == {"halted": True, "denied": 1}
    for process in waiter, hook(world, "Read", {"file_path": "a"}):
        verdict, reason = decision(process)
        assert verdict == "deny" and "halted" in reason
    assert world.run("resume").returncode == 0
    assert hook_reply(hook(world, "Read", {"file_path": "a"})) is None


def test_a_halt_overrules_an_approval_that_the_prompt_would_reuse(world):
    answer(world, park(world, "Bash", PUSH))
    halt(world.store, "tester", world.now)
    prompt = make_call(world, "Bash", PUSH, prompt=True)
    assert flow.ask(world.store, prompt, flow.Caller(0), lambda: world.now).answer.decision == "deny"
    assert resume(world.store, "tester", world.now) and not resume(world.store, "tester", world.now)


@pytest.mark.parametrize(
    ("setting", "panel_open", "vendor_asks", "expected", "state"),
    [
        ("wait", False, True, "deny", "expired"),
        ("deny", False, True, "deny", "denied"),
        ("deny", True, True, "deny", "expired"),
        ("vendor", False, True, "ask", "passed"),
        ("vendor", False, False, "deny", "expired"),
        ("vendor", True, True, "deny", "expired"),
    ],
)
def test_unattended(world, setting, panel_open, vendor_asks, expected, state):
    world.settings(f"unattended: {setting}\n")
    if panel_open:
        world.callback(waiting.Listener(world.own, waiting.PANELS, "panel").close)
    call = make_call(world, "Bash", PUSH, vendor_asks=vendor_asks)
    assert flow.ask(world.store, call, flow.Caller(0)).answer.decision == expected
    assert states(world) == [state]


def test_a_call_left_to_the_vendor_is_not_granted_at_its_prompt(world):
    world.settings("unattended: vendor\n")
    assert decision(hook(world, "Bash", PUSH))[0] == "ask"
    assert hook_reply(hook(world, "Bash", PUSH, event="PermissionRequest")) is None


def test_only_old_passed_calls_are_pruned(world):
    record(world, "Bash", "ls old", at=world.now - 31 * DAY)
    record(world, "Bash", "rm old", state="denied", at=world.now - 31 * DAY)
    record(world, "Bash", "ls new", at=world.now - 29 * DAY)
    prune(world.store, 30, world.now)
    assert [call.summary for call in records.select(world.store)] == ["rm old", "ls new"]


def test_odd_text_survives_the_store(world):
    arguments = {"command": "touch '\ud83d\x00\u202e'"}
    waiter = hook(world, "Ba\ud83dsh", arguments, session_id="\udc80", cwd="/no\ud83d/\x00where")
    wait_parked(world)
    [call] = world.json("calls")
    assert call["input"] == arguments
    assert "\u202e" not in world.run("calls").stdout + world.run("calls", "--json").stdout
    world.run("deny", call["id"])
    assert decision(waiter) == ("deny", "Denied by the operator.")


def test_ask_exits_zero_only_if_the_call_may_run(world):
    assert world.run("ask", "Bash", '{"command": "git status"}').returncode == 0
    assert world.run("ask", "Bash", '{"command": "cat ~/.ssh/id_rsa"}').returncode == 1
    assert world.run("ask", "deploy", "--wait", "0").returncode == 1
    assert world.run("ask", "deploy", "{oops").returncode == 3
    asking = world.start("ask", "deploy", '{"to": "prod"}', "--json")
    answer(world, wait_parked(world)[0])
    assert (
        json.loads(asking.communicate(timeout=PATIENCE)[0])["state"] == "approved" and asking.returncode == 0
    )
    assert states(world) == ["passed", "refused", "expired", "approved"]


def test_our_folder_is_private(world):
    answer(world, park(world, "Bash", PUSH))
    for folder, _folders, files in os.walk(world.own.folder):
        assert os.stat(folder).st_mode & 0o777 == 0o700
        assert {os.stat(f"{folder}/{name}").st_mode & 0o777 for name in files} <= {0o600}


@pytest.mark.parametrize(("tool", "arguments"), [("Read", {"file_path": "a"}), ("Bash", "ls")])
def test_the_hook_imports_nothing_heavy(world, tool, arguments):
    world.settings("rules:\n  - action: pass\n    command: make test\n")
    payload = json.dumps(claude_payload(world, tool, arguments))
    world.run("hook", "claude", stdin=payload)
    done = world.run("hook", "claude", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
    ours = done.stderr.partition("| site\n")[2]
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in ours.splitlines()}
    heavy = {
        "textual",
        "rich",
        "git",
        "watchfiles",
        "yaml",
        "pathspec",
        "argparse",
        "dataclasses",
        "subprocess",
    }
    assert done.stdout == "" and "sqlite3" in imported and not imported & heavy
