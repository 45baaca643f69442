"""Sessions in the other panes: the bell, the Overview's needs, and names and tasks beside calls."""

from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.tui.loading import Loader
from tests.support.calls import park
from tests.support.hosts import by_command, machine, set_hosts
from tests.support.sessions import QUESTIONS, Talker

CODEX = "01a2c034-5aae-7643-8552-c6ce2fa98944"


async def test_a_question_a_plan_and_a_finished_turn_each_ring_once_and_need_you(world):
    world.settings("checkpoints: {enabled: false}\n")
    talker, node, rung = Talker(world), LocalNode(world.services), []

    async def happens(*words, **fields):
        world.now += 1
        talker.note(*words, at=world.now, pid=False, **fields)
        await ui.settle()

    talker.note("Stop", at=world.now, pid=False)
    async with world.panel() as ui:
        ui.app.alert = rung.append
        await happens("UserPromptSubmit", prompt="Add [b]coupons")
        await happens("PermissionRequest", "AskUserQuestion", QUESTIONS)
        await happens("Notification", notification_type="permission_prompt")
        await ui.see("1 session asks you", "claude s-1 Before tax?")
        await happens("PermissionRequest", "ExitPlanMode", {"plan": "1. Test"})
        await happens("Notification", notification_type="idle_prompt")
        await happens("UserPromptSubmit", prompt="go on")
        await happens("Stop")
        await ui.see("1 session is done", "claude s-1 Add [b]coupons")
        node.mark_seen("s-1")
        await ui.gone("1 session is done")
    assert rung == [
        "claude s-1 asks in shop: Before tax?",
        "claude s-1 has a plan for you in shop",
        "claude s-1 is done in shop: Add [b]coupons",
    ]


async def test_approvals_and_logs_show_the_name_and_the_task(world):
    world.settings("checkpoints: {enabled: false}\n")
    Talker(world, CODEX, "codex").note("UserPromptSubmit", prompt="Rotate the DNS records", at=world.now)
    park(world, "Bash", "git push", vendor="codex", session=CODEX)
    name = LocalNode(world.services).session(CODEX).name
    async with world.panel("approvals") as ui:
        await ui.see("Rotate the DNS records")
        assert ui.screen.count(name) == 2
        await ui.press("3")
        await ui.see(name)
        await ui.press("enter")
        await ui.see("Timeline", "Rotate the DNS records")


async def test_the_overview_has_questions_on_one_line_and_does_not_call_their_agent_idle(world):
    world.settings("checkpoints: {enabled: false}\n")
    asked = {"questions": [{"question": "Before\ntax?"}, {"question": "Why?"}]}
    Talker(world).note("PermissionRequest", "AskUserQuestion", asked, at=world.now, pid=False)
    async with world.panel(size=(160, 30)) as ui:
        await ui.see("Before tax? Why?", "? asks you")
        assert "idle" not in ui.screen


async def test_what_could_not_be_read_while_a_host_was_down_is_read_once_it_is_up(world):
    async with world.panel("sessions") as ui:
        nodes, shown, failures = ui.app.nodes, [], []
        nodes.stale, nodes.why_not = (lambda host: True), (lambda host: "down")
        Loader(ui.app, shown.append, failures.append).load("story", None, lambda node: "read")
        assert (shown, failures) == ([], ["down"])
        del nodes.stale, nodes.why_not
        set_hosts(world, box=by_command(machine(world, "box")))
        await ui.until(lambda: shown == ["read"])
