"""`audit --format sarif`, against the official schema."""

import json
from urllib.parse import unquote

import pytest
from jsonschema import FormatChecker, validators

from sofagent_tui.core.audit.reports.sarif import FINGERPRINT
from sofagent_tui.tui.cli import main
from tests.support.auditing import MESSAGE, configure
from tests.support.needs import tool_file

PASSWORD = "Zq2Lm9Xv4" + "Tn7Rb1Kc5"
ODD = "脚本/set up #1 100%.sh"


@pytest.fixture
def sarif(world, capsys):
    schema = json.loads(
        tool_file("sarif", "node_modules/@microsoft/sarif-multitool-linux/sarif-2.1.0.json").read_bytes()
    )
    validator = validators.validator_for(schema)(schema, format_checker=FormatChecker())
    assert not validator.is_valid({"version": "2.1.0", "runs": [{"tool": {"driver": {}}}]})

    def command(*words):
        code, said = main(["audit", *words, "--format", "sarif"]), capsys.readouterr().out
        validator.validate(log := json.loads(said))
        assert PASSWORD not in said
        return code, log["runs"][0]

    world.commit(MESSAGE, {"README.md": "x\n"})
    world.git("tag", "start")
    return command


def place(result):
    (location,) = result["locations"]
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical.get("region", {}).get("startLine")


def fingerprints(run):
    return [result["partialFingerprints"][FINGERPRINT] for result in run["results"]]


def test_findings_have_their_place_their_rules_help_and_their_waiver(world, sarif, capsys):
    code, run = sarif()
    assert (code, run["results"]) == (0, [])
    notes = run["invocations"][0]["toolExecutionNotifications"]
    assert [note["associatedRule"]["id"] for note in notes] == ["A3", "A7", "A8"]

    world.commit("[{x}]", {ODD: "true\nchmod 777 x\n", "a.txt": "", "db.yml": f"password: {PASSWORD}\n"})
    configure(world, "audit:\n  rules: {a4: false}\n")
    main(["findings", "waive", "A18", "a.txt", "--reason", "a fixture"])
    capsys.readouterr()
    code, run = sarif("--lang", "zh")
    results = {result["ruleId"]: result for result in run["results"]}
    assert code == 2 and results.keys() == {"A2", "A5", "A18", "A19", "A22", "config"}
    assert [results[rule]["level"] for rule in ("A22", "A5")] == ["error", "warning"]
    uri, line = place(results["A22"])
    assert (unquote(uri), line) == (ODD, 2) and uri.isascii() and not {" ", "#"} & set(uri)
    assert place(results["A5"]) == (".", None)
    assert results["A5"]["message"]["text"].endswith(r"is a placeholder: '\[{{x}}\]'.")
    assert [each["justification"] for r in run["results"] for each in r["suppressions"]] == ["a fixture"]
    for rule, result in results.items():
        described = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert described["id"] == rule
        assert len(described["help"]["text"]) > len(described["fullDescription"]["text"]) > 20


def test_a_fingerprint_outlasts_moved_lines_and_new_neighbours(world, sarif):
    world.commit(MESSAGE, {"run.sh": "chmod 777 x\nchmod 777 y\nchmod 777 y\n"})
    before = fingerprints(sarif("start..HEAD")[1])
    assert len(set(before)) == 3
    world.commit(MESSAGE, {"run.sh": "chmod 777 w\n\n  chmod 777 x\nchmod 777 y\nchmod 777 y\n"})
    new, *after = fingerprints(sarif("start..HEAD")[1])
    assert after == before and new not in before
    _code, run = sarif("start..HEAD", "--each")
    assert fingerprints(run)[:4] == [*before, new]
    assert run["results"][-1]["properties"]["commit"] == world.git("rev-parse", "HEAD")


def test_a_fingerprint_tells_nothing_of_a_password(world, sarif):
    seen = []
    for password in PASSWORD, PASSWORD[::-1]:
        world.commit(MESSAGE, {"db.yml": f"password: {password}\n"})
        seen += fingerprints(sarif()[1])
    assert len(seen) == 2 and seen[0] == seen[1]
