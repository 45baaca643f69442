"""`rules` and `rules import`."""

import json
import os

import pytest

from sofagent_tui.tui.cli import main


@pytest.fixture
def run(world, capsys):
    def command(*words):
        code = main(["rules", *words])
        return code, *capsys.readouterr()

    return command


def allow(world, file, *entries, ask=()):
    world.write(file, json.dumps({"permissions": {"allow": entries, "ask": ask}}))


def test_imported_rules_do_what_claudes_did(world, run, verdict):
    entries = (
        "Bash(git:*)",
        "Bash(npm run *)",
        "Bash(make check)",
        "Read(//opt/docs/**)",
        "mcp__docs",
        "WebSearch",
    )
    allow(world, "../.claude/settings.json", *entries, ask=["Bash(git push:*)"])
    assert run("import", "claude", "--yes")[0] == 0
    lines = {
        "git commit": "passed",
        "git push": "parked",
        "npm run a": "passed",
        "make check": "passed",
        "make check a": "parked",
    }
    assert {line: verdict(line).state for line in lines} == lines
    assert [verdict({"file_path": "/opt/docs/a"}, tool).state for tool in ("Read", "Write")] == [
        "passed",
        "parked",
    ]
    assert [verdict({}, tool).state for tool in ("mcp__docs__a", "mcp__docs2__a")] == ["passed", "parked"]
    assert "nothing to import" in run("import", "claude", "--yes")[1]
    listed = json.loads(run("--json")[1])
    assert (len(listed), listed[0]["line"], listed[0]["command"]) == (7, 2, ["git"])
    assert "commands that start with `npm run`" in run()[1]


def test_an_ask_rule_that_has_no_equal_is_widened_and_not_lost(world, run, verdict):
    asks = ["Bash(git push * --force)", "WebFetch(https://example.com/*)"]
    allow(world, "../.claude/settings.json", "Bash(git:*)", "WebFetch", ask=asks)
    run("import", "claude", "--yes")
    assert verdict("git push origin --force").state == verdict({}, "WebFetch").state == "parked"
    assert verdict("git commit").state == "passed"


def test_what_has_no_equal_is_skipped_with_a_reason(world, run):
    entries = (
        "Write(src/**)",
        "WebFetch(domain:)",
        "mcp__*",
        "Bash(git * main)",
        "Bash(a && b)",
        "Bash(a 'b)",
        "Bash()",
        7,
        "Bash(:*)",
    )
    allow(world, "../.claude/settings.json", *entries)
    offers = json.loads(run("import", "claude", "--yes", "--json")[1])
    assert [(offer["status"], bool(offer["reason"])) for offer in offers] == [("skipped", True)] * 9
    assert not os.path.exists(world.own.settings)


def test_a_repositorys_file_is_shown_as_one_and_holds_only_there(world, run):
    allow(world, ".claude/settings.json", "Bash(curl:*)")
    for flags in ["--dry-run", "--yes"], [], ["--yes", "--read-only"]:
        code, shown, _errors = run("import", "claude", *flags)
        assert "the repository's own file" in shown and "`curl`" in shown
        assert code == (0 if "--dry-run" in flags else 3) and not os.path.exists(world.own.settings)
    _code, shown, errors = run("import", "claude", "--yes", "--json")
    (offer,) = json.loads(shown)
    assert (offer["status"], offer["repository"], offer["rule"]["workspace"]) == (
        "added",
        True,
        [str(world.repo)],
    )
    assert "the repository's own file" in errors


@pytest.mark.parametrize("text", ["{", '{"permissions": 1}', '{"permissions": {"ask": "Bash"}}'])
def test_a_file_that_cannot_be_read_stops_the_import(world, run, text):
    allow(world, "../.claude/settings.json", "Bash(git:*)")
    world.write(".claude/settings.local.json", text)
    code, _shown, errors = run("import", "claude", "--yes")
    assert code == 3 and "settings.local.json" in errors and not os.path.exists(world.own.settings)


def test_broken_settings_are_not_listed_as_no_rules(world, run):
    world.settings("rules:\n  - {action: pas, tool: Bash}\n")
    code, _shown, errors = run()
    assert code == 3 and "config.yml:2" in errors
