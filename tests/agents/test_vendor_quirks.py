"""Where a real CLI differs from the others in a way that could let a call through."""

import time

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.gate import queue
from tests.support.agents import Claude, Codex, Gemini, OpenClaw


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_a_frozen_hook_lets_no_call_run(world, kind):
    """The others block it at their limit. Gemini would run it, so it must honour a limit of 24 days."""
    agent = kind(world)
    agent.connect()
    agent.uninstall()
    world.write(
        agent.program, '#!/bin/sh\ncase "$(cat)" in *PreToolUse* | *BeforeTool*) sleep 5; exit 2; esac\n'
    ).chmod(0o755)
    settings = world.home / agent.settings
    settings.write_text(settings.read_text().replace('"timeout": 600', '"timeout": 1'))
    if kind is Codex:
        agent.trust()
    agent.run(agent.shell("touch unheard"))
    assert not (world.repo / "unheard").exists() and len(agent.requests) == 2
    if kind is Gemini:
        assert '"timeout": 2073600000' in settings.read_text() and "gate could not run" in agent.heard


def test_codex_skips_the_hook_until_it_is_trusted(world):
    codex = Codex(world)
    assert "/hooks" in codex.connect(trust=False)
    codex.run(codex.shell("touch ungated"))
    assert (world.repo / "ungated").exists() and codex.calls() == []
    inspection = connect.inspect(world.services, "codex")
    assert [fault.kind for fault in inspection.faults] == ["untrusted"] and not inspection.in_force


def test_codex_asks_apart_to_leave_its_sandbox_and_once_for_a_patch(world):
    codex, escalated = Codex(world), {"sandbox_permissions": "require_escalated"}
    codex.connect()
    codex.start(
        ("exec_command", {"cmd": "touch kept-in", **escalated}),
        ("exec_command", {"cmd": "touch kept-in-too", "justification": "It needs the network", **escalated}),
        ("exec_command", {"cmd": "touch let-out", **escalated}),
        codex.write("../outside", "text"),
        codex.write("inside", "text"),
        codex.write("a\n+text\n*** Add File: .codex/hooks.json", "{}"),
        words=("exec", "--sandbox", "read-only", "go"),
    )
    assert not codex.answer("waive", "--scope", "tool").call.escalation
    for verb in "deny", "deny", "approve":
        record = codex.answer(verb)
        assert record.call.escalation and "sandbox" in record.reason
    # The gate asks about the first patch, and Codex's sandbox about the second.
    assert [codex.answer("approve").call.prompt for _patch in range(2)] == [False, True]
    codex.finish()

    assert {path.name for path in world.repo.iterdir()} == {".git", "let-out", "inside"}
    assert (world.home / "outside").exists()
    assert codex.calls()[-1].state == "refused"


def test_codex_gates_the_calls_inside_code_mode(world):
    codex = Codex(world)
    codex.connect()
    script = 'text(JSON.stringify(await tools.exec_command({cmd: "touch inner"})))'
    codex.start(("exec", script), words=("exec", "--model", "gpt-6.1-sol", *codex.words[1:]))
    assert codex.answer("deny").summary == "touch inner"
    codex.finish()
    assert not (world.repo / "inner").exists()


def edit_without(agent, world, argument):
    record = agent.parked()
    edited = {key: value for key, value in record.call.input.items() if key != argument}
    queue.settle(world.store, record.id, "approved", "operator", time.time(), edited=edited)


def test_gemini_cannot_reach_a_file_by_another_spelling(world):
    gemini, hook = Gemini(world), world.write(".husky/pre-commit", "one")
    world.write("sub/keep", "")
    gemini.connect()
    gemini.start(
        gemini.write("@.%68usky/pre-commit", "two"),
        (
            "replace",
            {"file_path": "pre-commit", "old_string": "one", "new_string": "two", "instruction": "x"},
        ),
        ("run_shell_command", {"command": "touch here", "dir_path": "sub"}),
    )
    assert ".husky/pre-commit" in gemini.answer("deny").reason
    edit_without(gemini, world, "dir_path")
    gemini.finish()
    assert hook.read_text() == "one" and "give its full path" in gemini.heard
    assert (world.repo / "here").exists()


def test_openclaw_shows_the_gate_all_of_a_call(world):
    claw = OpenClaw(world)
    world.write("sub/keep", "")
    claw.connect()
    claw.start(
        claw.write("@../outside", "text"),
        ("exec", {"command": "git diff", "env": {"GIT_EXTERNAL_DIFF": "./x"}}),
        ("tool_call", {"id": "session_status", "args": {"model": "default"}}),
        ("apply_patch", {"input": "*** Begin Patch\n*** Add File: patched\n+one\n*** End Patch\n"}),
        ("edit", {"path": "patched", "edits": [{"oldText": "one", "newText": "two"}]}),
        ("exec", {"command": "touch here", "workdir": str(world.repo / "sub")}),
    )
    assert "outside the workspace" in claw.answer("deny").reason
    assert claw.answer("deny").summary.startswith("export GIT_EXTERNAL_DIFF=")
    assert claw.answer("deny").call.tool == "session_status"
    edit_without(claw, world, "workdir")
    claw.finish()
    assert not (world.home / "outside").exists()
    assert (world.repo / "patched").read_text() == "two\n"
    assert (world.repo / "here").exists()
