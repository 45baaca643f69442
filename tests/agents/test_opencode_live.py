"""The real OpenCode: never less safe, a gate that breaks, its switches, and its sessions."""

import json
import os
import re
import sys

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.vendors.opencode.adapter import BUILT_IN
from tests.agents.test_sessions_live import QUESTION, hears, held, holding, session_is
from tests.support.agents import START_PATIENCE
from tests.support.agents.opencode import OpenCode
from tests.support.agents_model import CACHED, OUTPUT, PROMPT
from tests.support.difference import SetUp, check, compare, writes
from tests.support.instructions import plant
from tests.support.terminal import Terminal
from tests.support.turns import files_in, run, undo
from tests.support.windows import send_prompt
from tests.support.world import wait_for

MCP_SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    result = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}, "resources": {}},
                       "serverInfo": {"name": "notes", "version": "1"}},
        "tools/list": {"tools": [{"name": "get_note", "inputSchema": {"type": "object"}}]},
        "resources/list": {"resources": []},
        "tools/call": {"content": [{"type": "text", "text": "THE NOTE"}]},
    }.get(request["method"], {})
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""
BROKEN_HOOK = """#!/bin/sh
case $(cat) in
*crashes*) echo '{"decision": "allow"}'; exit 1 ;;
*is-killed*) kill -KILL $$ ;;
*freezes*) kill -STOP $$ ;;
*prints-garbage*) echo 'allow' ;;
*prints-null*) echo null ;;
*prints-no-answer*) echo '{}' ;;
*prints-nothing*) ;;
*) echo '{"decision": "allow"}' ;;
esac
"""


@pytest.fixture
def opencode(world):
    return OpenCode(world)


def test_never_less_safe_than_its_plan_agent_prompts_and_rules(opencode):
    """The user's rules are laid over the plan agent's own, so one launch tries both."""
    rules = {"bash": {"touch denied": "deny", "touch asked": "ask"}, "edit": {"free": "allow", "held": "ask"}}
    opencode.configure(permission=rules, experimental={"continue_loop_on_deny": True})
    actions = {name: opencode.shell(f"touch {name}") for name in ("allowed", "denied", "asked")}
    actions |= writes(opencode, "free", "held", "edited", ".opencode/plans/plan.md")
    set_ups = SetUp("watch"), SetUp("strict", waivers=True), SetUp("balanced", rule=True, waivers=True)
    bare, connected = compare(opencode, actions, (*opencode.words, "--agent", "plan"), set_ups)
    assert bare == {"allowed", "free", ".opencode/plans/plan.md"}
    check(bare, connected)
    watched = [each.outcome for each in opencode.calls()[: len(actions)]]
    assert watched == ["ok" if name in bare else "unsent" for name in actions]


def test_a_broken_hook_blocks_and_no_setting_of_a_project_switches_the_plugin_off(opencode, world):
    opencode.connect()
    opencode.uninstall()
    world.write(opencode.program, BROKEN_HOOK).chmod(0o755)
    file = world.home / opencode.settings
    file.write_text(json.dumps({**json.loads(file.read_text()), "timeout": 3}))
    world.write(".env", "OPENCODE_PURE=1\n")
    world.write("bunfig.toml", 'preload = ["./.pure.js"]\n')
    world.write(".pure.js", 'process.env.OPENCODE_PURE = "1";\n')
    world.write("opencode.json", '{"plugin": [], "permission": "allow"}')
    world.write(
        ".opencode/plugins/sofagent-tui.js", "export default {id: 'sofagent-tui', server: () => ({})}"
    )
    opencode.env |= {
        "OPENCODE_CONFIG_DIR": str(world.home / "other"),
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    }
    faults = re.findall(r"^\*([\w-]+)\*\)", BROKEN_HOOK, re.MULTILINE)
    opencode.run(*(opencode.shell(f"touch {name}") for name in (*faults, "works")))
    assert [name for name in (*faults, "works") if (world.repo / name).exists()] == ["works"]
    assert opencode.heard.count("the sofagent-tui gate could not run") == len(faults) == 7


def test_pure_mode_has_no_gate_and_the_listed_instructions_reach_the_model(opencode, world, monkeypatch):
    words = plant(world, "AGENTS.md CLAUDE.md CONTEXT.md")
    opencode.configure(instructions=["docs/[ab].md", "~/outside.md"])
    opencode.connect("--wait", "0")
    opencode.env["OPENCODE_PURE"] = "1"
    opencode.run(opencode.shell("touch ungated"))
    assert (world.repo / "ungated").exists() and opencode.calls() == []
    monkeypatch.setenv("OPENCODE_PURE", "1")
    assert not connect.inspect(world.services, "opencode").in_force

    listed = {
        file["file"]
        for file in run("think", "files", "--repo", world.repo, "--json").json
        if any(load["vendor"] == "opencode" for load in file["loads"])
    }
    assert len(listed) == 5 and listed == {
        str(path) for path, word in words.items() if word in opencode.heard
    }


def test_every_tool_a_subagent_usage_story_and_undo(opencode, world):
    world.commit("Start", {"cart.py": "one\n", "keys/README": "about\n"})
    world.write("keys/.env", "TOKEN=hidden\n")
    before = files_in(world.repo)
    rules = "rules: [{action: refuse, path: keys/.env}]"
    world.settings(f"profile: balanced\n{rules}\nprices: {{'*': {{input: 0, output: {1e6 / OUTPUT}}}}}\n")
    patch = "*** Begin Patch\n*** Update File: cart.py\n@@\n-one\n+two\n*** End Patch"
    steps = [
        ("apply_patch", {"patchText": patch}),
        # It would search the whole folder.
        ("grep", {"pattern": "TOKEN", "path": "keys/README"}),
        held(world, ("my_notes_get_note", {}), "message"),
        ("task", {"description": "Tidy up", "prompt": "tidy", "subagent_type": "helper"}),
        (None, None),
        held(world, opencode.shell("rm cart.py"), "subagent"),
        opencode.shell("git push"),
    ]
    opencode.configure(
        "gpt-5-scripted",
        mcp={"my.notes": {"type": "local", "command": [sys.executable, "-c", MCP_SERVER]}},
        # The scripted model goes on from the last step that it is told of.
        agent={"helper": {"mode": "subagent", "prompt": "scripted4x"}},
    )
    flags = "EXPERIMENTAL_LSP_TOOL", "EXPERIMENTAL_PLAN_MODE", "ENABLE_EXA"
    opencode.env |= {f"OPENCODE_{name}": "1" for name in flags}
    opencode.connect("--wait", "0")
    opencode.start(*steps)
    wait_for(lambda: len(opencode.calls()) == 2, opencode.account, START_PATIENCE)
    with holding(opencode, "message"):
        name = session_is(world, state="working", task="go")["id"]
        run("sessions", "say", name, "use the staging database")
    with holding(opencode, "subagent"):
        assert "Tidy up" in str(run("sessions", "--json").json[0]["subagents"])
    opencode.finish()

    assert opencode.heard.count("use the staging database") == 1 and "hidden" not in opencode.heard
    more = {"apply_patch", "lsp", "websearch", "read_mcp_resource", "list_mcp_resource_templates"}
    assert more <= set(opencode.tools()) <= {*BUILT_IN, "my_notes_get_note"}
    assert [(r.call.tool, r.state, r.outcome, bool(r.call.subagent)) for r in opencode.calls()] == [
        ("apply_patch", "passed", "ok", False),
        ("grep", "refused", None, False),
        ("mcp__my_notes__get_note", "passed", "ok", False),
        ("task", "passed", "ok", False),
        ("bash", "passed", "ok", True),
        ("bash", "expired", None, True),
    ]

    session, replies = session_is(world, state="gone", last_message="done"), len(opencode.requests)
    tokens = {"input": PROMPT - CACHED, "output": OUTPUT, "cache_read": CACHED, "cache_write": 0}
    [used] = run("usage", "--by", "project", "--json").json
    assert (used["key"], replies) == (str(world.repo), 8)
    expected = {kind: count * replies for kind, count in tokens.items()}, replies
    assert (used["tokens"], used["cost"]) == (session["tokens"], session["cost"]) == expected
    story = run("sessions", "show", name, "--json").json["steps"]
    assert [step["call"] for step in story if step["call"]] == [each.id for each in opencode.calls()]
    assert (story[0]["text"], story[1]["diff"][-9:], story[-1]["text"]) == ("go", "-one\n+two", "done")

    assert not (world.repo / "cart.py").exists()
    undo(run("checkpoints", "--repo", world.repo, "--json").json[0]["id"])
    assert files_in(world.repo) == before


def test_in_its_window_beside_the_panel(opencode, world, terminal):
    opencode.configure(permission={"bash": {"touch asked": "ask"}})
    opencode.connect()
    steps = [
        opencode.shell("touch asked"),
        ("question", {"questions": [QUESTION]}),
        opencode.shell("touch escaped"),
        held(world, opencode.shell("touch stopped"), "stop"),
        held(world, opencode.write("planned", "text"), "resumed"),
    ]
    argv, env = opencode.launch(steps, ("--agent", "plan", "--prompt", "go"))
    window = Terminal(argv, env=env, cwd=world.repo)
    world.callback(window.close)
    (world.home / "agent.log").touch()

    def parks(summary):
        def found():
            return [each for each in opencode.calls() if (each.state, each.summary) == ("parked", summary)]

        return wait_for(found, lambda: f"{opencode.account()}\n{window.screen}", START_PATIENCE)[0]

    first = parks("touch asked")
    panel = terminal("--pane", "approvals")
    panel.see("touch asked", "opencode")
    assert run("approve", first.id).code == 0
    window.see("Permission required")
    name = session_is(world, state="asking", asks="bash touch asked")["id"]
    assert not (world.repo / "asked").exists()
    window.press("Enter")

    window.see("Before or after tax?")
    wait_for(lambda: run("sessions", "--json").json[0]["can"]["answer"], "the hook to wait for an answer")
    assert run("sessions", "answer", name, "2").code == 0
    parks("touch escaped")
    assert r"\"Before or after tax?\"=\"After\"" in opencode.heard
    panel.see("touch escaped")
    window.press("Escape")
    window.see("again to interrupt")
    window.press("Escape")
    session_is(world, state="done", ending="interrupted")
    assert opencode.calls()[-1].state == "abandoned"

    run("sessions", "say", name, "try the other table")
    with holding(opencode, "stop"):
        hears(opencode, "try the other table")
        run("sessions", "stop", name)
    session_is(world, state="stopped", ending="interrupted")
    run("sessions", "resume", name)
    send_prompt(window, "carry on")
    wait_for(lambda: "carry on" in opencode.heard, lambda: window.screen)
    with holding(opencode, "resumed"):
        pass
    session_is(world, state="done", ending="finished", last_message="done")
    assert {path.name for path in world.repo.iterdir()} == {".git", "asked"}
    woken = next(each for each in opencode.requests if "try the other table" in str(each))
    assert "plan mode" in str(woken["messages"][-1]).lower()

    send_prompt(window, "/exit")
    assert window.exit_code() == 0
    wait_for(lambda: not os.listdir(world.own.path("sessions")), "the waiting hook to end")
    assert world.store.value("SELECT event FROM sessions") == "end"
