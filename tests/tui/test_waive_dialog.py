"""The waive dialog."""

from sofagent_tui.core.calls import records, waivers
from sofagent_tui.core.policy import load_policy
from tests.support.calls import park


async def test_it_says_what_it_covers_and_waives_only_on_a_deliberate_key(world):
    call = park(world, "Bash", "cd api && pytest -x | tail")
    async with world.panel("approvals") as ui:
        await ui.press("w")
        await ui.see("Covers only this exact Bash call")
        await ui.press("G")
        await ui.see("Covers every command")
        await ui.burst(["k", "k", "tab", "j", "enter"])
        await ui.see("Covers `pytest` with any arguments", "again")
        assert waivers.in_force(world.store, world.now) == []
        await ui.confirm()
        await ui.see("Waived pytest …")
    (waiver,) = waivers.in_force(world.store, world.now)
    assert (waiver.scope, waiver.expires_at - world.now) == ("command", 3600)
    assert records.get(world.store, call.id).state == "waived"


async def test_a_scope_that_would_mean_anything_is_not_on_offer(world):
    call = park(world, "Bash", "python deploy.py")
    async with world.panel("approvals") as ui:
        await ui.press("w", "j")
        await ui.see("Not on offer: with any arguments")
        await ui.confirm()
        await ui.see("This choice is not on offer")
    assert records.get(world.store, call.id).state == "parked"


async def test_always_saves_a_rule_and_approves_the_call(world):
    call = park(world, "Bash", "npm test")
    async with world.panel("approvals") as ui:
        await ui.press("w", "j", "tab", "G")
        await ui.see("Saves a rule that never expires")
        await ui.confirm()
        await ui.see("Saved a rule in")
    (rule,) = load_policy(world.store).rules
    assert (rule.action, rule.commands, rule.workspaces) == ("pass", [["npm", "test"]], [str(world.repo)])
    assert (records.get(world.store, call.id).state, waivers.in_force(world.store, world.now)) == (
        "approved",
        [],
    )


def test_picture_in_chinese(world, same_screen):
    park(world, "Bash", "git push origin main", cwd="/srv/shop")

    async def steps(ui):
        await ui.press("w", "j")

    assert same_screen("approvals", steps, size=(80, 24), lang="zh")
