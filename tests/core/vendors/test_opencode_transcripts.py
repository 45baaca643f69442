"""Usage and stories from OpenCode's database, as it grows and when it is damaged."""

import contextlib
import json
import sqlite3

import pytest

from sofagent_tui.core.sessions.spending import Source, spending
from sofagent_tui.core.sessions.story import sides
from sofagent_tui.core.sessions.story.pages import Wanted, read_story, story_stamp
from sofagent_tui.core.sessions.usage import usage_report

TABLES = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, time_created, time_updated);
    CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE part (id PRIMARY KEY, message_id, session_id, time_created, time_updated, data);"""
MAIN = "ses_the_first"


class Sessions:
    def __init__(self, world):
        self.world, self.now = world, int(world.now * 1000) - 10**6
        self.file = world.write(world.home / ".local/share/opencode/opencode.db", "")
        self.db = world.enter_context(contextlib.closing(sqlite3.connect(self.file, isolation_level=None)))
        self.db.executescript(TABLES)
        self.start(MAIN)

    def put(self, table, *values):
        self.db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(values))})", values)

    def tick(self):
        self.now += 1000
        return self.now

    def start(self, session, parent=None):
        self.put("session", session, parent, str(self.world.repo), "Look (@explore subagent)", self.tick(), 0)

    def reply(self, key, session=MAIN, output=10, created=None):
        tokens = {"input": 100, "output": output, "reasoning": 1, "cache": {"read": 5, "write": 2}}
        data = {"role": "assistant", "modelID": "", "tokens": tokens, "finish": "stop"}
        self.put("message", key, session, created or self.tick(), self.tick(), json.dumps(data))

    def say(self, message, words):
        self.put(
            "part", words, message, MAIN, self.tick(), self.now, json.dumps({"type": "text", "text": words})
        )

    def report(self):
        return usage_report(self.world.services, 0, "session")


@pytest.fixture
def sessions(world):
    return Sessions(world)


def test_each_reply_counts_once_with_subagents_and_without_a_forks_copies(world, sessions):
    sessions.reply("m1")
    copied = sessions.now
    assert sessions.report().total.tokens == (100, 11, 5, 2)
    sessions.reply("m1", output=20)
    sessions.start("ses_child", MAIN)
    sessions.reply("m2", "ses_child")
    sessions.start("ses_fork")
    sessions.reply("m3", "ses_fork", created=copied)
    sessions.reply("m4", "ses_fork")
    [figures] = spending(world.services, [Source("opencode", MAIN, f"{sessions.file}/{MAIN}")])
    assert (figures.spent.tokens.output, figures.subagents) == (32, (("ses_child", "Look", False),))
    assert {each.key: each.spent.tokens.output for each in sessions.report().groups} == {
        MAIN: 32,
        "ses_fork": 11,
    }
    sessions.db.execute("DELETE FROM session WHERE id = 'ses_fork'")
    assert sessions.report().total.tokens.output == 32


def test_damage_is_told_and_the_rest_still_counts(sessions):
    sessions.reply("m1")
    sessions.put("message", "m2", MAIN, sessions.tick(), sessions.now, "{broken")
    sessions.file.with_name("opencode-dev.db").write_text("no database " * 100)
    report = sessions.report()
    assert report.total.tokens.output == 11
    told = " ".join(each.message for each in report.problems)
    assert "1 line could not be read" in told and "its sessions cannot be read" in told


def test_pages_give_each_step_once_in_both_directions(world, sessions, monkeypatch):
    monkeypatch.setattr(sides, "_FORWARD_RECORDS", 4)
    sessions.reply("m1")
    words = [f"Step {number}" for number in range(10)]
    for each in words:
        stamp = story_stamp(world.services, MAIN)
        sessions.say("m1", each)
        assert story_stamp(world.services, MAIN) != stamp
    backwards = [read_story(world.services, MAIN, Wanted(limit=3))]
    while backwards[0].start:
        backwards.insert(0, read_story(world.services, MAIN, Wanted(before=backwards[0].start, limit=3)))
    forwards = [read_story(world.services, MAIN, Wanted(after=0))]
    while not forwards[-1].last:
        forwards.append(read_story(world.services, MAIN, Wanted(after=forwards[-1].end)))
    for pages in backwards, forwards:
        assert len(pages) > 2 and [step.text for page in pages for step in page.steps] == words
