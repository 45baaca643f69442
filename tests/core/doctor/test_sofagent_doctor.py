"""sofagent's own doctor, and ours on what the real sofagent sets up."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.doctor.sofagent_doctor import parse, run_their_doctor
from tests.support.doctor import own_path, results, trouble
from tests.support.hub import contents
from tests.support.needs import program, sample
from tests.support.sofagent import Sofagent


@pytest.fixture
def sofagent(world):
    real = Sofagent(world).init()
    for n in range(2):
        assert real.commit(f"feat: add cart{n}.js", {f"cart{n}.js": "export const total = 0;\n"})
    world.settings(f"sofagent: {{audit_command: {real.program}}}")
    return real


def titled(found):
    return {result.title: result for result in found}


def test_on_a_healthy_real_install_only_its_own_false_alarm_is_red(world, sofagent, monkeypatch):
    raw = sofagent.run("--doctor")
    assert raw.returncode == 1 and "❌ 1 项失败" in raw.stdout
    before = contents(world.home)
    found = run_their_doctor(world.services)
    assert contents(world.home) == before
    assert len(found) == len(re.findall("^── ", raw.stdout, re.MULTILINE)) - 1
    assert [result.title for result in found if result.status == "fail"] == []
    alarms = [result.title for result in found if result.message.startswith("known false alarm")]
    assert alarms == ["版本一致性", "dist 完整性检查"]

    node = program("node")
    (own_path(world, monkeypatch) / "node").symlink_to(node)
    monkeypatch.setenv("NODE_PATH", sofagent.env["NODE_PATH"])
    ours = results(world)
    assert trouble(ours) == {}
    assert ours["git.hook"].message == "sofagent's hook is in place"
    assert ours["git.commits"].message == "2 commits, all audited"


def test_a_real_fault_shows_in_its_section_and_in_our_check(world, sofagent):
    world.write(sofagent.data / "knowledge/entities/a.md", "no front matter\n")
    (world.home / ".sofagent-key").chmod(0o644)
    theirs, ours = titled(run_their_doctor(world.services)), results(world)
    for title, check in ("Ontology 完整性检查", "knowledge.entities"), ("凭据文件权限", "data.keys"):
        assert theirs[title].status in ("warn", "fail") and theirs[title].fix
        assert ours[check].status in ("warn", "fail")


def test_the_sample_keeps_continuations_and_fixes():
    found = titled(parse(sample("sofagent-1.4", "output", "doctor-final.txt").read_text()))
    assert [title for title, r in found.items() if r.status != "ok"] == [
        "未审计 commit 扫描",
        "daemon 守护状态",
    ]
    (fault,) = found["未审计 commit 扫描"].faults
    assert "b9cc4a5 build" in fault.message and fault.fix.startswith("sofagent-audit --verify-commit")
    assert "规范先行覆盖率（纯展示）" in found and len(found) == 13


def test_a_false_alarm_hides_no_other_failure_of_its_section():
    (result,) = parse("── dist ──\n  ❌ ⚠️ 未建立 dist 基线哈希\n  \x1b[31m❌ 哈希不符\x1b[0m\n  💡 重装\n")
    assert (result.status, result.message, result.fix) == ("fail", "哈希不符", "重装")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("no-such-program", "no-such-program is not installed"),
        ("/bin/sh -c 'echo old node >&2; exit 9'", r"no report \(exit 9\): old node"),
        ("/bin/sh -c 'echo ✅ half; exit 137'", "no report"),
        ("/bin/sh -c :", "no report"),
    ],
)
def test_no_report_is_an_error(world, command, words):
    world.settings(f'sofagent: {{audit_command: "{command}"}}')
    with pytest.raises(UserError, match=words):
        run_their_doctor(world.services)


@given(
    st.lists(st.sampled_from(["── a ──", "── [b]──", "✅", "⚠️  w", "❌ f", "修复：x", ""]) | st.text("ab─ "))
)
def test_no_failure_is_lost_from_any_text(lines):
    found = parse("\n".join(lines))
    assert sum(fault.level == "fail" for r in found for fault in r.faults) == lines.count("❌ f")
    assert len({result.id for result in found}) == len(found)
