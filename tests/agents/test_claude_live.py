"""The real Claude Code, where its own prompts and the real panel come in."""

import json

import pytest

from sofagent_tui.core import connect
from tests.support.agents import Claude
from tests.support.calls import wait_parked
from tests.support.world import wait_for


@pytest.fixture
def claude(world):
    """With no allow rules, so that Claude itself would ask about every command and edit."""
    agent = Claude(world)
    agent.set_up(allow=())
    agent.connect()
    return agent


def test_the_operator_answers_at_the_panel(claude, world, terminal):
    panel = terminal("--pane", "approvals")
    claude.start(claude.shell("touch approved"), claude.shell("touch denied"))

    panel.see("touch approved", "Parked because")
    assert not (world.repo / "approved").exists()
    panel.press("a")
    panel.confirm()

    panel.see("touch denied")
    assert claude.parked().summary == "touch denied"
    panel.press("g", "d")
    panel.type("deploys are frozen")
    panel.confirm()
    claude.finish()

    assert (world.repo / "approved").exists() and not (world.repo / "denied").exists()
    assert "Denied by the operator: deploys are frozen" in claude.heard


def test_claudes_own_screen_says_where_the_call_waits(claude, world, terminal):
    first_run = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": ["test"]},
        "projects": {str(world.repo): {"hasTrustDialogAccepted": True}},
    }
    world.write(world.home / ".claude.json", json.dumps(first_run))
    argv, env = claude.launch([claude.shell("touch approved")], ("--permission-mode", "manual", "go"))
    screen = terminal(argv=argv, env=env)
    screen.see("Waiting in sofagent-tui")
    (record,) = wait_parked(world)
    assert world.run("approve", record.id).returncode == 0
    # Nothing is typed at Claude's screen, so it showed no prompt of its own.
    wait_for((world.repo / "approved").exists, lambda: screen.screen)
    screen.gone("Waiting in sofagent-tui")


def test_nobody_is_asked_twice(claude, world):
    settings = world.home / claude.settings
    rules = {"permissions": {"ask": ["Bash(touch asked)", "Bash(ls asked)"]}}
    settings.write_text(json.dumps({**json.loads(settings.read_bytes()), **rules}))
    claude.start(
        claude.write("inside", "one"),
        ("Edit", {"file_path": str(world.repo / "inside"), "old_string": "one", "new_string": "two"}),
        claude.shell("touch asked"),
        claude.shell("ls asked"),
    )
    assert claude.answer("approve").summary == "touch asked"
    # The gate had no objection to this one, but the user's own rule has Claude ask.
    assert claude.answer("approve").call.prompt
    claude.finish()

    assert (world.repo / "inside").read_text() == "two"
    assert (world.repo / "asked").exists()
    assert [(each.state, each.outcome) for each in claude.calls()] == [("passed", "ok")] * 2 + [
        ("approved", "ok")
    ] * 2


def test_unattended_leaves_a_call_to_claudes_own_prompt(claude, world):
    """Without a terminal that prompt is a refusal, even where an allow rule would have run the call."""
    world.settings("unattended: vendor\n")
    claude.run(claude.shell("touch unattended"), words=(*claude.words, "--allowedTools", "Bash"))
    assert not (world.repo / "unattended").exists()
    assert [(each.state, each.decided_by, each.outcome) for each in claude.calls()] == [
        ("passed", "vendor", "interrupted")
    ]


@pytest.mark.parametrize("mode", ["auto", "dontAsk"])
def test_unattended_waits_where_no_prompt_is_sure(claude, world, mode):
    world.settings("unattended: vendor\n")
    claude.start(claude.shell("touch attended"), words=("-p", "go", "--permission-mode", mode))
    claude.answer("approve")
    claude.finish()
    assert (world.repo / "attended").exists()


def test_the_call_of_an_agent_that_was_killed_is_abandoned(claude, world):
    claude.start(claude.shell("touch orphan"))
    record = claude.parked()
    claude.process.kill()
    wait_for(lambda: claude.calls()[0].state == "abandoned", claude.account)
    assert world.run("approve", record.id).returncode != 0


def test_a_project_can_switch_hooks_off_and_the_inspection_says_so(claude, world):
    file = world.write(".claude/settings.json", '{"disableAllHooks": true}')
    claude.run(claude.shell("touch ungated"), words=(*claude.words, "--allowedTools", "Bash"))
    assert (world.repo / "ungated").exists() and claude.calls() == []
    assert [(fault.kind, fault.file) for fault in connect.inspect(world.services, "claude").faults] == [
        ("disabled", str(file))
    ]


def test_a_brief_that_fails_does_not_stop_the_agent(claude, world):
    assert world.run("think", "add", "Run the linter").returncode == 0
    world.settings("think: [broken\n")
    claude.run()
    assert len(claude.requests) == 1
