"""A7, A8, A14 and A15: the gate's record, task logs and the active workflow."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.times import DAY, HOUR, iso
from tests.support.auditing import EXTENDED, MESSAGE, configure, found
from tests.support.calls import claude_payload, hook_reply, record, start_hook

WORKFLOW = """\
nodes:
  - id: intake
    actions: [register]
    knowledgeDomain: {include: [orders], exclude: [hr]}
  - id: refund
    actions: [退款]
    knowledgeDomain: {include: [payments]}
"""


class Work:
    """A commit an hour ago, and a staged change to `cart.py` and `package.json` now."""

    def __init__(self, world):
        self.world = world
        world.env["GIT_COMMITTER_DATE"] = f"{world.now - HOUR:.0f} +0800"
        world.commit(MESSAGE, {"src/cart.py": "a = 1\n", "package.json": "{}\n"})
        configure(world, EXTENDED)
        self.stage({"src/cart.py": "a = 2\n", "package.json": '{"a": 1}\n', "src/fresh.py": ""})

    def stage(self, files):
        for path, text in files.items():
            self.world.write(path, text)
        self.world.git("add", "--", *files)

    def read(self, path, **fields):
        record(self.world, "Read", {"file_path": path}, reads=[self.world.repo / path], **fields)

    def edit(self, path, **fields):
        record(self.world, "Edit", {"file_path": path}, writes=[self.world.repo / path], **fields)

    def run(self, command, **fields):
        record(self.world, "Bash", command, **{"state": "approved", **fields})

    def log(self, name, text):
        os.utime(self.world.write(f".sofagent/task/logs/{name}", text), (self.world.now - 60,) * 2)

    def operations(self, *entries, ago=60):
        rows = ({"ts": iso(self.world.now - ago), **entry} for entry in entries)
        self.log("task.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def activate(self, text=WORKFLOW):
        self.world.write(".sofagent/orchestrator/workflows/workflow.yml", text)

    def flagged(self, rule):
        """The files that a rule flags, or None if it is unchecked."""
        report = audit(self.world.services, staged=True)
        return (
            None if rule in dict(report.unchecked) else [file for _level, file, _line in found(report, rule)]
        )


@pytest.fixture
def work(world):
    return Work(world)


def test_without_a_record_of_this_work_the_rules_are_unchecked(work, world):
    work.activate()
    work.run("ls", at=world.now - 2 * HOUR)
    work.run("ls", cwd=str(world.home))
    work.operations({"op": "read", "file": "src/cart.py"}, ago=3 * DAY)
    assert [work.flagged(rule) for rule in ("A7", "A8", "A14")] == [None] * 3


def test_a_record_of_other_work_says_nothing_about_this_change(work):
    work.log("2026-12-25.md", "## 13:10:00 — Tidy the wiki\n- Read docs/wiki.md, then changed it\n")
    work.operations({"op": "write", "file": "docs/wiki.md"})
    work.read("src/cart.py")
    work.edit("docs/wiki.md")
    work.run("git log --grep commit", at=work.world.now - HOUR / 2)
    assert (work.flagged("A7"), work.flagged("A8")) == (None, None)
    work.run("git add -A && git commit -m 'Round the totals'")
    assert (work.flagged("A7"), work.flagged("A8")) == (["package.json"], ["package.json"])


def test_in_a_range_only_the_files_on_record_are_judged(work, world):
    world.env["GIT_COMMITTER_DATE"] = f"{world.now:.0f} +0800"
    world.git("commit", "--quiet", "--message", "A person's change", "package.json")
    work.edit("src/cart.py")
    world.git("commit", "--quiet", "--message", "An agent's change")
    report = audit(world.services, "HEAD~2..HEAD")
    assert found(report, "A7") == [("warn", "src/cart.py", None)]
    assert dict(report.unchecked)["A7"] == "there is no record of the work on package.json"


def test_a_read_before_the_edit_counts_even_from_before_the_last_commit(work, world):
    work.read("src/cart.py", at=world.now - 2 * HOUR)
    work.edit("src/cart.py")
    assert work.flagged("A7") == ["package.json"]


@pytest.mark.parametrize("fields", [{"state": "denied"}, {"outcome": "failed"}, {"session": "another"}])
def test_a_read_that_did_not_happen_or_was_not_this_agents_does_not_count(work, fields):
    work.read("src/cart.py", **fields)
    work.edit("src/cart.py")
    assert "src/cart.py" in work.flagged("A7")


def test_the_gate_outweighs_the_agents_own_account(work):
    work.operations({"op": "read", "file": "src/cart.py"}, {"op": "execute", "context": "npm test"})
    work.edit("src/cart.py")
    work.edit("package.json")
    work.read("src/cart.py")
    assert (work.flagged("A7"), work.flagged("A8")) == (["package.json", "src/cart.py"], ["package.json"])


def test_the_real_hook_leaves_the_evidence(world):
    world.commit(MESSAGE, {"cart.py": "a = 1\n", "tax.py": "b = 1\n", "ship.py": "c = 1\n"})
    calls = [("Read", {"file_path": str(world.repo / "cart.py")}), ("Bash", "cat ship.py")]
    for name in "cart.py", "tax.py", "ship.py":
        calls.append(("Edit", {"file_path": str(world.repo / name), "old_string": "1", "new_string": "2"}))
    for number, call in enumerate(calls):
        hook_reply(start_hook(world, claude_payload(world, *call, tool_use_id=f"t{number}"), "--wait", "1"))
    world.commit(MESSAGE, {"cart.py": "a = 2\n", "tax.py": "b = 2\n", "ship.py": "c = 2\n"})
    assert found(audit(world.services), "A7") == [("warn", "tax.py", None)]


@pytest.mark.parametrize("name", ["2026-12-25.md", "2026-12/2026-12-25.md", "notes.md"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16", "gb18030"])
def test_markdown_logs_in_both_layouts(work, name, codec):
    text = "## 13:10:00 — 修正购物车\r\n- 读取src/cart.py，然后修改 package.json\r\n- 未读取 package.json\r\n"
    work.log(name, text.encode(codec))
    assert (work.flagged("A7"), work.flagged("A8")) == (["package.json"], ["package.json"])
    work.log(name, (text + "- Read `package.json`; ran npm test.").encode(codec))
    assert (work.flagged("A7"), work.flagged("A8")) == ([], [])


def test_a_bad_log_is_a_problem_and_the_rest_counts(work, world):
    work.log("2026-12/ops.jsonl", f'[1\n{{"op": "read", "file": "{world.repo}/src/cart.py"}}\n{{"op": 3}}')
    os.mkfifo(pipe := world.data / "task/logs/pipe.md")
    os.utime(pipe, (world.now,) * 2)
    problems = []
    assert found(audit(world.services, staged=True, problems=problems), "A7") == [
        ("warn", "package.json", None)
    ]
    assert [(os.path.basename(each.file), each.line) for each in problems] == [
        ("ops.jsonl", 1),
        ("pipe.md", None),
    ]


def test_no_log_makes_up_a_read(work):
    values = (
        st.none() | st.integers() | st.text(max_size=9) | st.sampled_from(["read", "execute", "9999-1-1"])
    )

    @settings(max_examples=25)
    @given(st.lists(st.dictionaries(st.sampled_from(["ts", "op", "file", "context"]), values)), st.binary())
    def check(entries, notes):
        work.operations({"op": "write", "file": "src/cart.py"}, *entries)
        work.log("notes.md", notes)
        assert work.flagged("A7") == ["package.json", "src/cart.py"]

    check()


@pytest.mark.parametrize(
    ("command", "fields", "verified"),
    [
        ("npm test", {}, True),
        ("cd web && CI=1 npm run build 2>&1 | tail", {"outcome": "ok"}, True),
        (".venv/bin/python -m pytest -q", {}, True),
        ("echo npm test", {}, False),
        ("git commit -m 'run npm test'", {}, False),
        ("pytest --version", {}, False),
        ("npm test", {"outcome": "failed"}, False),
        ("npm test", {"state": "expired"}, False),
    ],
)
def test_only_a_test_or_build_that_ran_verifies(work, command, fields, verified):
    work.run("npm test")
    work.edit("package.json")
    work.run(command, **fields)
    assert work.flagged("A8") == ([] if verified else ["package.json"])


def test_the_operators_own_test_command_verifies(work, world):
    configure(world, "audit: {testPatterns: ['./ci/check']}")
    work.run("./ci/check --all")
    assert work.flagged("A8") == []


def test_knowledge_outside_the_domain(work):
    pages = [
        f".sofagent/knowledge/{page}" for page in ("hr/pay.md", "orders/1.md", "payments/1.md", "index.md")
    ]
    for page in *pages, "docs/knowledge/hr.md":
        work.read(page)
    assert work.flagged("A14") is None
    work.activate()
    assert work.flagged("A14") == pages[:1]
    work.read(pages[2], subagent="intake")
    work.operations({"op": "read", "file": "knowledge/entities/老板.md"})
    assert work.flagged("A14") == [pages[0], pages[2], "knowledge/entities/老板.md"]


def test_a_node_that_may_read_everything(work):
    work.activate(WORKFLOW.replace("[payments]", "['*']"))
    work.run("ls")
    assert work.flagged("A14") == [".sofagent/orchestrator/workflows/workflow.yml"]


def test_undeclared_actions_in_code_and_not_in_prose(work, world):
    work.activate()
    code = (
        'run({ action: "register" });\nrun({ action: "wire_money" });\n// action: "old"\nperform("退款");\n'
    )
    work.stage(
        {
            "pay.js": code + 'const form = <form action="search">;\nconst transaction = "open";\n',
            "steps.yml": "- action: delete_all\n- name: action: none\n",
            "README.md": 'action: "celebrate"\nNext action: call the bank\n',
            "cli.py": 'add("--all", action="store_true")\n',
        }
    )
    assert found(audit(world.services, staged=True), "A15") == [
        ("warn", "pay.js", 2),
        ("warn", "steps.yml", 1),
    ]


@pytest.mark.parametrize("text", ["nodes: [", "nodes:\n  - id: intake\n"])
def test_a_workflow_that_is_broken_or_declares_nothing_is_no_pass(work, world, text):
    work.activate(text)
    report = audit(world.services, staged=True)
    assert "A15" in report.fired and "A15" in dict(report.unchecked)
