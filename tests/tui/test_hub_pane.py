"""The Hub pane, by keyboard."""

import socket

import pytest

from sofagent_tui.core.hub.apply import apply
from sofagent_tui.core.hub.plan import Request, plan_deploy
from sofagent_tui.core.hub.sources import find, read_catalog
from sofagent_tui.core.hub.template import read_template
from tests.support.hub import NAME, WORKFLOW, Hub, contents


@pytest.fixture
def hub(world, monkeypatch):
    monkeypatch.setattr("sofagent_tui.core.hub.plan.operator", lambda: "operator")
    return Hub(world)


async def choose_returns(ui):
    await ui.press("j", "j")
    await ui.see(f"─ {NAME} ")


def in_conflict(hub):
    """Deployed on the still clock, and then changed on both sides."""
    services = hub.world.services
    template = read_template(find(read_catalog(services), NAME))
    apply(
        services, plan_deploy(services, Request(template, {"shop": "Harbour", "limit": 250}, activate=True))
    )
    for path in "README.md", "skills/a.md":
        hub.world.write(hub.target / path, "one\nmine\n")
        hub.publish({path: "one\ntheirs\n"})


async def test_one_whole_deployment(hub):
    before = contents(hub.world.repo)
    async with hub.world.panel("hub") as ui:
        await choose_returns(ui)
        await ui.press("d")
        await ui.type("Quay: [b]'1'")
        await ui.press("down", "end", "0", "0", "enter")
        await ui.see("'limit' must be a number (1 to 5000)")
        await ui.press("backspace", "enter")
        await ui.see("limit = 1000")
        await ui.press("escape")
        await ui.see("Fill in", "Quay: [b]'1'")
        await ui.press("enter", "a")
        await ui.burst(["j", "enter"])
        assert "Too soon" in ui.screen and contents(hub.world.repo) == before
        await ui.confirm()
        await ui.see(f"Deployed and activated {NAME}.", "active, not enforced", "a14: true")
        assert "Refund up to 1000 for Quay: [b]'1'." in hub.active.read_text() and not ui.app.dialogs
        await ui.press("d")
        await ui.see("Quay: [b]'1'", "default: Main Street")
        await ui.press("escape", "u")
        await ui.see("Undoes", "removed")
        await ui.confirm()
        await ui.see(f"Rolled back {NAME}.")
    assert contents(hub.world.repo) == before


async def test_staged_files_are_edited_before_they_are_written(hub):
    hub.publish({"params.yml": None})
    async with hub.world.panel("hub") as ui:
        await choose_returns(ui)
        await ui.press("d", "e", "enter")
        await ui.type("]")
        await ui.press("ctrl+s")
        await ui.confirm()
        assert "not valid YAML" in ui.screen and not hub.target.exists()
        await ui.press("e", "enter", "delete")
        await ui.type(["#", "enter"])
        await ui.press("ctrl+s", "escape")
        await ui.see("Your changes are not saved")
        await ui.confirm()
        await ui.see("locally changed")
        await ui.press("a")
        await ui.confirm()
        await ui.see(f"Activated {NAME}.")
    assert hub.active.read_text() == "#\n" + WORKFLOW
    assert (hub.source / "workflow.yml").read_text() == WORKFLOW


async def test_conflicts_are_settled_one_by_one(hub):
    in_conflict(hub)
    async with hub.world.panel("hub") as ui:
        await choose_returns(ui)
        await ui.press("d", "enter")
        await ui.confirm()
        await ui.see("in the template: README.md", "+ mine", "+ theirs")
        await ui.press("m", "t")
        await ui.confirm()
        await ui.see(f"Deployed {NAME}.")
    kept = [(hub.target / path).read_text() for path in ("README.md", "skills/a.md")]
    assert kept == ["one\nmine\n", "one\ntheirs\n"]


async def test_a_value_changed_in_the_preview_is_shown_where_else_it_stands(hub):
    hub.publish(
        {"params.yml": None, "workflow.yml": "#1,000\n" + WORKFLOW, "skills/a.md": "Up to 1000 [b]\n"}
    )
    async with hub.world.panel("hub") as ui:
        await choose_returns(ui)
        await ui.press("d", "e", "enter", "right", "5", "ctrl+s")
        await ui.see("now has 51,000 for 1,000", "skills/a.md:1  Up to 1000 [b]")
        await ui.press("e")
        await ui.see("still has 1,000")


async def test_the_form_holds_one_value_to_another_and_a_template_is_started(world):
    async with world.panel("hub") as ui:
        await ui.see("Take in the invoice")
        await ui.press("d", "down", "down", "ctrl+u", "6", "万", "enter")
        await ui.see("'auto_limit' must be at most 50000, the value of 'manager_limit'")
        await ui.press("down", "ctrl+u", "7", "万", "enter")
        await ui.see("auto_limit = 60000")
        await ui.press("escape", "escape", "n", "down", "enter", *"a/b", "enter")
        await ui.see("Started a/b in workflow-hub/templates/a/b")
    assert "{{ auto_limit }}" in (world.repo / "workflow-hub/templates/a/b/workflow.yml").read_text()


async def test_it_follows_the_files_and_says_why_an_action_is_unavailable(hub):
    async with hub.world.panel("hub") as ui:
        await choose_returns(ui)
        await ui.press("u")
        await ui.see("It has not been deployed from here.")
        hub.publish(
            {"workflow.yml": WORKFLOW.replace("[refund]\n  -", "[gone]\n  -"), "README.md": "**New**"}
        )
        await ui.settle()
        await ui.see("broken template", "workflow.yml:8: there is no node 'gone'")
        await ui.see("\n│ New ")
        await ui.press("d", "v")
        await ui.see("││ New ")
        assert not ui.app.dialogs
        await ui.press("/", *"alert", "enter")
        assert [item.name for item in ui.app.pane.list.items] == ["operations/incident-triage"]


async def test_read_only_neither_fetches_nor_deploys(hub):
    hub.world.settings(f"hub: {{sources: ['file://{hub.world.repo}']}}")
    before = contents(hub.world.home)
    async with hub.world.panel("hub", read_only=True) as ui:
        for key in "daur":
            await ui.press(key)
            assert "Read-only mode" in ui.screen
        await ui.press("p")
        await ui.see("there is no copy of it here yet")
    assert contents(hub.world.home) == before


def test_keys_and_quitting_do_not_wait_for_a_silent_source(hub, terminal):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/flows.git"
        hub.world.settings(f"hub: {{sources: ['{url}'], timeout: 1h}}")
        screen = terminal(
            argv=["sh", "-c", '"$@"; echo ended $?; cat', "sh", *hub.world.command, "--pane", "hub"]
        )
        screen.see(f"Fetching {url}: 0%", "Take in the invoice")
        screen.press("j")
        screen.see("Grade the alert")
        screen.press("q")
        screen.see("ended 0")


def test_hub_list_screen(hub, same_screen):
    in_conflict(hub)
    assert same_screen("hub", choose_returns, size=(150, 34))


def test_hub_graph_screen(world, same_screen):
    assert same_screen("hub", size=(120, 36))


def test_hub_readme_screen(world, same_screen):
    assert same_screen("hub", lambda ui: ui.press("v"))


def test_hub_form_screen_in_chinese(world, same_screen):
    assert same_screen(
        "hub", lambda ui: ui.press("d", "down", "right", "down", "x"), size=(80, 24), lang="zh"
    )


def test_hub_preview_screen(hub, same_screen):
    in_conflict(hub)
    assert same_screen("hub", lambda ui: ui.press(*"jjd", "tab", "0", "enter", "m", "t"), size=(120, 48))


def test_hub_conflict_screen(hub, same_screen):
    in_conflict(hub)
    assert same_screen("hub", lambda ui: ui.press(*"jjd", "enter"))
