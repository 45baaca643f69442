"""`think`, as scripts use it, and what it writes as sofagent reads it."""

import json
import subprocess
from pathlib import Path

import pytest

from sofagent_tui.core.think import changes
from sofagent_tui.tui.commands.dispatch import dispatch
from tests.support.needs import program, tool
from tests.support.think import SECRET, entry, lessons, write_think

ANCIENT = "\n## 2020-01-02 03:04 任务: t\n\n- #教训: ancient\n\n"
READ_BACK = """
const repo = process.argv[1];
const summary = require("@sofagent/core").extractSummary(repo + "/.sofagent");
const prompt = require("@sofagent/harness").buildConstrainedSystemPrompt(repo);
console.log(JSON.stringify({ summary, prompt }));
"""


@pytest.fixture
def think(world, capsys):
    def run(*words, code=0):
        assert dispatch(["think", *words]) == code
        out, err = capsys.readouterr()
        return err if code else json.loads(out) if "--json" in words else out

    return run


def test_a_lessons_life(world, think):
    assert (think("list", "--json"), think("brief")) == ([], "")
    assert "think add" in think("list")
    [added] = think("add", "Back up first", "--json")["lessons"]
    [listed] = think("list", "--json")
    assert listed.pop("last_seen").endswith("+08:00")
    assert listed == {
        **{"id": added["id"], "text": "Back up first", "confidence": 0.7, "sightings": 1, "idle_days": 0},
        **{"state": "fresh", "reviewed": True, "secret": False, "origins": ["project"]},
        "files": [str(world.data / "think.md")],
    }
    [new] = think("edit", added["id"], "--text", "先备份", "--json")["lessons"]
    assert new["id"] in think("confirm", new["id"])
    assert think("brief").splitlines()[1:] == ["- 先备份"]
    assert [lesson["sightings"] for lesson in think("brief", "--json")] == [2]
    think("retire", new["id"])
    assert think("list", "--json") == []
    assert think("undo", "--json") == {"change": "retired", "undone": True, "lessons": [new]}
    assert "先备份" in think("list", "--lang", "zh")


def test_retiring_the_stale_can_be_repeated(world, think):
    write_think(world, ANCIENT)
    assert [lesson["text"] for lesson in think("retire", "--stale", "--json")["lessons"]] == ["ancient"]
    assert think("retire", "--stale", "--json")["lessons"] == []


def test_a_secret_needs_yes_and_is_never_printed(think):
    assert "--yes" in think("add", f"key {SECRET}", code=3)
    printed = think("add", f"key {SECRET}", "--yes") + think("list") + think("brief") + think("undo")
    assert printed.count("key sk-***") == 4 and SECRET not in printed


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "required"),
        (("retire",), "required"),
        (("confirm", ""), "no lesson with the id"),
        (("edit", "feed", "--text", "x"), "no lesson with the id 'feed'"),
        (("add", " "), "empty"),
        (("undo",), "nothing to undo"),
        (("add", "x", "--read-only"), "Read-only"),
    ],
)
def test_an_error_is_one_line_and_changes_nothing(world, think, words, cause):
    path = write_think(world, ANCIENT)
    [line] = think(*words, code=3).splitlines()
    assert cause in line and path.read_text() == ANCIENT


def test_an_unreadable_file_is_not_an_empty_list(world, think):
    (world.data / "think.md").mkdir(parents=True)
    assert "not a regular file" in think("list", "--json", code=3)


def test_sofagent_reads_back_what_we_write(world):
    modules = Path(tool("sofagent", "sofagent-audit")).parents[1]
    for name in "core", "harness":
        assert json.loads((modules / "@sofagent" / name / "package.json").read_text())["version"] == "1.4.8"
    write_think(world, entry("misspelt；retired", 3), entry("kept", 2))
    changes.reword(world.services, lessons(world)["misspelt"].id, "reworded")
    changes.retire(world.services, lessons(world)["retired"].id)
    changes.confirm(world.services, lessons(world)["kept"].id)
    changes.add(world.services, "先备份再迁移")
    argv = [program("node"), "-e", READ_BACK, world.repo]
    done = subprocess.run(argv, cwd=modules.parent, env=world.env, capture_output=True, check=True)
    read = json.loads(done.stdout)
    expected = [
        ("2026-12-22", "- #教训: reworded"),
        ("2026-12-23", "- #教训: kept"),
        ("2026-12-25", "- #教训: kept [用户确认]"),
        ("2026-12-25", "- #教训: 先备份再迁移 [用户确认]"),
    ]
    assert [(each["date"], each["conclusion"]) for each in read["summary"]] == expected
    assert all(line in read["prompt"] for _date, line in expected) and "retired" not in read["prompt"]
