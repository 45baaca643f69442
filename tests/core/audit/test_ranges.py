"""Ranges: what stays in their history, and those that hold nothing."""

import pytest

from sofagent_tui.core.audit.engine import waivers
from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.run import audit
from tests.support.auditing import MESSAGE, found

TOKEN, OTHER = (f'CLIENT = "gh{"p"}_{start}8Zq2Lm9Xv4Tn7Rb1Kc5Wd3Yf6Hs0Jg2Pa"\n' for start in ("Ak", "Bu"))


@pytest.fixture(autouse=True)
def first(world):
    return world.commit(MESSAGE, {"README.md": "x\n"})


def test_a_secret_that_a_later_commit_removes_fails_the_range(world, first):
    added = world.commit(MESSAGE, {".env": "A=1\n", "client.py": TOKEN, "run.sh": "chmod 777 x\n"})
    world.commit(MESSAGE, {".env": "A=1\nB=2\n", "client.py": "import os\n" + TOKEN})
    world.commit(MESSAGE, {".env": None, "client.py": "import os\n", "run.sh": None})
    report = audit(world.services, f"{first}..HEAD")
    assert [each[:4] for each in report.findings] == [
        ("A1", "fail", ".env", None),
        ("A2", "fail", "client.py", None),
    ]
    assert all(added[:12] in each.message for each in report.findings)
    for rule, path in ("A1", ".env"), ("A2", "client.py"):
        waivers.waive(world.services, rule, path, "rotated", 60, "operator")
    assert audit(world.services, f"{first}..HEAD").verdict == "pass"


def test_a_secret_that_stays_is_told_once_and_the_one_it_replaced_too(world, first):
    world.commit(MESSAGE, {"client.py": OTHER})
    world.commit(MESSAGE, {"client.py": TOKEN})
    world.commit(MESSAGE, {"client.py": "import os\n" + TOKEN})
    assert found(audit(world.services, f"{first}..HEAD"), "A2") == [
        ("fail", "client.py", 2),
        ("fail", "client.py", None),
    ]


def test_a_merge_answers_for_the_history_that_it_brings_in(world):
    world.git("switch", "--quiet", "--create", "side")
    world.commit(MESSAGE, {"client.py": TOKEN})
    world.commit(MESSAGE, {"client.py": "import os\n"})
    world.git("switch", "--quiet", "main")
    world.git("merge", "--quiet", "--no-ff", "--message", MESSAGE, "side")
    assert found(audit(world.services), "A2") == [("fail", "client.py", None)]
    alone = audit(world.services, "HEAD^!")
    assert (alone.verdict, alone.commit) == ("pass", world.git("rev-parse", "HEAD"))


@pytest.mark.parametrize("target", ["HEAD..HEAD", "main..", "..", "main...HEAD"])
def test_a_range_with_no_commit_says_so_and_stores_nothing(world, target):
    world.commit(MESSAGE, {"cart.py": ""})
    for more in [], ["--each"]:
        done = world.run("audit", target, *more)
        assert (done.returncode, done.stdout) == (0, "") and "holds no commit" in done.stderr
    assert audit(world.services, staged=True).is_of_nothing
    assert latest_reports(world.services) == ([], [])
