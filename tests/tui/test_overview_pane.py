"""The first screen."""

import json
import os

import pytest

from sofagent_tui.core.audit.reports.report import Finding, Report
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.gate import queue
from sofagent_tui.core.sessions import seen
from tests.core.test_agents_today import task
from tests.support.busy import TASKS, busy_day
from tests.support.calls import park, record
from tests.support.loops import loop_run


async def test_a_first_run_says_what_it_found_and_offers_to_connect(world):
    settings = world.write(world.home / ".claude/settings.json", '{"model": "opus"}\n')
    async with world.panel() as ui:
        await ui.see(
            "Found on this machine", "Connect an agent", "Claude Code", "no data found", "no agent connected"
        )
        await ui.see("with the profile", "balanced", "connected · strict")
        await ui.press("enter", "enter")
        await ui.see("Choose a profile", "a test that the agent wrote")
        await ui.press("enter")
        await ui.see("The change", "The profile will be balanced", "PreToolUse")
        assert settings.read_text() == '{"model": "opus"}\n' and not os.path.exists(world.own.settings)
        await ui.confirm()
        await ui.see("A test call", "gate on · balanced")
        await ui.press("escape")
        await ui.see("What is left to do")
        await ui.press("escape")
        await ui.gone("Connect an agent")
        await ui.see("Start or restart a connected one")
    assert json.loads(settings.read_text()).keys() == {"model", "hooks"}


async def test_what_changed_behind_another_pane_is_there_on_return(world):
    async with world.panel() as ui:
        await ui.see("Nothing needs you now")
        await ui.press("2")
        park(world, "Bash", "git push origin main")
        await ui.see("│ git push origin main")
        await ui.settle()
        await ui.press("1")
        assert "1 call waits" in ui.screen


def a_working_day(world):
    for minute in (50, 48, 47, 31, 30, 29, 28, 12, 3, 2):
        record(world, "Read", {"file_path": "src/cart.py"}, at=world.now - 60 * minute, session="4f2a9c1e")
    record(
        world, "Bash", "cargo test", state="waived", vendor="codex", session="b77d02aa", at=world.now - 900
    )
    seen.see(world.store, "codex", "b77d02aa", str(world.repo), "stop", None, world.now - 800)
    answered = park(world, "Bash", "npm install", at=world.now - 100, session="4f2a9c1e")
    queue.settle(world.store, answered.id, "approved", "tester", world.now - 58)
    park(world, "Bash", "git push origin main", session="4f2a9c1e")
    for days, verdict in (
        (9, "pass"),
        (9, "pass"),
        (6, "warn"),
        (2, "pass"),
        (2, "pass"),
        (2, "warn"),
        (0, "fail"),
    ):
        findings = () if verdict == "pass" else (Finding("A2", verdict, "pay.py", 3, "a key"),)
        save_report(
            world.store, Report(world.now - days * DAY - 60, verdict, "Add payments", findings=findings), "t"
        )
    log = (
        task("09:00:00", "成功", 12400, "0.70")
        + task("10:00:00", "失败", cost="0.50")
        + task("11:00:00", "成功", cost="¥3")
    )
    world.write(".sofagent/task/logs/2026-12/2026-12-25.md", log)
    world.write(".sofagent/think.md", "\n## 2026-09-01 10:00 任务: 对账\n\n- #教训: 先抽样再全量\n")
    world.write(".sofagent/daemon-notice.md", "[daemon] 2026-12-25T05:10:30Z Ingest 触发\n")
    promotion = "### A/B Promote — 2026-12-24T02:00:00.000Z\n- **候选 Skill**: ocr-v2\n- **原 Skill**: ocr\n"
    world.write(".sofagent/orchestrator/daemon-notice.md", promotion)
    loop_run(world, "loop-1", status="completed")


async def test_each_need_is_one_key_from_its_pane(world):
    a_working_day(world)
    world.write(".sofagent/config.yml", "audit: [\n")
    async with world.panel(size=(160, 40)) as ui:
        await ui.see("$1.20 from 2 of 3 tasks", "¥3.00 from 1 of 3 tasks", "12,400 from 1 of 3 tasks")
        await ui.see("2 of 13 needed a person", "● waits", "1 completed", "ocr-v2", "config.yml")
        for pane, text in [
            ("approvals", "│ git push"),
            ("audit", "pay.py:3"),
            ("doctor", "not valid YAML"),
            ("think", "先抽样"),
        ]:
            while ui.app.pane.needs.selected.pane != pane:
                await ui.press("j")
            await ui.press("enter")
            assert ui.app.pane.scopes[0] == pane
            await ui.see(text)
            await ui.press("1")


async def test_the_selection_stays_on_the_most_pressing_need_until_it_is_moved(world):
    world.write(".sofagent/think.md", "\n## 2026-09-01 10:00 任务: 对账\n\n- #教训: 先抽样再全量\n")
    async with world.panel() as ui:
        await ui.see("1 stale lesson")
        park(world, "Bash", "make deploy")
        await ui.see("▌●  1 call waits")
        await ui.press("j")
        save_report(world.store, Report(world.now - 60, "fail", "Add payments"), "t")
        await ui.see("1 audit failed", "▌!  1 stale lesson")


async def test_it_follows_live(world):
    think = world.write(".sofagent/think.md", "")
    async with world.panel(size=(160, 40)) as ui:
        await ui.see("Nothing needs you now.", "Press c to set up", "none logged today")
        park(world, "Bash", "make deploy")
        think.write_text("changed\n")
        await ui.see("1 call waits", "● waits", "think.md changed")


def row_with(ui, text):
    return " ".join(next(row for row in ui.screen.splitlines() if text in row).split())


async def test_a_large_screen_has_each_agents_work_and_cost_and_the_selected_rows_detail(world):
    busy_day(world, world.now)
    async with world.panel(size=(160, 48)) as ui:
        await ui.settle()
        await ui.see("$0.58", "in 7 days", "Latest calls", "git push pushes dns to origin")
        assert [row.task for row in ui.app.pane.agents.items] == list(TASKS.values())
        row = row_with(ui, "shop@sdk")
        assert "▸ working claude 89316fbb Upgrade the payments SDK" in row and "Read src/cart.py $0.58" in row
        await ui.press("j", "j", "j")
        await ui.see("pay.py:3: a key")
        await ui.press("tab", "j", "j")
        await ui.see("The test waited on a real clock.", "~/work/login")
        await ui.press("tab", "tab", *"jjjjj")
        await ui.see("passed · ran and failed")
        await ui.press("enter")
        await ui.until(lambda: ui.app.pane.log_view.selected)
        assert ui.app.pane.log_view.selected.gist.call == ui.app.panes["overview"].calls.selected.id


async def test_on_a_small_screen_too_a_notice_and_a_gone_agent_lead_to_their_record(world):
    busy_day(world, world.now)
    async with world.panel(size=(80, 24)) as ui:
        await ui.settle()
        await ui.see("Needs you", "shop@coupons", "$0.33", "The webhook did not answer", "63 needed a person")
        await ui.press("tab", "G", "enter")
        await ui.until(lambda: ui.app.pane.session and ui.app.pane.session.task == TASKS["docs"])
        await ui.press("1", "tab", "j", "enter")
        await ui.until(lambda: ui.app.pane.log_view.selected)
        assert ui.app.pane.log_view.selected.gist.title == "Ingest started"


async def test_once_commits_are_audited_it_no_longer_advises_connecting_git(world):
    world.commit("Start", {"a.txt": "a"})
    async with world.panel(size=(160, 48)) as ui:
        await ui.see("To audit each commit")
        assert world.run("connect", "git").returncode == 0
        await ui.settle()
        await ui.see("The next commit here will be")


@pytest.mark.parametrize(
    "options", [{"size": (140, 36)}, {"size": (80, 24), "lang": "zh"}], ids=["wide", "small-zh"]
)
def test_overview_screen(world, same_screen, options):
    a_working_day(world)
    assert same_screen("overview", lambda ui: ui.until(lambda: ui.app.pane.board.complete), **options)


def test_overview_first_run_screen(world, same_screen):
    world.write(world.home / ".codex/config.toml", "")
    assert same_screen("overview", lambda ui: ui.until(lambda: ui.app.pane.board.complete), size=(80, 24))
