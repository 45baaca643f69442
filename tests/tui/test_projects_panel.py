"""One panel for every project."""

import shutil
import threading

import pytest

from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.reports.report import Report
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.doctor import sofagent_doctor
from sofagent_tui.core.think import changes
from sofagent_tui.tui.dialogs import audit_run
from tests.support.calls import park
from tests.support.hub import NAME, Hub
from tests.support.loops import loop_run
from tests.support.projects import in_folder, project, work_in, worktree
from tests.support.world import PATIENCE


def status(ui):
    return ui.screen.partition("╭")[0]


async def switch(ui, name):
    await ui.press("P")
    await ui.type(name)
    await ui.press("enter")
    await ui.until(lambda: f"{name} ·" in status(ui), f"{name} in the status line")


async def test_every_pane_follows_the_switch_and_the_queue_stays(world):
    shop, api = project(world, "shop"), project(world, "api")
    for each in shop, api:
        changes.add(each.services, f"A lesson of {each.repo.name}")
        each.write(".sofagent/daemon-notice.md", f"[daemon] 2026-12-25T05:10:30Z news of {each.repo.name}\n")
    api.write(".sofagent/config.yml", "audit: [\n")
    Hub(api).deploy("--repo", api.repo)
    loop_run(api, "loop-1")
    park(world, "Bash", "git push")
    shown = {"3": "news of {}", "4": "Start {}", "6": "A lesson of {}"}
    async with world.panel(size=(160, 40)) as ui:
        for here, other in ("shop", "api"), ("api", "shop"), ("shop", "api"):
            await switch(ui, here)
            for key, text in shown.items():
                await ui.press(key)
                await ui.see(text.format(here))
                assert key == "3" or text.format(other) not in ui.screen
            await ui.press("5")
            await ui.until(lambda: ui.app.pane.own_results and "checking…" not in ui.screen)
            assert ("not valid YAML" in ui.screen) == (here == "api")
            await ui.press("7")
            await ui.see(NAME)
            assert any(item.state for item in ui.app.pane.list.items) == (here == "api")
            await ui.press("2")
            await ui.see("git push", "●2" if here == "api" else "●1")
        assert len(ui.app.query(".pane")) == len(ui.app.panes)
        await ui.press("6", "P", "enter")
        await ui.see("A lesson of api")
        await ui.press("a")
        await ui.type("Added after the switch")
        await ui.confirm()
        await ui.see("Added “Added after")
    assert ["Added after" in (each.data / "think.md").read_text() for each in (shop, api)] == [False, True]


async def test_enter_leads_to_the_needs_of_another_project(world):
    api = project(world, "api")
    tree = worktree(api, "sdk")
    work_in(world, tree.repo)
    web = project(world, "web")
    async with world.panel(size=(160, 40)) as ui:
        await ui.see("Nothing needs you now.", "2 projects. P switches.")
        tree.commit("Skip the hook", {"pay.py": "rate = 5\n"})
        await ui.see("1 unaudited commit", "api@sdk · Skip the hook")
        await ui.press("enter")
        await ui.see("Commits that no audit saw", "rate = 5")
        assert "api@sdk ·" in status(ui)
        save_report(world.store, Report(world.now, "fail", "Leak a key", repository=str(web.repo)), "t")
        await ui.press("1")
        await ui.see("web · Leak a key")
        await ui.press("g", "enter")
        await ui.until(lambda: "web ·" in status(ui) and ui.app.pane.list.selected)
        assert ui.app.pane.list.selected.task == "Leak a key" and "Start api" not in ui.screen
        await ui.press("e")
        await ui.see("all projects", "api · Start api")


async def test_a_loop_run_is_answered_in_its_own_project_and_rings_no_bell(world, monkeypatch):
    api, alerts = project(world, "api"), []
    loop_run(world, "loop-1", "The shop's task")
    loop_run(api, "loop-1", "The api's task", at="2026-12-25T05:30:00.000Z")
    async with world.panel() as ui:
        monkeypatch.setattr(ui.app, "alert", alerts.append)
        await ui.see("api · The api's task")
        while not ui.app.pane.needs.selected.folder:
            await ui.press("j")
        await ui.press("enter")
        await ui.see("Parked", "The api's task")
        await ui.gone("The shop's task")
        await ui.press("a")
        await ui.confirm()
        await ui.until(lambda: list(api.data.glob("hitl/resolved/*")))
    assert not list(world.data.glob("hitl/resolved/*")) and alerts == []


async def test_the_switch_waits_for_sofagents_doctor(world, monkeypatch):
    project(world, "api")
    go_on = threading.Event()
    monkeypatch.setattr(
        sofagent_doctor, "run_their_doctor", lambda _services: go_on.wait(PATIENCE) and "Ended"
    )
    async with world.panel("doctor") as ui:
        ui.app.pane.do_theirs()
        ui._send(["P"])
        await ui.see("type to find a project")
        ui._send(["enter"])
        await ui.see("Switch when sofagent's doctor has finished.", "shop ·")
        go_on.set()
        await ui.see("Ended")
        await switch(ui, "api")


async def test_an_audit_that_is_running_ends_in_its_own_project(world, monkeypatch):
    shop, _api = project(world, "shop"), project(world, "api")
    shop.commit("Add the cart", {"cart.py": "total = 0\n"})
    go_on, real = threading.Event(), audit_run.audit
    async with world.panel("audit") as ui:

        def slow(_services, *words, **options):
            assert go_on.wait(PATIENCE)
            return real(ui.app.services, *words, **options)

        monkeypatch.setattr(audit_run, "audit", slow)
        await ui.press("r", "ctrl+u")
        ui._send(["enter", "escape", "P"])
        await ui.see("type to find a project")
        ui._send(["enter"])
        await ui.see("Start api")
        go_on.set()
        await ui.see("shop · ", "Audited")
        await ui.settle()
        assert "Add the cart" not in ui.screen and len(ui.app.query(".pane")) == 1
    last = latest_reports(world.services)[0][-1]
    assert (last.project, last.title) == (str(shop.repo), "Add the cart")


async def test_outside_a_repository_and_projects_that_go(world):
    api, web = project(world, "api"), project(world, "web")
    world.places.sofagent_home.mkdir()
    async with in_folder(world, world.home).panel("audit") as ui:
        await ui.see("no project ·", "api · Start api", "web · Start web")
        await ui.press("P")
        await ui.type("web")
        shutil.rmtree(web.repo)
        await ui.press("enter")
        await ui.see("this folder is gone", "no project ·")
        await ui.press("P")
        await ui.see("folder gone")
        await ui.press("escape")
        await switch(ui, "api")
        shutil.rmtree(api.repo)
        await ui.press(*"1234567")
        await ui.see("api (gone)")
        assert "internal error" not in ui.screen


@pytest.mark.parametrize(
    "options", [{"size": (140, 36)}, {"size": (80, 24), "lang": "zh"}], ids=["wide", "small-zh"]
)
def test_projects_screen(world, same_screen, options):
    for age, path in enumerate(["shop", "work/api", "oss/api", "结算", "old"], 1):
        work_in(world, project(world, path).repo, world.now + 60 - age)
    work_in(world, worktree(world, "coupons").repo)
    in_folder(world, world.home / "work/api").commit("Retry on a time-out", {"retry.py": "tries = 3\n"})
    shutil.rmtree(world.home / "old")
    world.now += 600

    async def steps(ui):
        await ui.until(lambda: ui.app.pane.board.complete)
        await ui.press("P")

    assert same_screen("overview", steps, **options)
