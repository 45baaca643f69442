"""Copilot CLI's files: our hook's, its settings, its saved approvals and its transcripts."""

import json

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.vendors.copilot import transcript
from sofagent_tui.core.vendors.transcript import Tokens
from tests.support.switches import plant

HOOKS = "~/.copilot/hooks/sofagent-tui.json"


def faults(world):
    return [(each.kind, each.level) for each in connect.inspect(world.services, "copilot").faults]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"version": 1', '"version": 2', ("settings", "fail")),
        ('"type"', '"matcher": "*", "type"', ("events", "fail")),
        ("2073600", "600", ("timeout", "warn")),
        ('"timeoutSec": 2073600,', "", ("timeout", "fail")),
        ("BASH_ENV", "OTHER", ("fail-closed", "fail")),
        ("exit 2", "exit 0", ("fail-closed", "fail")),
    ],
)
def test_a_damaged_hook_is_found_and_connecting_mends_it(world, old, new, fault):
    (edit,) = connect.connect(world.services, "copilot").edits
    edit.path.write_text(edit.path.read_text().replace(old, new, 1))
    assert faults(world) == [fault]
    connect.connect(world.services, "copilot")
    assert faults(world) == []


@pytest.mark.parametrize("start", ["// Mine\n", "\ufeff"])
def test_a_file_that_copilot_would_skip_is_refused(world, start):
    (edit,) = connect.connect(world.services, "copilot").edits
    edit.path.write_text(start + edit.path.read_text())
    assert faults(world) == [("settings", "fail")]
    with pytest.raises(FileError, match="cannot read this file"):
        connect.connect(world.services, "copilot")


@pytest.mark.parametrize(
    ("file", "settings", "levels"),
    [
        (HOOKS, {"disableAllHooks": True}, ["fail"]),
        ("~/.copilot/settings.json", {"disableAllHooks": True}, ["fail"]),
        (".github/copilot/settings.local.json", {"disableAllHooks": True}, ["fail"]),
        (".claude/settings.json", {"disableAllHooks": True}, ["fail"]),
        ("~/.copilot/settings.json", {"disabledHooks": ["0a1b"]}, ["warn"]),
        ("~/.copilot/settings.json", {"disableAllHooks": False, "disabledHooks": []}, []),
        ("~/.claude/settings.json", {"disableAllHooks": True}, []),
        (".github/hooks/theirs.json", {"disableAllHooks": True}, []),
    ],
)
def test_what_switches_the_hook_off(world, file, settings, levels):
    connect.connect(world.services, "copilot")
    plant(world, file, settings)
    assert faults(world) == [("disabled", level) for level in levels]


def test_its_sandbox_is_read_from_its_settings(world):
    assert not connect.inspect(world.services, "copilot").sandbox.on
    world.write(world.home / ".copilot/settings.json", '// Mine\n{"sandbox": {"enabled": true}}')
    assert connect.inspect(world.services, "copilot").sandbox.on


def test_saved_approvals_become_rules_that_pass_no_more(world):
    def commands(*identifiers):
        return {"kind": "commands", "commandIdentifiers": identifiers}

    here = [commands("ship", "git", "npm publish", "cargo:*", "a; b"), {"kind": "memory"}, {"kind": "write"}]
    here += [{"kind": "mcp", "serverName": "db", "toolName": None}]
    locations = {
        str(world.repo): {"tool_approvals": here, "allowed_directories": ["/srv/docs"]},
        str(world.home / "other"): {"tool_approvals": [commands("stage")]},
    }
    plant(world, "~/.copilot/permissions-config.json", {"locations": locations})
    urls = {"allowedUrls": ["good.invalid"], "deniedUrls": ["*.bad.invalid", "https://half.invalid/admin"]}
    plant(world, "~/.copilot/settings.json", urls)
    offers = world.json("rules", "import", "copilot", "--yes")
    assert [each["status"] for each in offers].count("skipped") == 3
    expected = {
        "ship eu": "passed",
        "npm publish --tag next": "passed",
        "cargo publish": "passed",
        "cat /srv/docs/a.md": "passed",
        "echo > /srv/docs/a.md": "parked",
        "git push": "parked",
        "npm unpublish": "parked",
        "stage": "parked",
        "curl https://good.invalid": "parked",
        "curl https://www.bad.invalid": "refused",
        "curl https://half.invalid/admin": "parked",
    }
    states = {line: world.json("explain", line, "--vendor", "copilot")[0]["state"] for line in expected}
    assert states == expected
    assert "mcp__db__*" in json.dumps(offers)


def test_a_subagents_replies_cost_but_neither_fill_the_context_nor_join_the_story():
    def reply(number, tokens, **fields):
        usage = {"model": f"m{number}", "inputTokens": tokens, "outputTokens": 50, "maxPromptTokens": 9000}
        usage |= {"cacheReadTokens": 300, "cacheWriteTokens": 200, "reasoningTokens": 7}
        return {"type": "session.usage_record", "id": str(number), "data": {"usage": usage}, **fields}

    progress = transcript.begin("/h/.copilot/session-state/s-1/events.jsonl")
    replies = reply(1, 1000), reply(2, 600, agentId="a")
    used = [usage for record in replies for usage in transcript.usages(record, progress)]
    assert [(each.session, each.tokens) for each in used] == [
        ("s-1", Tokens(500, 50, 300, 200)),
        ("s-1", Tokens(100, 50, 300, 200)),
    ]
    assert (progress.model, progress.context, progress.window) == ("m1", 1050, 9000)
    said = {"type": "assistant.message", "data": {"content": "Found it"}}
    assert [len(list(transcript.happenings(each))) for each in (said, {**said, "agentId": "a"})] == [1, 0]
