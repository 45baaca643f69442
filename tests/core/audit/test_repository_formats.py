"""A commit that skipped the audit is noticed, however the repository keeps its objects and references."""

import shutil
import time

import pytest

from sofagent_tui.core.audit.reports.coverage import head_of
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.doctor.repository import check_commits, commits_stamp
from tests.support.auditing import MESSAGE
from tests.support.needs import tool_file


@pytest.mark.parametrize("flag", ["--object-format=sha256", "--ref-format=reftable"])
def test_an_unaudited_commit_is_noticed(world, monkeypatch, flag):
    world.env["PATH"] = f"{tool_file('git', 'bin/git').parent}:{world.env['PATH']}"
    monkeypatch.setenv("PATH", world.env["PATH"])
    shutil.rmtree(world.repo / ".git")
    world.git("init", "--quiet", "--template=", flag)
    world.commit(MESSAGE, {"cart.py": ""})
    world.now = time.time()
    audit(world.services)
    before = commits_stamp(world.services)
    assert not check_commits(world.services).faults
    skipped = world.commit(MESSAGE, {".env": "A=1\n"})
    assert head_of(world.services) == skipped and commits_stamp(world.services) != before
    assert [fault.message for fault in check_commits(world.services).faults] == [
        f"no audit saw {skipped[:7]} {MESSAGE}"
    ]
    assert [each["verdict"] for each in world.json("audit", "--since", "1d")] == ["pass", "fail"]
    assert not check_commits(world.services).faults
