"""Imported rules, held against what the real CLIs make of the originals."""

import json
import subprocess

import pytest

from tests.support.agents import Claude, Codex

RULES = """
prefix_rule(["ship"])
prefix_rule(["ship", ["eu", "us"]], "prompt")
prefix_rule(pattern=["ship", "us", "--all"], decision="forbidden", justification="Never")
prefix_rule(pattern=["stage", "a b"], decision="allow")
"""
STATES = {"allow": "passed", "prompt": "parked", "forbidden": "refused", None: "parked"}


def test_codexs_own_checker_agrees_with_the_imported_rules(world):
    codex, file = Codex(world), world.write(world.home / ".codex/rules/default.rules", RULES)
    assert world.run("rules", "import", "codex", "--yes").returncode == 0
    theirs, ours = [], []
    for words in (
        ["ship", "x"],
        ["ship", "eu"],
        ["ship", "us", "--all"],
        ["stage", "a b"],
        ["stage", "a", "b"],
    ):
        argv = [*codex.argv, "execpolicy", "check", "--rules", file, "--", *words]
        checked = subprocess.run(argv, env=world.env, capture_output=True, check=True)
        theirs.append(STATES[json.loads(checked.stdout).get("decision")])
        line = " ".join(f"'{word}'" for word in words)
        ours.append(json.loads(world.run("explain", line, "--vendor", "codex", "--json").stdout)[0]["state"])
    assert ours == theirs and set(theirs) == {"passed", "parked", "refused"}


@pytest.mark.parametrize(("rule", "status"), [("Edit(made)", "new"), ("Write(made)", "skipped")])
def test_only_a_rule_on_files_that_claude_follows_is_offered(world, rule, status):
    claude = Claude(world)
    claude.set_up(allow=[rule])
    claude.run(claude.write("made", "text"))
    (offer,) = json.loads(world.run("rules", "import", "claude", "--dry-run", "--json").stdout)
    assert (offer["status"], (world.repo / "made").exists()) == (status, status == "new")
