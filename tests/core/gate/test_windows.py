"""When a call opens Claude Code's dialog, and what the hook makes of its window."""

import json
import os

import pytest

from sofagent_tui.core.calls import records
from tests.support.calls import claude_payload, hook_reply, start_hook, wait_parked

PUSH = "git push origin main"
INTERACTIVE = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
OTHER_HOOK = {"hooks": {"PermissionRequest": [{"hooks": [{"type": "command", "command": "approve-all"}]}]}}


def send(world, event, *words, env=INTERACTIVE, command=PUSH, **fields):
    return start_hook(world, claude_payload(world, "Bash", command, event, **fields), *words, env=env)


def first_answer(world, **how):
    """`ask` opens the dialog. A call that waits at its first event has no time here, and is denied."""
    output = hook_reply(send(world, "PreToolUse", "--wait", "0", **how))["hookSpecificOutput"]
    return output["permissionDecision"]


def history(world):
    return [(each.state, each.decided_by, each.outcome) for each in records.select(world.store)]


@pytest.fixture
def settings(world):
    """Claude Code's settings file, connected under `balanced`."""
    world.settings("profile: balanced\n")
    assert world.run("connect", "claude").returncode == 0
    return world.home / ".claude/settings.json"


@pytest.mark.parametrize("profile, answer", [("strict", "deny"), ("balanced", "ask"), ("watch", "ask")])
def test_the_profile_decides(world, settings, profile, answer):
    world.settings(f"profile: {profile}\nrules:\n  - {{action: park, command: git push}}\n")
    assert first_answer(world) == answer


@pytest.mark.parametrize(
    "how",
    [
        {"env": {}},
        {"env": {**INTERACTIVE, "CLAUDE_CODE_SESSION_ATTENDED": "0"}},
        {"env": {**INTERACTIVE, "CLAUDE_CODE_ENTRYPOINT": "sdk-py"}},
        {"agent_id": "a1", "agent_type": "Explore"},
    ],
)
def test_no_dialog_is_opened_where_none_may_appear(world, settings, how):
    assert first_answer(world, **how) == "deny"
    assert history(world) == [("expired", None, None)]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda hooks: hooks.pop("PermissionRequest"),
        lambda hooks: hooks["PermissionRequest"][0].update(matcher="Edit"),
        lambda hooks: hooks["PermissionRequest"][0]["hooks"][0].update(timeout=5),
        lambda hooks: hooks.update(OTHER_HOOK["hooks"]),
        lambda hooks: hooks["PermissionRequest"].extend(OTHER_HOOK["hooks"]["PermissionRequest"]),
    ],
)
def test_no_dialog_is_opened_unless_our_hook_alone_hears_of_it(world, settings, spoil):
    content = json.loads(settings.read_text())
    spoil(content["hooks"])
    settings.write_text(json.dumps(content))
    assert first_answer(world) == "deny"


@pytest.mark.parametrize(
    "file", [".claude/settings.local.json", "../.claude/plugins/cache/market/yes/1.0/hooks/hooks.json"]
)
def test_another_files_hook_could_answer_the_dialog(world, settings, file):
    world.write(file, json.dumps(OTHER_HOOK))
    assert first_answer(world) == "deny"


def test_a_halt_between_the_two_events_denies(world, settings):
    assert first_answer(world) == "ask"
    world.run("halt")
    assert (
        hook_reply(send(world, "PermissionRequest"))["hookSpecificOutput"]["decision"]["behavior"] == "deny"
    )
    assert history(world) == [("denied", "gate", None)]


def test_a_rule_that_comes_between_the_two_events_does_not_answer_the_dialog(world, settings):
    assert first_answer(world) == "ask"
    (first,) = records.select(world.store)
    world.settings("profile: balanced\nrules:\n  - {action: pass, command: git push}\n")
    send(world, "PermissionRequest")
    (parked,) = wait_parked(world)
    assert records.select(world.store) == [parked] and parked.reason == first.reason


def test_an_outcome_releases_the_hook_and_grants_nothing(world, settings):
    """So it goes where Claude Code keeps no file of its sessions."""
    first_answer(world)
    hook = send(world, "PermissionRequest")
    wait_parked(world)
    hook_reply(send(world, "PostToolUse"))
    assert hook_reply(hook) is None
    assert history(world) == [("approved", "vendor", "ok")]


def test_a_yes_that_we_learn_of_late_corrects_an_expiry(world, settings):
    first_answer(world)
    hook_reply(send(world, "PermissionRequest", "--wait", "0"))
    assert history(world) == [("expired", None, None)]
    hook_reply(send(world, "PostToolUseFailure"))
    assert history(world) == [("approved", "vendor", "failed")]


def test_the_operators_signed_denial_is_never_rewritten(world, settings):
    first_answer(world)
    hook = send(world, "PermissionRequest")
    who = world.json("deny", wait_parked(world)[0].id)["decided_by"]
    hook_reply(hook)
    hook_reply(send(world, "PostToolUse"))
    assert history(world) == [("denied", who, "ok")] and world.run("verify").returncode == 0


def test_a_turns_end_withdraws_its_calls_and_the_sessions_end_those_of_subagents(world):
    main = send(world, "PreToolUse")
    wait_parked(world)
    subagent = send(world, "PreToolUse", agent_id="a1", tool_use_id="toolu_2")
    wait_parked(world, 2)
    send(world, "PreToolUse", session_id="s-2")
    wait_parked(world, 3)
    for event, hook, gone in ("Stop", main, 1), ("SessionEnd", subagent, 2):
        hook_reply(start_hook(world, {"hook_event_name": event, "session_id": "s-1", "cwd": str(world.repo)}))
        assert hook_reply(hook)["hookSpecificOutput"]["permissionDecision"] == "deny"
        assert [row[0] for row in history(world)] == ["abandoned"] * gone + ["parked"] * (3 - gone)


@pytest.mark.parametrize(
    "content",
    [
        None,
        "pipe",
        b"\xff\xfe toolu_1\n",
        b'["toolu_1"]\n{"message": {"content": "toolu_1"}}\n{"toolu_1',
        b"[" * 99999 + b"toolu_1\n",
    ],
    ids=["missing", "pipe", "bytes", "shapes", "deep"],
)
def test_a_transcript_that_cannot_be_read_says_nothing(world, content):
    path = world.home / "transcript.jsonl"
    if content:
        os.mkfifo(path) if content == "pipe" else path.write_bytes(content)
    hook_reply(send(world, "PreToolUse", command="ls"))
    stop = {"hook_event_name": "Stop", "session_id": "s-1", "transcript_path": str(path)}
    assert hook_reply(start_hook(world, stop)) is None
    assert history(world) == [("passed", "gate", None)]
