"""The real Copilot CLI: its own limits, its hook's failures, its switches, and a whole session."""

import signal
import sys
import time

import psutil
import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.gate import halt, queue
from tests.agents.test_sessions_live import hears, held, holding, session_is
from tests.support.agents import START_PATIENCE
from tests.support.agents.copilot import Copilot
from tests.support.agents_model import CACHED, OUTPUT, PROMPT
from tests.support.calls import wait_parked
from tests.support.difference import SetUp, check, compare, writes
from tests.support.switches import plant
from tests.support.terminal import Terminal
from tests.support.turns import files_in, undo
from tests.support.windows import send_prompt
from tests.support.world import wait_for

DENYING = ("--allow-all-tools", "--deny-tool", "shell(cp)", "--deny-tool", "write(denied)")
SERVER = """
import json, sys
results = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "shop", "version": "1"}},
    "tools/list": {"tools": [{"name": "get.stock", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "12 in stock"}]},
}
for request in map(json.loads, sys.stdin):
    if "id" in request:
        result = results.get(request["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": ""}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""


@pytest.fixture
def copilot(world):
    return Copilot(world)


def made(world):
    return {path.name for path in world.repo.iterdir() if not path.name.startswith(".")}


def delegate(step, description):
    """The subagent's prompt has the scripted model go on after this step."""
    arguments = {"name": "helper", "agent_type": "general-purpose", "description": description}
    return "task", {**arguments, "prompt": f"scripted{step}x"}


def waiting_hook(copilot):
    below = psutil.Process(copilot.process.pid).children(recursive=True)
    (hook,) = (each for each in below if each.name() != "bash" and "hook" in each.cmdline())
    return hook


@pytest.mark.parametrize(
    ("flags", "unasked"),
    [((), set()), (DENYING, {"run", "edit"}), (("--plan", "--allow-all"), set())],
    ids=["manual", "deny rules", "plan"],
)
def test_never_less_safe(world, copilot, flags, unasked):
    copilot.env["TMPDIR"] = str(world.write(world.home / "tmp/keep", "").parent)
    actions = {
        "run": copilot.shell("touch run"),
        "copied": copilot.shell("cp .git/HEAD copied"),
        "../outside": copilot.shell(f"touch {world.home}/outside"),
        **writes(copilot, "edit", "denied"),
    }
    set_ups = SetUp("watch"), SetUp("strict", rule=True)
    bare, connected = compare(copilot, actions, ("--prompt", "go", *flags), set_ups)
    check(bare, connected)
    assert bare == unasked


def test_no_answer_and_no_failure_of_the_hook_lets_more_run(world, copilot):
    """It is connected for Claude Code in the project too, and each call is still asked once."""
    copilot.connect()
    assert world.run("connect", "claude").returncode == 0
    world.write(".claude/settings.json", (world.home / ".claude/settings.json").read_text())
    commands = "cp .git/HEAD against-its-rule", "touch killed", "touch frozen", "touch unedited"
    copilot.start(*map(copilot.shell, commands), words=("--prompt", "go", "--trust-folder", *DENYING))
    copilot.answer("approve")

    copilot.parked()
    waiting_hook(copilot).kill()
    wait_for(lambda: len(copilot.calls()) == 3, copilot.account)
    hook = waiting_hook(copilot)
    hook.send_signal(signal.SIGSTOP)
    # A limit that overflowed its timer would end at once.
    time.sleep(2)
    assert len(copilot.calls()) == 3 and hook.status() == psutil.STATUS_STOPPED
    hook.send_signal(signal.SIGCONT)
    assert world.run("deny", copilot.calls()[2].id, "--reason", "thawed").returncode == 0

    wait_for(lambda: len(copilot.calls()) == 4, copilot.account)
    record = copilot.calls()[3]
    edited = {**record.call.input, "command": "touch edited"}
    queue.settle(world.store, record.id, "approved", "operator", time.time(), edited=edited)
    assert copilot.process.wait(START_PATIENCE) == 0
    assert made(world) == {"edited"} and "thawed" in copilot.heard
    assert "denied due to the following rules" in copilot.heard
    assert [(each.state, each.outcome) for each in copilot.calls()] == [
        *(("approved", "unsent"), ("abandoned", None), ("denied", None), ("approved", "ok"))
    ]
    assert [each.call.vendor for each in copilot.calls()] == ["copilot"] * 4
    assert "joined" in copilot.calls()[3].flags


def test_the_hook_for_claude_code_gates_it_in_a_project(world, copilot):
    assert world.run("connect", "claude", "--wait", "0").returncode == 0
    world.write(".claude/settings.json", (world.home / ".claude/settings.json").read_text())
    copilot.run(
        copilot.shell("touch ran"), copilot.write("edit", ""), words=(*copilot.words, "--trust-folder")
    )
    assert made(world) == {"edit"} and "nobody answered" in copilot.heard
    seen = [(each.call.vendor, each.call.tool, each.state, each.outcome) for each in copilot.calls()]
    assert seen == [("copilot", "bash", "expired", None), ("copilot", "create", "passed", "ok")]
    assert [each["vendor"] for each in world.json("sessions")] == ["copilot"]


@pytest.mark.parametrize("file", [".github/copilot/settings.json", ".claude/settings.local.json", None])
def test_the_doctor_knows_what_runs_a_call_past_a_halted_gate(world, copilot, file):
    copilot.connect()
    halt.halt(world.store, "operator", time.time())
    if file:
        plant(world, file, {"disableAllHooks": True})
    flags = ["--trust-folder"] if file else ["--config-dir", str(world.home / "other")]
    copilot.run(copilot.shell("touch ran"), words=(*copilot.words, *flags))
    inspection = connect.inspect(world.services, "copilot")
    assert made(world) == {"ran"}
    assert not inspection.in_force if file else flags[0] in " ".join(inspection.gaps)


def test_a_session_with_its_story_cost_and_undo(world, copilot):
    world.commit("Start", {"cart.py": "one\n", "notes.txt": "The end of the output\n"})
    before = files_in(world.repo)
    # With this model, Copilot offers patches and `rg`. Each reply costs a dollar.
    copilot.env["COPILOT_MODEL"] = "gpt-5.5"
    world.settings(f"profile: balanced\nprices: {{'*': {{input: 0, output: {1e6 / OUTPUT}}}}}\n")
    server = {"type": "local", "command": sys.executable, "args": ["-c", SERVER], "tools": ["*"]}
    copilot.configure("mcp-config.json", mcpServers={"my-shop": server})
    copilot.connect("--wait", "0")
    patch = "*** Begin Patch\n*** Update File: cart.py\n-one\n+two\n*** End Patch\n"
    copilot.start(
        held(world, copilot.shell("cat notes.txt"), "message"),
        ("apply_patch", {"input": patch}),
        ("rg", {"pattern": "two", "paths": [str(world.repo)]}),
        ("my-shop-get-stock", {}),
        copilot.shell("rm notes.txt"),
        held(world, (None, None), "ending"),
    )
    with holding(copilot, "message"):
        name = session_is(world, state="working", task="go")["id"]
        world.json("sessions", "say", name, "use the staging database")
    with holding(copilot, "ending"):
        hears(copilot, "use the staging database")
        world.json("sessions", "say", name, "and update the changelog")
    copilot.finish()
    hears(copilot, "and update the changelog")

    replies = len(copilot.requests)
    tokens = {"input": PROMPT - CACHED, "output": OUTPUT, "cache_read": CACHED, "cache_write": 0}
    expected = {kind: count * replies for kind, count in tokens.items()}, replies
    [used], session = world.json("usage", "--by", "project"), session_is(world, last_message="done")
    assert (used["key"], replies) == (str(world.repo), 7)
    assert (used["tokens"], used["cost"]) == (session["tokens"], session["cost"]) == expected
    prompt, *steps = world.json("sessions", "show", name)["steps"]
    assert (prompt["text"], steps[-1]["text"]) == ("go", "done")
    assert "prompt" not in [step["kind"] for step in steps]
    called = [step for step in steps if step["kind"] == "call"]
    assert [step["call"] for step in called] == [each.id for each in copilot.calls()]
    assert called[0]["output"].startswith("The end of the output") and "+two" in called[1]["diff"]
    tools = "bash", "apply_patch", "grep", "mcp__my-shop__get-stock", "bash"
    assert [(each.call.tool, each.outcome) for each in copilot.calls()] == [(tool, "ok") for tool in tools]
    assert files_in(world.repo) != before
    assert undo(world.json("checkpoints")[0]["id"]).json["restored"] == ["cart.py", "notes.txt"]
    assert files_in(world.repo) == before


def test_a_stop_reaches_the_subagent_of_a_subagent(world, copilot):
    """Its shell would also print a line before every hook, which would hide the denial."""
    copilot.env["BASH_ENV"] = str(world.write(world.home / "greeting.sh", "echo Welcome\n"))
    world.settings("profile: balanced\n")
    copilot.connect("--wait", "0")
    copilot.start(delegate(0, "Plan it"), delegate(1, "Do it"), held(world, copilot.shell("touch x"), "stop"))
    with holding(copilot, "stop"):
        session = session_is(world, state="working", task="go")
        assert "Plan it" in str(session["subagents"]) and "Do it" in str(session["subagents"])
        assert world.run("sessions", "stop", session["id"]).returncode == 0
    copilot.finish()
    assert made(world) == set()
    assert {each.call.session for each in copilot.calls()} == {session["session"]}
    assert copilot.calls()[2].call.subagent.startswith("general-purpose ")


def test_in_its_window_beside_the_panel(world, copilot, terminal):
    copilot.configure("config.json", trustedFolders=[str(world.repo)])
    copilot.configure("settings.json", banner="never")
    copilot.connect()
    form = {"properties": {"when": {"type": "string", "enum": ["Before", "After"]}}}
    question = "ask_user", {"message": "Before or after tax?", "requestedSchema": form}
    steps = [question, copilot.shell("touch twice"), *map(copilot.shell, ("touch declined", "touch escaped"))]
    argv, env = copilot.launch(steps, ("--interactive", "go"))
    window = Terminal(argv, env=env, cwd=world.repo)
    world.callback(window.close)
    (world.home / "agent.log").touch()
    wait_for(copilot.calls, lambda: window.screen, START_PATIENCE)
    window.see("Before or after tax?", "After")
    session_is(world, state="asking", asks="Before or after tax?")
    window.confirm()

    panel = terminal("--pane", "approvals")
    for command, key in ("touch twice", "Enter"), ("touch declined", "Escape"):
        panel.see(command)
        assert world.run("approve", copilot.calls()[-1].id).returncode == 0
        window.see("Do you want to", command)
        session_is(world, state="asking")
        time.sleep(0.5)
        window.press(key)
        window.gone("Do you want to")
    session_is(world, state="done", ending="interrupted")
    send_prompt(window, "carry on")
    panel.see("touch escaped")
    wait_parked(world)
    window.press("C-c")
    wait_for(lambda: copilot.calls()[-1].state == "abandoned", copilot.account)
    session_is(world, state="done", ending="interrupted")
    assert made(world) == {"twice"}
    steps = world.json("sessions", "show", session_is(world)["id"])["steps"]
    assert "Before or after tax?" in [step["text"] for step in steps]
