"""The real CLIs' transcripts: their scripted usage is read back, their story is told, and a budget holds."""

import pytest

from tests.support.agents import Claude, Codex, Gemini
from tests.support.agents_model import CACHED, OUTPUT, PROMPT


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_usage_story_and_budget(world, kind):
    agent = kind(world)
    agent.connect("--wait", "0")
    world.write("notes.txt", "The end of the output\n")
    # Each reply costs a dollar.
    price = f"{{input: 0, output: {1e6 / OUTPUT}}}"
    world.settings(f"guards: {{session_cost: 4}}\nprices: {{'*': {price}}}\n")
    looks = (agent.shell(f"ls -{flag}") for flag in "alt1")
    agent.run(agent.shell("cat notes.txt"), agent.write("a.txt", "new"), agent.shell("git push"), *looks)

    replies = len(agent.requests)
    tokens = {"input": PROMPT - CACHED, "output": OUTPUT, "cache_read": CACHED, "cache_write": 0}
    expected = {kind: count * replies for kind, count in tokens.items()}, replies
    [used], [session] = world.json("usage", "--by", "project"), world.json("sessions")
    assert (used["key"], replies) == (str(world.repo), 8)
    assert (used["tokens"], used["cost"]) == (session["tokens"], session["cost"]) == expected

    prompt, cat, write, push, *looked, reply = world.json("sessions", "show", session["id"])["steps"]
    assert (prompt["text"], reply["text"]) == ("go", "done")
    assert (cat["text"], cat["decision"], cat["output"]) == (
        "cat notes.txt",
        "passed",
        "The end of the output",
    )
    assert (write["text"], write["decision"], write["diff"].split("\n")[-1]) == ("a.txt", "passed", "+new")
    assert (push["text"], push["decision"]) == ("git push", "expired")
    assert [step["call"] for step in (cat, write, push, *looked)] == [each.id for each in agent.calls()]
    last = agent.calls()[-1]
    assert last.state == "expired" and "its budget is $4.00" in last.reason, agent.account()
    saved = world.run("sessions", "show", session["session"], "--format", "md").stdout
    assert "```text\ngit push\n```" in saved and "+new\n```" in saved
