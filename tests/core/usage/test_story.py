"""A session's story: what it shows, its pages, its search, and its Markdown."""

import contextlib
import json
import time

import pytest
from markdown_it import MarkdownIt

from sofagent_tui.core.calls.decisions import Decided
from sofagent_tui.core.env.hosts import read_hosts
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.undo import Wish
from sofagent_tui.core.node.usage import Wanted
from sofagent_tui.core.remote.node import Remote
from sofagent_tui.core.sessions.story import sides
from sofagent_tui.core.sessions.story.steps import Step, with_decision
from sofagent_tui.tui.story import markdown, whole_story
from tests.support.calls import park, record
from tests.support.fakes import noise
from tests.support.hosts import by_command, machine, set_hosts
from tests.support.needs import sample
from tests.support.transcripts import ClaudeLog, CodexLog, GeminiLog, gemini_message
from tests.support.turns import Session
from tests.support.world import NOW


def story(world, session="s-1", **wanted):
    return LocalNode(world.services).story(session, Wanted(**wanted))


def outline(steps):
    return [(step.tool or step.kind, step.text, step.decision) for step in steps]


def test_prompts_replies_calls_decisions_diffs_and_output(world):
    edit = {"file_path": str(world.repo / "cart.py"), "old_string": "a\nb\n", "new_string": "a\nc\nd\n"}
    log = ClaudeLog(world).prompt("Add coupons").prompt("Injected", isMeta=True)
    log.prompt("<system-reminder>Injected</system-reminder>").add({"type": "new-kind"}).reply("Looking.")
    log.call("t1", "Edit", edit, "Updated").call("t2", "Read", {"file_path": "/etc/hosts"}, "localhost")
    log.call("t3", "Bash", {"command": "pytest"}, "\n".join(f"line {n}" for n in range(100)), failed=True)
    log.prompt("[Request interrupted by user]")
    log.prompt("<command-name>/review</command-name>\n<command-args>cart</command-args>")
    record(world, "Edit", edit, vendor_id="t1", at=log.at - 8)
    record(world, "Bash", "pytest", vendor_id="t3", state="approved", at=log.at - 3)
    record(world, "Bash", "git push", vendor_id="u1", subagent="a", state="denied", at=log.at - 1.5)
    steps = story(world).steps
    assert outline(steps) == [
        ("prompt", "Add coupons", None),
        ("reply", "Looking.", None),
        ("Edit", "cart.py", "passed"),
        ("Read", "/etc/hosts", None),
        ("Bash", "pytest", "approved"),
        ("Bash", "git push", "denied"),
        ("note", "The turn was interrupted.", None),
        ("prompt", "/review cart", None),
    ]
    assert (steps[2].diff, steps[2].added, steps[2].removed) == (
        "*** Update File: cart.py\n a\n-b\n+c\n+d",
        2,
        1,
    )
    assert steps[4].output.split("\n") == ["…", *(f"line {n}" for n in range(88, 100))]
    assert (steps[3].output, steps[4].ok, steps[5].subagent) == ("", False, "a")


def test_gemini_calls_have_no_id_so_the_same_call_twice_is_told_by_its_time(world):
    log = GeminiLog(world, "1234abcd-0001")
    for number, state in enumerate(("denied", "approved")):
        call = {"id": "c", "name": "run_shell_command", "args": {"command": "make"}, "status": "scheduled"}
        message = gemini_message(f"m{number}", NOW + number * 10, content=f"Try {number}")
        done = {**call, "status": "success", "resultDisplay": f"out {number}"}
        log.add(message).add({**message, "toolCalls": [call]}).add({**message, "toolCalls": [done]})
        ids = {"vendor": "gemini", "session": "1234abcd-0001"}
        record(world, "run_shell_command", "make", state=state, at=NOW + number * 10 + 1, **ids)
    assert [(step.text, step.decision, step.output) for step in story(world, "1234abcd-0001").steps] == [
        ("Try 0", None, ""),
        ("make", "denied", "out 0"),
        ("Try 1", None, ""),
        ("make", "approved", "out 1"),
    ]


def test_an_edited_call_is_shown_once_as_it_ran_above_what_the_agent_sent(world):
    def edited(tool, sent, approved, **fields):
        call = park(world, tool, sent, **fields)
        LocalNode(world.services).answer(call.id, "approve", edited=approved)

    def shown(session):
        return [(each.text, each.why.partition("sent: ")[2]) for each in story(world, session).steps]

    secret = noise(33)
    sent, approved = ({"command": f"deploy {to} --token {secret}"} for to in ("live", "staging"))
    write = {"file_path": str(world.repo / "a.py"), "content": "theirs\n"}
    ClaudeLog(world).call("t1", "Bash", sent, f"bad: {secret}").call("t2", "Write", write, "Done")
    edited("Bash", sent, approved, vendor_id="t1")
    edited("Write", write, {**write, "content": "mine\n"}, vendor_id="t2")
    steps = story(world).steps
    assert [text[:11] for text in shown("s-1")[0]] == ["deploy stag", "deploy live"]
    assert steps[1].diff.endswith("+mine") and secret not in repr(steps)

    # Gemini's calls have no id, and the last session has no transcript.
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "make all"}, "status": "success"}
    GeminiLog(world, "1234abcd-0001").add({**gemini_message("m", NOW, content=""), "toolCalls": [call]})
    edited("run_shell_command", "make all", {"command": "make"}, vendor="gemini", session="1234abcd-0001")
    edited("Bash", "make all", {"command": "make"}, session="unwritten")
    assert shown("1234abcd-0001") == shown("unwritten") == [("make", "make all")]


def test_secrets_are_masked_everywhere_and_cannot_be_searched_for(world):
    secrets = [noise(33, seed=seed) for seed in range(7)]
    log = ClaudeLog(world).prompt(f"Use password={secrets[0]}").reply(f"I set API_KEY={secrets[1]}")
    log.call("t1", "Bash", {"command": f"login --token {secrets[2]}"}, f"bad: {secrets[2]}")
    log.call(
        "t2",
        "Edit",
        {"file_path": ".env", "old_string": f"TOKEN={secrets[3]}", "new_string": f"TOKEN={secrets[4]}"},
    )
    log.call("t3", "mcp__db__open", {"host": "db", "password": secrets[5]})
    patch = f"*** Begin Patch\n*** Add File: .env\n+SECRET_KEY={secrets[6]}\n*** End Patch"
    codex = CodexLog(world, "thread-0001")
    codex.line("response_item", type="custom_tool_call", name="apply_patch", call_id="c", input=patch)
    record(world, "Bash", "ls")
    steps = story(world).steps + story(world, "thread-0001").steps
    assert len(steps) == 7 and [each for each in secrets if each in repr(steps)] == []
    assert [(step.added, step.removed) for step in steps if step.diff] == [(1, 1), (1, 0)]
    assert story(world, words=secrets[2]).steps == []


def test_the_end_of_a_private_key_is_masked_though_its_start_is_not_shown(world):
    body = [noise(64, seed=seed) for seed in range(50)]
    key = "\n".join([f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END")])
    ClaudeLog(world, "session-0001").call(
        "t", "Bash", {"command": "cat k"}, key.replace("\n", "\n".join(["", *body, ""]))
    )
    [step] = story(world, "session-0001").steps
    assert "END RSA" in step.output and not [line for line in body if line in step.output]


def test_pages_backwards_and_forwards_give_each_step_once_with_its_result(world, monkeypatch):
    monkeypatch.setattr(sides, "_FORWARD", 1500)
    log = ClaudeLog(world)
    for number in range(0, 60, 3):
        for each in range(number, number + 3):
            log.call(f"t{each}", "Bash", {"command": f"job {each}"})
            record(world, "Bash", f"job {each}", vendor_id=f"t{each}", at=log.at + 0.5)
        for each in range(number, number + 3):
            log.result(f"t{each}", f"out {each}")
    expected = [(f"job {n}", f"out {n}", "passed") for n in range(60)]
    found = (page := story(world, limit=7)).steps
    assert len(found) == 7 and page.last
    while page.start:
        found = (page := story(world, limit=7, before=page.start)).steps + found
    forwards = list(whole_story(LocalNode(world.services), "s-1")[1])
    assert found == forwards and [(step.text, step.output, step.decision) for step in found] == expected
    assert [step.text for step in story(world, words="OUT 17").steps] == ["job 17"]


def test_the_newest_page_reads_only_the_end_and_the_revision_follows_the_file(world, monkeypatch):
    log, node = ClaudeLog(world), LocalNode(world.services)
    for number in range(500):
        log.prompt(f"Prompt {number}")
    record(world, "Bash", "ls", at=NOW - 9000)
    parsed, parse = [], sides.Transcript.record
    monkeypatch.setattr(sides.Transcript, "record", lambda *given: parsed.append(1) or parse(*given))
    assert [step.text for step in story(world, limit=2).steps] == ["Prompt 498", "Prompt 499"]
    assert len(parsed) == 2
    before = node.story_revision("s-1")
    assert node.story_revision("s-1") == before
    log.reply()
    assert node.story_revision("s-1") != before


def test_a_damaged_line_is_said_and_one_that_is_being_written_is_not(world):
    log = ClaudeLog(world, "session-0001").prompt("Go")
    log.path.write_text(log.path.read_text() + '{"type": "user",}\n{"type": "us')
    assert [step.text for step in story(world, "session-0001").steps] == [
        "Go",
        "A line here could not be read.",
    ]


def test_a_story_and_usage_cross_to_another_host(world):
    other = machine(world, "box")
    ClaudeLog(other, "session-0001").prompt("Go").call("t", "Bash", {"command": "ls"}, "a.txt")
    set_hosts(world, box=by_command(other, "--read-only"))
    [used] = world.json("usage", "--host", "box", "--since", "2026-12-01", "--by", "session")
    assert (used["key"], used["cost"]) == ("session-0001", 0.0075)
    [host] = read_hosts(world.services.settings()).values()
    with contextlib.closing(Remote(world.services, host)) as remote:
        remote.wait_for_first_attempt()
        assert remote.node.story("session-0001", Wanted()) == story(other, "session-0001")


def test_without_a_transcript_the_calls_are_shown_and_that_is_said(world):
    record(world, "Bash", "git push", state="denied")
    found = story(world)
    assert (found.problem, outline(found.steps)) == (
        "No transcript was found.",
        [("Bash", "git push", "denied")],
    )


def test_transcript_text_stays_text_in_markdown(world):
    hostile = "# Title\n```\n````\n<img src=x> ![a](http://example.com/a) **b**\r~~~\x1b[2J\u202e"
    ClaudeLog(world).prompt(hostile).reply(hostile).call("t", "`" + hostile, {"x": hostile}, hostile)
    record(world, "ls", {})
    text = "\n".join(markdown(*whole_story(LocalNode(world.services), "s-1")))
    tokens = MarkdownIt().parse(text)
    inline = {child.type for token in tokens for child in token.children or ()}
    assert inline == {"text", "code_inline"} and not {"\x1b", "\u202e", "\r"} & set(text)
    assert [token.tag for token in tokens if token.type == "heading_open"] == ["h1", "h2", "h3", "h3", "h3"]
    assert sum("<img src=x>" in token.content for token in tokens if token.type == "fence") == 4


@pytest.mark.parametrize(
    "name, opening, marker",
    [
        ("claude-1-plain.jsonl", "Implement the following plan", '"type":"tool_use"'),
        ("codex-1-function-calls.jsonl", "plugins/entire/skills/search", '_call","'),
        ("gemini-1.json", "Wrap the demo gifs", '"args":'),
    ],
)
def test_real_transcripts(world, name, opening, marker):
    vendor, path = name.partition("-")[0], sample("transcripts", name)
    record(world, "ls", {}, vendor=vendor)
    with world.store.writing() as db:
        db.execute("UPDATE sessions SET transcript = ?", (str(path),))
    steps = story(world).steps[:-1]
    assert steps[0].kind == "prompt" and steps[0].text.startswith(opening)
    assert "Content from referenced files" not in json.dumps(steps)
    assert sum(step.kind == "call" for step in steps) == path.read_text().count(marker)
    assert any(step.added for step in steps) and any(step.kind == "reply" for step in steps)


def test_questions_and_plans_read_as_text_with_their_answers(world):
    options = [{"label": "Before", "description": "On the net"}, {"label": "After"}]
    asked = {"questions": [{"question": "Tax?", "options": options}, {"question": "Why?"}]}
    plan = "# Plan\n" + "A step.\n" * 100 + "The end."
    log = ClaudeLog(world).prompt("Go").call("t1", "AskUserQuestion", asked, "Answered: After")
    log.call("t2", "ExitPlanMode", {"plan": plan, "planFilePath": "/p.md"}, "Approved")
    assert record(world, "AskUserQuestion", asked, vendor_id="t1", at=log.at - 3).summary == "Tax? Why?"
    assert [(step.text, step.output) for step in story(world).steps[1:]] == [
        ("Tax?\n  1. Before: On the net\n  2. After\nWhy?", "Answered: After"),
        (plan, "Approved"),
    ]


def test_what_the_operator_did_stands_in_the_story_once(world):
    world.now = time.time()
    node, session, log = LocalNode(world.services), Session(world), ClaudeLog(world, at=world.now - 60)
    with session.turn() as start:
        world.write("cart.py", "new\n")
    Session(world, "other").prompt()
    session.prompt()
    log.prompt("Go").reply("Looking.")
    secret = f"gh{'p'}_{noise(36)}"
    node.say("s-1", f"Use {secret}")
    node.say("other", "Not for this one")
    node.say("s-1", "Wake up")
    node.stop_session("s-1")
    node.resume_session("s-1")
    node.undo(start, Wish())
    log.at = world.now
    log.prompt("Wake up").reply("Done.")
    steps = story(world).steps
    notes = [step.text.partition(" ")[2] for step in steps[2:-2]]
    assert notes[0].startswith("sent a message: Use ") and secret not in notes[0]
    assert notes[1:] == ["stopped the session.", "resumed the session.", "put 1 file back."]
    assert [step.kind for step in steps] == ["prompt", "reply", *["note"] * 4, "prompt", "reply"]
    assert list(whole_story(node, "s-1")[1]) == steps and story(world, words="resumed").steps == [steps[4]]


def test_a_call_that_the_gate_stopped_has_not_failed():
    failed = Step("", 1, "call", "git push", ok=False)
    blank = Decided._make([None] * len(Decided._fields))._replace(packed_why='""')
    cases = ("denied", None), ("refused", None), ("approved", None), ("denied", "failed")
    decisions = (blank._replace(state=state, outcome=outcome) for state, outcome in cases)
    assert [with_decision(failed, each, None).ok for each in decisions] == [None, None, False, False]
