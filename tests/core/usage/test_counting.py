"""Each reply counts once, whatever repeats it and whatever happens to its file."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from sofagent_tui.core.sessions.spending import Source, Subagent, spending
from sofagent_tui.core.sessions.usage import usage_report
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.usage import files, indexing
from tests.support.fakes import noise
from tests.support.leaks import leaks
from tests.support.needs import sample
from tests.support.transcripts import OPUS, ClaudeLog, CodexLog, GeminiLog, gemini_message
from tests.support.world import NOW


def tokens(world, by="session", since=0):
    report = usage_report(world.services, since, by)
    assert report.problems == []
    return {group.key: tuple(group.spent.tokens) for group in report.groups}


def figures(world, vendor, session, path=None):
    return spending(world.services, [Source(vendor, session, path and str(path))])[0]


@pytest.mark.parametrize(
    "name, model, expected",
    [
        ("claude-1-plain.jsonl", OPUS, (8, 8, 184_162, 16_101)),
        ("codex-1-function-calls.jsonl", "gpt-5.4", (40_437, 6_425, 413_824, 0)),
        # The last running total in the file: 229,336 in, of which 185,344 cached, and 2,077 out.
        ("codex-2-code-mode.jsonl", "gpt-5.6-sol", (43_992, 2_077, 185_344, 0)),
    ],
)
def test_real_transcripts(world, name, model, expected):
    found = figures(world, name.partition("-")[0], "any", sample("transcripts", name))
    assert (found.model, found.spent.tokens, found.problem) == (model, expected, None)


def test_a_real_gemini_document_adds_up_to_its_own_totals(world):
    path = sample("transcripts", "gemini-2.json")
    totals = [
        each["tokens"]["total"] for each in json.loads(path.read_text())["messages"] if "tokens" in each
    ]
    assert sum(figures(world, "gemini", "any", path).spent.tokens) == sum(totals)


def test_a_claude_reply_counts_as_its_last_line_has_it_even_across_two_readings(world):
    log = ClaudeLog(world).prompt("Go").reply("Thinking", id="m", tokens=(10, 1, 200, 30))
    assert tokens(world) == {"s-1": (10, 1, 200, 30)}
    log.reply("More", "And more", id="m", tokens=(10, 90, 200, 30))
    log.reply("API error", model="<synthetic>").add({"type": "new-kind", "usage": {"input_tokens": 5}})
    assert tokens(world) == {"s-1": (10, 90, 200, 30)}


def test_a_claude_subagent_counts_once_and_does_not_set_the_model_or_context(world):
    log = ClaudeLog(world).reply(tokens=(1000, 100, 248_900, 0))
    child = ClaudeLog(world, subagent="a1").prompt("Look for callers of get")
    child.call("t", "Grep", {}, model="claude-haiku-4-5", tokens=(7, 7, 0, 0))
    nested = json.loads(child.path.read_text().splitlines()[-1])
    log.add({"type": "progress", "sessionId": "s-1", "data": {"type": "agent_progress", "message": nested}})
    other = ClaudeLog(world, subagent="a2").prompt("A long prompt").reply(tokens=(1, 1, 0, 0))
    other.path.with_suffix(".meta.json").write_text('{"description": "Find tests"}')
    found = figures(world, "claude", "s-1")
    assert (found.model, found.spent.tokens, found.context_share) == (OPUS, (1008, 108, 248_900, 0), 0.25)
    assert set(found.subagents) == {
        Subagent("a1", "Look for callers of get", True),
        Subagent("a2", "Find tests", False),
    }


def test_a_claude_fork_leaves_the_copied_replies_to_its_parent_whichever_is_read_first(world):
    fork = ClaudeLog(world, "fork").reply(id="m", requestSessionId="s-1").reply(tokens=(5, 5, 0, 0))
    parent = ClaudeLog(world).reply(id="m")
    assert figures(world, "claude", "fork").spent.tokens == (5, 5, 0, 0)
    both = {"s-1": (1000, 100, 0, 0), "fork": (5, 5, 0, 0)}
    assert tokens(world) == both
    fork.path.unlink()
    assert tokens(world) == {"s-1": (1000, 100, 0, 0)}
    parent.path.unlink()
    assert tokens(world) == {}


def test_codex_running_totals_with_a_repeat_a_fork_and_a_subagent(world):
    def history(log):
        log.turn("t1").line("event_msg", type="token_count", info=None)
        return log.count((100, 40, 10), (100, 40, 10)).count((300, 140, 30), (200, 100, 20))

    parent = history(CodexLog(world, "parent"))
    parent.turn("t2").count((300, 140, 30), (200, 100, 20))
    fork = history(CodexLog(world, "fork", NOW - 300).line("session_meta", id="parent"))
    fork.turn("t3").count((301, 140, 31), (1, 0, 1))
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "parent"}}}
    child = history(CodexLog(world, "child", NOW - 200, source=source).line("session_meta", id="parent"))
    child.turn("t4", "Find callers", "gpt-5.5").count((100, 40, 10), (100, 40, 10))
    os.utime(fork.path, (1, 1))
    found = figures(world, "codex", "parent", parent.path)
    assert (found.model, found.subagents) == ("gpt-5.4", (Subagent("child", "Find callers", True),))
    assert tokens(world) == {"parent": (220, 40, 180, 0), "fork": (1, 1, 0, 0)}


def test_a_gemini_session_that_was_resumed_from_the_older_form(world):
    first, second = gemini_message("a"), gemini_message("b")
    log = GeminiLog(world, "1234abcd-0001").add(first).add({**second, "tokens": None}).add(second).add(second)
    log.add({"$set": {"messages": [first, second]}}).add({"$rewindTo": "a"})
    old = log.path.with_suffix(".json")
    old.write_text(json.dumps({"sessionId": "1234abcd-0001", "messages": [first]}, indent=2))
    assert tokens(world, "project") == {str(world.repo): (1400, 100, 600, 0)}
    log.path.unlink()
    assert figures(world, "gemini", "1234abcd-0001").spent.tokens == (700, 50, 300, 0)
    old.write_text(json.dumps({"sessionId": "1234abcd-0001", "messages": [first, second]}, indent=2))
    assert tokens(world) == {"1234abcd-0001": (1400, 100, 600, 0)}


def test_only_what_is_new_is_read_and_half_a_line_waits(world, monkeypatch):
    monkeypatch.setattr(indexing, "_STRETCH", 1000)
    log = ClaudeLog(world)
    for _reply in range(21):
        log.reply(tokens=(1, 1, 0, 0))
    whole = log.path.read_bytes()
    log.path.write_bytes(whole[:-40])
    assert tokens(world) == {"s-1": (20, 20, 0, 0)}
    parsed, record = [], files.Transcript.record
    monkeypatch.setattr(files.Transcript, "record", lambda *given: parsed.append(1) or record(*given))
    assert (tokens(world), len(parsed)) == ({"s-1": (20, 20, 0, 0)}, 0)
    log.path.write_bytes(whole)
    assert (tokens(world), len(parsed)) == ({"s-1": (21, 21, 0, 0)}, 1)


def test_a_rewritten_transcript_and_a_damaged_index_are_read_afresh(world):
    log = ClaudeLog(world).reply().reply()
    tokens(world)
    log.path.unlink()
    ClaudeLog(world).prompt("x" * 2000).reply(id="other", tokens=(3, 3, 0, 0))
    assert tokens(world) == {"s-1": (3, 3, 0, 0)}
    world.write(world.own.path("usage.db"), "not a database" * 100)
    assert tokens(world) == {"s-1": (3, 3, 0, 0)}


def test_readers_at_once_count_each_reply_once(world, monkeypatch):
    monkeypatch.setattr(indexing, "_STRETCH", 2000)
    log = ClaudeLog(world)
    for _reply in range(200):
        log.reply(tokens=(1, 1, 0, 0))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokens, [world] * 4)) == [{"s-1": (200, 200, 0, 0)}] * 4


@pytest.mark.parametrize("form", ["utf-8-sig", "utf-16", "crlf", "no last newline"])
def test_a_transcript_that_an_editor_saved(world, form):
    log = ClaudeLog(world).reply().reply(tokens=("1000", 100.0, 0, 0))
    text = log.path.read_text()
    changed = {"crlf": text.replace("\n", "\r\n\r\n"), "no last newline": text.rstrip()}
    log.path.write_bytes(changed[form].encode() if form in changed else text.encode(form))
    assert tokens(world) == {"s-1": (2000, 200, 0, 0)}


def test_what_cannot_be_read_is_said_and_the_rest_counts(world):
    log = ClaudeLog(world).reply(tokens=("many", -1, 1e30, None)).reply(model="\ud800")
    log.add({"type": "assistant", "message": ["usage"], "timestamp": 5})
    log.path.write_text(log.path.read_text() + '{"type": "assistant", "message": {"usage": \n')
    log.reply()
    os.mkfifo(log.path.with_name("pipe.jsonl"))
    report = usage_report(world.services, 0, "day")
    assert report.total.tokens == (2000, 200, 0, 0)
    assert sorted(problem.message for problem in report.problems) == [
        "1 line could not be read, so some usage may be missing",
        "not a regular file",
    ]
    missing = figures(world, "claude", "s-2", world.home / "gone.jsonl")
    assert (missing.spent, missing.problem) == (None, f"The transcript is missing: {world.home}/gone.jsonl")


def test_days_are_local_since_is_exact_and_a_worktree_is_of_its_project(world):
    world.commit("Start", {"a": ""})
    world.git("worktree", "add", "--quiet", str(world.home / "other"))
    midnight = NOW - 14 * 3600
    ClaudeLog(world, at=midnight - 3).reply().reply().reply().reply()
    ClaudeLog(world, "s-2", folder=world.home / "other").reply()
    assert tokens(world, "day") == {"2026-12-24": (2000, 200, 0, 0), "2026-12-25": (3000, 300, 0, 0)}
    assert tokens(world, "project", midnight - 1) == {str(world.repo): (4000, 400, 0, 0)}


def test_a_moved_folder_of_the_vendors_is_found(world, monkeypatch):
    ClaudeLog(world).reply()
    shutil.move(world.home / ".claude", world.home / "[work]")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(world.home / "[work]"))
    assert tokens(world) == {"s-1": (1000, 100, 0, 0)}


def test_with_no_time_the_index_answers_and_says_that_more_is_to_come(world):
    log = ClaudeLog(world).reply()
    source = [Source("claude", "s-1", str(log.path))]
    assert [(each.spent, each.reading) for each in spending(world.services, source, 0)] == [(None, True)]
    spending(world.services, source)
    log.reply()
    assert [(each.spent.tokens.input, each.reading) for each in spending(world.services, source, 0)] == [
        (1000, True)
    ]


def test_the_index_holds_no_text_and_read_only_mode_leaves_it_alone(world):
    secret = noise(33)
    log = ClaudeLog(world).prompt("Paint the bikeshed").reply("It is green")
    ClaudeLog(world, subagent="a").prompt(f"Log in with --token {secret}").reply()
    tokens(world)
    assert leaks(world, "Paint the bikeshed", "It is green", secret) == []
    index = world.home / ".sofagent-tui/usage.db"
    before = index.read_bytes()
    log.reply()
    viewer = Services(world.places, Store(world.own, read_only=True))
    assert usage_report(viewer, 0, "day").total.tokens.input == 3000
    assert (index.read_bytes(), index.stat().st_mode & 0o777) == (before, 0o600)
