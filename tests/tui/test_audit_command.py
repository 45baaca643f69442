"""`audit`, `findings` and `config`, as scripts and people use them."""

import json
import sqlite3
import subprocess
import sys

import pytest

from sofagent_tui.tui.cli import main
from tests.support.auditing import MESSAGE, configure


@pytest.fixture
def run(world, capsys):
    def command(*words):
        code, said = main(list(words)), capsys.readouterr()
        return code, json.loads(said.out) if "--json" in words and said.out else said.out + said.err

    return command


def test_exit_codes_and_json(world, run):
    world.commit(MESSAGE, {"README.md": "x"})
    world.commit(MESSAGE, {"a.txt": "x"})
    world.commit(MESSAGE, {"run.sh": "true\nchmod 777 x\n"})
    codes = [run("audit", *words)[0] for words in (["HEAD~2"], ["HEAD~1"], ["HEAD~1", "--strict"], [])]
    assert codes == [0, 1, 2, 2]
    _code, report = run("audit", "HEAD~2..HEAD", "--json", "--task", "Add run.sh and a.txt")
    assert (report["verdict"], report["unchecked"]) == ("fail", ["A7", "A8"])
    assert [[each[key] for key in ("rule", "level", "file", "line")] for each in report["findings"]] == [
        ["A22", "fail", "run.sh", 2],
        ["A18", "warn", "a.txt", None],
    ]


@pytest.mark.parametrize(
    "words",
    [
        *(f"audit {words}" for words in ("nope", "HEAD --staged", "--wrong", "--commit-msg missing")),
        *(
            "findings",
            "findings waive A1 x",
            "findings waive A1 x --reason r --for soon",
            "findings revoke A1 x",
        ),
        *("findings waive A1 x --reason r --read-only", "config accept --read-only", "config"),
    ],
)
def test_what_cannot_run_exits_3_with_one_line(world, run, words):
    world.commit(MESSAGE, {"README.md": "x"})
    code, said = run(*words.split())
    assert (code, said.count("\n")) == (3, 1) and "internal error" not in said


def test_read_only_audits_and_stores_nothing(world, run):
    world.commit(MESSAGE, {".env": "A=1"})
    assert run("audit", "--read-only")[0] == 2
    assert not (world.home / ".sofagent-tui").exists()


def test_a_waived_finding_is_shown_as_waived(world, run):
    world.commit(MESSAGE, {".env": "A=1"})
    assert run("findings", "waive", "A1", ".env", "--reason", "only a port", "--for", "2h")[0] == 0
    code, said = run("audit")
    assert code == 0 and "waived" in said and "only a port" in said
    (waiver,) = run("findings", "waivers", "--json")[1]
    assert run("audit", "--json")[1]["findings"][0]["waived"]["expires_at"] == waiver["expires_at"]
    assert (run("findings", "revoke", "A1", ".env")[0], run("audit")[0]) == (0, 2)
    with sqlite3.connect(world.store.path) as db:
        kinds = db.execute("SELECT kind FROM ledger WHERE kind LIKE 'finding.%' ORDER BY seq").fetchall()
    assert kinds == [("finding.waived",), ("finding.revoked",)]


def test_config_accept_says_what_it_lets_through(world, run):
    world.commit(MESSAGE, {"a.txt": "x"})
    assert run("audit")[0] == 1
    configure(world, "audit:\n  rules: {a18: false}\n  extendedRules: true\n")
    said = run("audit", "--lang", "zh")[1]
    assert "A18 被关闭" in said and "config.yml:3" in said
    assert run("config", "accept", "--json")[1]["loosened"] == ["A18 is switched off"]
    assert run("audit")[0] == 0


def test_it_loads_no_heavy_library(world):
    world.commit(MESSAGE, {"README.md": "x"})
    heavy = "{'git', 'textual', 'rich', 'yaml', 'pathspec'}"
    script = (
        f"import sys\nfrom {main.__module__} import main\nprint(main(['audit']), {heavy} & {{*sys.modules}})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("0 set()\n")
