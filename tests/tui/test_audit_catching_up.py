"""The Audit pane: auditing all that is unaudited, wide rows, and copying a report."""

import threading

import pytest

from sofagent_tui.core.audit import run
from sofagent_tui.core.base.times import DAY
from tests.support.world import NOW, PATIENCE


@pytest.fixture
def shas(world):
    made = []
    for days, files in enumerate(
        ({"cart.py": "a = 1\n"}, {"a.txt": ""}, {"cart.py": "a = 2\n", ".env": "A=1"})
    ):
        world.env |= {
            "GIT_COMMITTER_DATE": f"{NOW - (3 - days) * DAY:.0f} +0800",
            "GIT_AUTHOR_NAME": "Agent 7",
        }
        made.append(world.commit(f"Take step {days} of the cart", files))
    return made


async def test_one_key_audits_what_no_audit_saw_and_can_stop(world, shas, monkeypatch):
    second, judge = threading.Event(), run.Auditor.judge

    def held(self, change, **options):
        assert change.head.sha == shas[0] or second.wait(PATIENCE)
        return judge(self, change, **options)

    monkeypatch.setattr(run, "_BATCH_SECONDS", 0)
    monkeypatch.setattr(run.Auditor, "judge", held)
    async with world.panel("audit", (160, 48)) as ui:
        await ui.see("a audits the recent commits")
        await ui.pilot.press("a")
        await ui.see("auditing: 1 of 3")
        await ui.pilot.press("a")
        second.set()
        await ui.see("Audited 2 commits: 1 pass, 1 warn, 0 fail.")
        await ui.see("1 of 3 commits unaudited")
        await ui.press("a")
        await ui.see("Audited 1 commit: 0 pass, 0 warn, 1 fail.")
        await ui.see(f"12-24 14:00  ✗ fail  {shas[2][:7]}  Take step 2")
        assert [report.commit for report in ui.app.pane.list.items] == shas[::-1]
        assert ui.app.pane.list.selected.commit == shas[2]
        assert "Agent 7" in next(line for line in ui.screen.split("\n") if f"{shas[0][:7]}  Take" in line)
        assert [day[1:] for day in ui.app.pane.sifted.days[-4:]] == [
            (1, 0, 0),
            (0, 1, 0),
            (0, 0, 1),
            (0, 0, 0),
        ]
        await ui.press("a")
        await ui.see("No recent commit is left to audit.")


async def test_a_copied_report_has_its_verdict_and_the_signs_of_its_diff(world, shas):
    run.audit(world.services)
    async with world.panel("audit", (120, 48)) as ui:
        await ui.see("a = 2")
        lines = ui.app.pane.copied().split("\n")
        assert lines[0] == "✗ fail" and lines[-2:] == ["-a = 1", "+a = 2"]


async def test_with_the_hook_connected_the_empty_pane_no_longer_advises_it(world):
    assert world.run("connect", "git").returncode == 0
    async with world.panel("audit") as ui:
        await ui.see("No audit yet. Each new commit gets one")
        assert "connect git" not in ui.screen
