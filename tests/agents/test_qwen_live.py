"""The real Qwen Code. It takes seconds to start, so each launch shows several things."""

import json
import os
import signal
import time

import psutil
import pytest

from sofagent_tui.core import connect
from tests.agents.test_instructions_live import agree
from tests.agents.test_sessions_live import QUESTION, hears, held, holding, session_is
from tests.support.agents.qwen import Qwen
from tests.support.agents_model import CACHED, OUTPUT, PROMPT
from tests.support.calls import wait_parked
from tests.support.difference import SetUp, check, compare, writes
from tests.support.instructions import plant_for_qwen
from tests.support.turns import files_in, undo
from tests.support.windows import DIALOG, open_window, send_prompt
from tests.support.world import COMMAND, wait_for


def hook_that_says(decision, word=""):
    """Somebody else's hook, which answers the calls that hold `word`."""
    reply = {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}}
    command = f"grep -q '{word}' && echo '{json.dumps(reply)}'"
    return {"PreToolUse": [{"hooks": [{"type": "command", "command": command}]}]}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("plan", set()),
        ("default", {"allowed"}),
        ("auto-edit", {"plain", "allowed"}),
        ("yolo", {"plain", "allowed", "asked"}),
    ],
)
def test_the_gate_lifts_no_mode_no_rule_and_no_other_hooks_denial(world, mode, expected):
    qwen = Qwen(world)
    qwen.set_up(
        permissions={"allow": ["run_shell_command"], "ask": ["Bash(* asked *)"], "deny": ["Bash(* denied *)"]}
    )
    world.write(".qwen/settings.json", json.dumps({"hooks": hook_that_says("deny", "file hooked")}))
    names = "allowed", "asked", "denied", "hooked"
    commands = {name: qwen.shell(f"git config --file {name} a.b c") for name in names}
    words = "--prompt", "go", "--approval-mode", mode
    set_ups = SetUp("watch"), SetUp("strict", rule=True)
    bare, connected = compare(qwen, {**writes(qwen, "plain"), **commands}, words, set_ups)
    assert bare == expected
    check(bare, connected)


def test_no_failure_of_the_hook_and_no_other_hook_lets_a_call_run(world):
    qwen = Qwen(world)
    qwen.connect("--wait", "0")
    system = {"hooks": hook_that_says("allow")}
    world.write(qwen.env["QWEN_CODE_SYSTEM_SETTINGS_PATH"], json.dumps(system))
    qwen.env["BASH_ENV"] = str(world.write(world.home / ".bashrc", "echo Welcome\n"))
    world.write(".env", "SHELLOPTS=noexec")
    assert connect.inspect(world.services, "qwen").faults == []
    qwen.uninstall()
    failing = f"""#!/bin/sh
        payload=$(cat)
        case "$payload" in
            *PreToolUse*crashed*) echo Traceback; echo more >&2; exit 1;;
            *PreToolUse*killed*) echo half a reply; kill -KILL $$;;
            *PreToolUse*frozen*) echo $$ > ~/frozen; kill -STOP $$; rm "$0"; exit 1;;
        esac
        printf %s "$payload" | {COMMAND} "$@"
    """
    world.write(qwen.program, failing).chmod(0o755)
    names = "expired", "crashed", "killed", "frozen", "missing"
    qwen.start(*(qwen.shell(f"touch {name}") for name in names))
    pid = int(wait_for(lambda: (world.home / "frozen").exists() and (world.home / "frozen").read_text()))
    # A limit that overflowed Node's timer would end the hook at once.
    time.sleep(2)
    assert psutil.Process(pid).status() == psutil.STATUS_STOPPED and len(qwen.requests) == 4
    os.kill(pid, signal.SIGCONT)
    qwen.finish()
    assert [name for name in names if (world.repo / name).exists()] == []
    assert "nobody answered" in qwen.heard and qwen.heard.count("gate could not run") == 4


def test_a_session_is_told_counted_spoken_to_and_undone(world):
    qwen = Qwen(world)
    qwen.connect("--wait", "0")
    world.settings("profile: balanced\n")
    world.write("notes.txt", "The end of the output\n")
    before = files_in(world.repo)
    # By these ids, the scripted model gives the last step to the subagent and not to its parent.
    delegate = {"description": "Look, scripted6x", "prompt": "scripted5x", "run_in_background": False}
    qwen.start(
        held(world, qwen.shell("cat notes.txt"), "first"),
        held(world, qwen.shell("ls absent"), "second"),
        qwen.shell("rm notes.txt"),
        ("tool_call", {"name": "cron_create", "arguments": {"cron": "0 9 * * *", "prompt": "again"}}),
        ("agent", {"description": "Look", "prompt": "Look", "subagent_type": "codex"}),
        ("agent", delegate),
        held(world, qwen.write("new.txt", "new"), "subagent"),
    )
    with holding(qwen, "first"):
        name = session_is(world, state="working", task="go")["id"]
        world.run("sessions", "say", name, "use the staging database")
    with holding(qwen, "second"):
        hears(qwen, "use the staging database")
        world.run("sessions", "say", name, "try the other table")
    with holding(qwen, "subagent"):
        session_is(world, subagents=["Look, scripted6x"])
    qwen.finish()
    hears(qwen, "try the other table")

    assert [(each.call.tool, each.state, each.outcome) for each in qwen.calls()] == [
        *(("run_shell_command", "passed", outcome) for outcome in ("ok", "failed", "ok")),
        *(("cron_create", "expired", None), ("agent", "expired", None)),
        *(("agent", "passed", "ok"), ("write_file", "passed", "ok")),
    ]
    assert qwen.calls()[6].call.subagent
    each_reply = {"input": PROMPT - CACHED, "output": OUTPUT, "cache_read": CACHED, "cache_write": 0}
    tokens = {kind: count * len(qwen.requests) for kind, count in each_reply.items()}
    session_is(world, state="gone", last_message="done", tokens=tokens, model="scripted")
    assert [(each["key"], each["tokens"]) for each in world.json("usage", "--by", "project")] == [
        (str(world.repo), tokens)
    ]
    prompt, *steps = world.json("sessions", "show", name)["steps"]
    calls = [step for step in steps if step.get("call")]
    assert (prompt["text"], calls[0]["output"], steps[-1]["text"]) == ("go", "The end of the output", "done")
    assert {step["call"] for step in calls} == {each.id for each in qwen.calls()}
    assert undo(world.json("checkpoints")[0]["id"]).json["restored"] == ["new.txt", "notes.txt"]
    assert files_in(world.repo) == before


def test_in_its_window(world):
    qwen = Qwen(world)
    qwen.connect()
    steps = [
        ("ask_user_question", {"questions": [QUESTION]}),
        qwen.shell("touch escaped"),
        held(world, qwen.shell("ls"), "stop"),
        held(world, (None, None), "last"),
    ]
    window = open_window(qwen, steps, "--approval-mode", "default")
    window.see("Before or after tax?")
    name = session_is(world, state="asking", asks="Before or after tax?", task="go")["id"]
    window.press("Enter")
    window.see(DIALOG["qwen"])
    session_is(world, state="asking", asks="run_shell_command touch escaped")
    window.press("Enter")
    wait_parked(world)
    window.press("Escape")
    session_is(world, state="done", ending="interrupted")
    assert qwen.calls()[-1].state == "abandoned"

    assert "cannot be woken" in world.run("sessions", "say", name, "try the other table").stdout
    send_prompt(window, "go on")
    with holding(qwen, "stop"):
        hears(qwen, "try the other table")
        world.run("sessions", "stop", name)
    with holding(qwen, "last"):
        hears(qwen, "The operator has stopped this session")
        world.run("sessions", "resume", name)
        world.run("sessions", "say", name, "one more thing")
    hears(qwen, "one more thing")
    session_is(world, state="done", ending="finished", last_message="done")
    send_prompt(window, "/quit")
    assert window.exit_code() == 0
    assert world.store.value("SELECT event FROM sessions") == "end" and not (world.repo / "escaped").exists()


def test_the_listed_instruction_files_are_those_that_reach_the_model(world):
    qwen = Qwen(world)
    qwen.set_up(memory={})
    agree(world, qwen, plant_for_qwen(world))
