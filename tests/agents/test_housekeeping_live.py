"""The real CLIs' own housekeeping passes, under the names by which it reaches the hook."""

import json

from tests.support.agents import URL, Claude, Codex, Gemini, OpenClaw


def states(agent):
    return [(each.call.tool, each.state) for each in agent.calls()]


def test_claude(world):
    claude = Claude(world)
    world.write(".claude/skills/review/SKILL.md", "---\ndescription: Reviews\n---\nLook twice.\n")
    claude.connect("--wait", "0")
    steps = ("Skill", {"skill": "review"}), ("StructuredOutput", {"verdict": "fine"})
    schema = {"type": "object", "properties": {"verdict": {"type": "string"}}}
    claude.run(*steps, words=(*claude.words, "--json-schema", json.dumps(schema)))
    assert states(claude) == [("Skill", "passed"), ("StructuredOutput", "passed")]
    assert "Look twice." in claude.heard


def test_codex(world):
    codex = Codex(world)
    codex.connect("--wait", "0")
    older = ("goals/get_goal", {}), ("multi_agent_v1/close_agent", {"target": "nobody"})
    newer = ("clock/sleep", {"duration_ms": 1}), ("collaboration/list_agents", {})
    codex.run(*older, words=("exec", "--model", "scripted", "go"))
    codex.run(*newer, words=("exec", "--model", "gpt-6.1-sol", "go"))
    names = "get_goal", "multi_agent_v1close_agent", "clocksleep", "collaborationlist_agents"
    assert states(codex) == [(name, "passed") for name in names]


def test_gemini(world):
    gemini = Gemini(world)
    skill = "---\nname: review\ndescription: Reviews\n---\nLook twice.\n"
    world.write(world.home / ".gemini/skills/review/SKILL.md", skill)
    card = {"name": "far", "description": "Far away", "url": f"{URL}/far", "version": "1", "skills": []}
    agent = f"---\nkind: remote\nname: far\nagent_card_json: '{json.dumps(card)}'\n---\n"
    world.write(world.home / ".gemini/agents/far.md", agent)
    gemini.connect("--wait", "0")
    steps = ("activate_skill", {"name": "review"}), ("invoke_agent", {"agent_name": "far", "prompt": "Go"})
    gemini.run(*steps, words=(*gemini.words, "--approval-mode", "yolo"))
    assert states(gemini) == [("activate_skill", "passed"), ("invoke_agent", "expired")]
    assert "Look twice." in gemini.heard


def test_openclaw(world):
    claw = OpenClaw(world)
    claw.connect("--wait", "0")
    clone = {"task": "Review", "visible": True, "projectGitUrl": "https://git.invalid/a/b"}
    calls = {"session_status": {}, "subagents": {"action": "list"}, "sessions_spawn": clone}
    claw.run(*(("tool_call", {"id": name, "args": arguments}) for name, arguments in calls.items()))
    inner = [each for each in states(claw) if each[0] != "tool_call"]
    assert inner == [("session_status", "passed"), ("subagents", "passed"), ("sessions_spawn", "expired")]
