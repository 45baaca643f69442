"""Commits that were audited more than once: one row, one alarm, and no evidence hidden."""

import pytest

from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.doctor.served import _failed_audits


@pytest.fixture
def again(world):
    """Audits a minute later than the last time."""
    world.commit("Add the cart", {"cart.py": "a = 1\n"})
    world.commit("Add the settings", {".env": "A=1"})

    def run(target="HEAD"):
        world.now += 60
        return audit(world.services, target)

    return run


def listed(ui):
    return [report.id for report in ui.app.pane.list.items]


async def test_a_commit_that_failed_thrice_is_one_alarm_and_one_row(world, again):
    clean, first, _second, last = again("HEAD~1"), again(), again(world.git("rev-parse", "HEAD")), again()
    assert len(_failed_audits(world.services)) == 1
    async with world.panel("overview") as ui:
        await ui.see("1 audit failed")
        await ui.press("4")
        await ui.see("Add the cart")
        assert listed(ui) == [last.id, clean.id]
        await ui.press("j")
        ui.app.pane.reveal(first.id)
        await ui.settle()
        assert ui.app.pane.list.selected.id == last.id


async def test_a_later_pass_ends_the_alarm_and_both_keep_their_rows(world, again):
    failed = again()
    assert world.run("findings", "waive", "A1", ".env", "--reason", "a sample", "--for", "1w").returncode == 0
    passed = again()
    assert (failed.verdict, passed.verdict, _failed_audits(world.services)) == ("fail", "pass", [])
    async with world.panel("audit") as ui:
        await ui.see("Add the settings")
        assert listed(ui) == [passed.id, failed.id]


async def test_a_repeat_that_was_tampered_with_keeps_its_row(world, again):
    first, last = again(), again()
    with world.store.writing() as db:
        db.execute("UPDATE reports SET at = at - 1 WHERE id = ?", (first.id,))
    async with world.panel("audit") as ui:
        await ui.see("tampered Add the")
        assert listed(ui) == [last.id, first.id]


def test_a_range_does_not_pass_for_its_last_commit(world, again):
    world.commit("Add the till", {"till.py": "b = 1\n"})
    whole, alone = again("HEAD~2..HEAD"), again()
    assert (whole.title, alone.title) == ("HEAD~2..HEAD · Add the till", "Add the till")
    assert _failed_audits(world.services) == ["A1 HEAD~2..HEAD · Add the till"]
