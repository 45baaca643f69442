"""Auditing, waiving and accepting from the Audit pane."""

from sofagent_tui.core.audit.engine import accepted
from sofagent_tui.core.audit.reports import stored
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.base.times import HOUR
from tests.support.auditing import MESSAGE, audited, configure

SCRIPT = {"setup.sh": "mkdir uploads\nchmod 777 uploads\n"}


def loosen(world):
    world.env |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{world.now:.0f} +0800")
    audited(world, SCRIPT)
    configure(world, "audit:\n  rules: {a7: false}\n  carefulModifyThreshold: 0.9\n")


async def test_a_mistyped_name_can_be_put_right(world):
    world.commit(MESSAGE, SCRIPT)
    world.commit(MESSAGE, {"README.md": "x"})
    async with world.panel("audit") as ui:
        await ui.press("r")
        await ui.type("HEAD~9")
        await ui.press("enter")
        await ui.see("'HEAD~9' names no commit")
        await ui.press("backspace", "1", "enter")
        await ui.see("Audited: fail", "setup.sh:2", "chmod 777 uploads")
        assert not ui.app.dialogs


async def test_the_staged_changes_are_audited_in_read_only_mode_too(world):
    world.write(".env", "A=1\n")
    world.git("add", ".env")
    async with world.panel("audit", read_only=True) as ui:
        await ui.press("r")
        await ui.type("staged")
        await ui.press("enter")
        await ui.see("a file that holds credentials is committed")
    assert stored.last_seq(world.store) == 0


async def test_a_waiver_needs_a_reason_and_takes_its_length(world):
    audited(world, SCRIPT)
    async with world.panel("audit") as ui:
        await ui.see("setup.sh:2")
        await ui.press("w")
        await ui.confirm()
        await ui.see("a waiver needs a reason")
        await ui.type("共享目录")
        await ui.press("tab", "ctrl+u", "2", "h")
        await ui.confirm()
        await ui.see("A22 is waived for setup.sh")
    assert audit(world.services).findings[0].waived[:2] == ("共享目录", world.now + 2 * HOUR)


async def test_a_loosened_config_is_shown_and_then_accepted(world):
    loosen(world)
    async with world.panel("audit") as ui:
        await ui.press("A")
        await ui.see("A7 is switched off", "carefulModifyThreshold goes from 0.2 to 0.9")
        await ui.press("escape")
        assert len(accepted.standing(world.services).loosened) == 2
        await ui.press("A")
        await ui.confirm()
        await ui.press("A")
        await ui.see("loosens nothing")
    assert "A7" not in accepted.standing(world.services).effective.enabled


def opening(key):
    async def steps(ui):
        await ui.see("chmod 777 uploads")
        await ui.press(key)

    return steps


def test_the_waiver_dialog(world, same_screen):
    loosen(world)
    assert same_screen("audit", opening("w"))


def test_the_run_dialog(world, same_screen):
    loosen(world)
    assert same_screen("audit", opening("r"))


def test_the_config_dialog_in_chinese(world, same_screen):
    loosen(world)
    assert same_screen("audit", lambda ui: ui.press("A"), size=(80, 24), lang="zh")
