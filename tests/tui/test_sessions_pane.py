"""The Sessions pane: the list, the story, steering, review and undo, all by keyboard."""

import time
from types import SimpleNamespace

import pytest

from sofagent_tui.core.node.local import LocalNode
from tests.support.calls import claude_payload, hook_reply, park, start_hook
from tests.support.hosts import by_command, machine, set_hosts
from tests.support.transcripts import ClaudeLog
from tests.support.turns import Session, files_in, shell
from tests.support.world import NOW

TOKEN = "ghp_" + "k3J9x" * 7 + "Q"


@pytest.fixture(autouse=True)
def real_clock(world):
    world.now = time.time()


def begin(world, name, task, **options):
    """A session that has had its first prompt, and its transcript."""
    session, log = Session(world, name), ClaudeLog(world, name, at=world.now - 600, **options).prompt(task)
    session.event("UserPromptSubmit", prompt=task, transcript_path=str(log.path))
    return session, log


def order(ui, *texts):
    listed = [line[:80] for line in ui.screen.split("\n")]
    return sorted(texts, key=lambda text: next(n for n, line in enumerate(listed) if text in line))


async def test_sessions_stand_in_order_of_need(world):
    working, _log = begin(world, "w", "Upgrade the SDK")
    delegating = {"description": "Find the callers", "prompt": "x", "subagent_type": "Explore"}
    hook_reply(start_hook(world, claude_payload(world, "Agent", delegating, session_id="w")))
    working.event("SubagentStart", agent_id="a1", agent_type="Explore")
    done, log = begin(world, "d", "Fix the [bold]flaky test")
    log.reply("It was the clock.", tokens=(100_000, 10_000, 0, 0))
    done.event("Stop", last_assistant_message="It was the clock.")
    begin(world, "p", "Rotate the records")
    park(world, "Bash", "terraform apply", session="p")
    async with world.panel("sessions", size=(170, 30)) as ui:
        await ui.see("└ Find the callers", "shop@main", "$0.", "1 parked call", "estimated at list price")
        assert order(ui, "▸ working", "✓ done", "● waits") == ["● waits", "✓ done", "▸ working"]
        await ui.press("j")
        await ui.see("It was the clock.", "110,000 tokens", "Fix the [bold]flaky test")
        await ui.press("enter")
        await ui.until(lambda: order(ui, "✓ done", "▸ working") == ["▸ working", "✓ done"])
        await ui.press("escape", "$")
        await ui.see("Project ─", "Model ─", "Session ─")
        await ui.press("escape", "g", "enter")
        await ui.see("Parked", "│ terraform apply")


async def test_a_session_that_changes_gets_new_figures_and_the_others_keep_theirs(world, monkeypatch):
    monkeypatch.setattr("sofagent_tui.tui.panes.sessions.feed._READ_AGAIN", 10**9)
    (changing, log), (_other, other_log) = begin(world, "a", "Add coupons"), begin(world, "b", "Fix tax")
    other_log.reply("Working.", tokens=(7_000, 0, 0, 0))
    async with world.panel("sessions", size=(170, 30)) as ui:
        await ui.see("7,000 tokens")
        log.reply("Finished.", tokens=(5_000, 0, 0, 0))
        changing.event("Stop", last_assistant_message="Finished.")
        await ui.see("✓ done")
        await ui.press("g")
        await ui.see("Spent  about $0.0", "5,000 tokens")
        await ui.press("j")
        await ui.see("7,000 tokens ·")


async def test_the_story_is_live_and_can_be_searched_and_saved(world):
    _session, log = begin(world, "s", "Add coupons")
    log.reply("An early needle.")
    for number in range(130):
        log.reply(f"Remark {number}.")
    log.call(
        "t1", "Edit", {"file_path": f"{world.repo}/a.py", "old_string": "old", "new_string": "new"}, "ok"
    )
    log.call("t2", "Bash", {"command": "pytest -x"}, f"token {TOKEN}\n1 failed", failed=True)
    async with world.panel("sessions", size=(80, 24)) as ui:
        await ui.see("- old", "new", "pytest -x", "✗ failed", "│ 1 failed")
        assert TOKEN not in ui.screen
        log.reply("A late reply.")
        await ui.see("A late reply.")
        await ui.press("tab", "pageup")
        seen = [line for line in ui.screen.split("\n") if "Remark" in line]
        log.reply("One more.")
        await ui.settle()
        await ui.settle()
        assert seen == [line for line in ui.screen.split("\n") if "Remark" in line] != []
        await ui.press("g", "g")
        await ui.see("An early needle.")
        await ui.press("/")
        await ui.type("remark 77")
        await ui.press("enter")
        await ui.see("Remark 77.")
        assert "Remark 76" not in ui.screen
        await ui.press("Y", "enter")
        await ui.see("Saved to")
    saved = next(world.home.glob("sofagent-session-*.md")).read_text()
    assert "An early needle." in saved and "One more." in saved and TOKEN not in saved


async def test_a_message_is_queued_then_delivered_and_a_stop_is_for_one_session(world):
    other, _log = begin(world, "b", "Another task")
    session, _log = begin(world, "a", "Add coupons")
    async with world.panel("sessions") as ui:
        await ui.press("m")
        await ui.type("use staging")
        await ui.press("enter")
        await ui.see("queued · use staging")
        payload = claude_payload(world, "Bash", "ls", "PostToolUse", session_id="a", tool_response={})
        assert "use staging" in str(hook_reply(start_hook(world, payload)))
        await ui.see("delivered")
        await ui.press("s")
        await ui.confirm()
        await ui.see("■ stopped", "s resume")
        assert (session.call("Bash", "ls").decision, other.call("Bash", "ls").decision) == ("deny", "pass")
        await ui.press("s")
        await ui.confirm()
        await ui.gone("■ stopped")
    assert session.call("Bash", "ls").decision == "pass"


async def test_questions_are_answered_one_after_the_other(world):
    begin(world, "s", "Add coupons")
    questions = [
        {"question": "Before or after tax?", "options": [{"label": "Before"}, {"label": "After"}]},
        {"question": "Which currency?", "options": [{"label": "EUR"}]},
        {
            "question": "Which kinds?",
            "options": [
                {"label": "Percent", "description": "Ten off"},
                {"label": "Fixed"},
                {"label": "Free"},
            ],
            "multiSelect": True,
        },
    ]
    payload = claude_payload(
        world, "AskUserQuestion", {"questions": questions}, "PermissionRequest", session_id="s"
    )
    hook = start_hook(world, payload, env={"CLAUDE_CODE_SESSION_ATTENDED": "1"})
    async with world.panel("sessions") as ui:
        await ui.see("? asks you", "Sessions ?1")
        await ui.until(lambda: ui.app.pane.session.can.answer)
        await ui.press("a", "down")
        await ui.confirm()
        await ui.see("Question 2 of 3")
        await ui.press("down")
        await ui.confirm()
        await ui.type("yuan")
        await ui.press("enter")
        await ui.see("[ ] Percent", "Ten off")
        for keys, shown in (
            ((), "[x] Percent"),
            (["down"], "[x] Fixed"),
            ((), "[ ] Fixed"),
            (["down"], "[x] Free"),
        ):
            await ui.press(*keys)
            await ui.confirm()
            await ui.see(shown)
        await ui.press("down")
        await ui.confirm()
        await ui.see("has your answer")
    answers = hook_reply(hook)["hookSpecificOutput"]["decision"]["updatedInput"]["answers"]
    assert answers == {
        "Before or after tax?": "After",
        "Which currency?": "yuan",
        "Which kinds?": "Percent, Free",
    }


async def test_work_is_reviewed_audited_and_undone(world):
    world.commit("Start", {"a.py": "one\n", "b.py": "two\n"})
    session, start = Session(world), files_in(world.repo)
    with session.turn():
        shell(world, "echo changed > a.py; rm b.py")
    with session.turn():
        shell(world, f"echo 'token = \"{TOKEN}\"' > c.py")
    async with world.panel("sessions", size=(140, 32)) as ui:
        await ui.see("3 files · a.py +1 −1", "│ a.py  +1 −1", "│ c.py  +1")
        await ui.press("c")
        await ui.see("Whole session", "Turn 2", "Add coupons", "- one", "+ changed", "removed")
        await ui.press("r")
        await ui.see("c.py:1")
        assert TOKEN not in ui.screen
        await ui.press("G", "enter", "j")
        await ui.see("- two")
        await ui.press("u")
        await ui.see("Undo: Turn 1: b.py", "Put 1 file back")
        await ui.confirm()
        await ui.see("An undo")
        assert files_in(world.repo).keys() == {"a.py", "b.py", "c.py"}
        await ui.press("escape", "U")
        await ui.see("Put 2 files back")
        await ui.confirm()
        await ui.see("can be undone too")
        assert files_in(world.repo) == start
        await ui.press("escape", "u")
        await ui.see("Undo: An undo")
        await ui.confirm()
        await ui.until(lambda: (world.repo / "c.py").exists())


async def test_an_undo_offers_to_stop_and_never_overwrites_a_person_unasked(world):
    world.commit("Start", {"a.py": "one\n"})
    session = Session(world)
    with session.turn():
        shell(world, "echo agent > a.py")
    shell(world, "echo person > a.py")
    session.prompt()
    async with world.panel("sessions") as ui:
        await ui.press("c", "G", "u")
        await ui.see("Stop it first")
        await ui.confirm()
        await ui.see("somebody else's change is in the way")
        assert "Put 1 file back" not in ui.screen and LocalNode(world.services).session("s-1").stopped_by
        await ui.confirm()
        await ui.see("overwritten, with somebody else's change")
        assert (world.repo / "a.py").read_text() == "person\n"
        await ui.confirm()
        await ui.until(lambda: (world.repo / "a.py").read_text() == "one\n")


async def test_a_session_of_another_host_is_read_and_undone(world):
    box = machine(world, "box")
    set_hosts(world, box=by_command(box))
    box.commit("Start", {"a.py": "one\n"})
    session = Session(box)
    with session.turn():
        shell(box, "rm a.py")
    async with world.panel("sessions", size=(160, 30)) as ui:
        await ui.see("box:shop@main", "a.py −1")
        await ui.press("u")
        await ui.see("Put 1 file back")
        await ui.confirm()
        await ui.see("can be undone too")
    assert (box.repo / "a.py").read_text() == "one\n"


async def test_a_small_terminal_keeps_its_room_for_the_story(world):
    world.commit("Start", {"a.py": "one\n"})
    with Session(world).turn():
        shell(world, "echo changed > a.py")
    async with world.panel("sessions", size=(80, 24)) as ui:
        await ui.see("a.py +1 −1")
        assert ui.screen.count("╭") == 2


async def test_a_read_only_panel_changes_nothing(world):
    session, _log = begin(world, "s", "Add coupons")
    session.event("Stop")
    async with world.panel("sessions", read_only=True) as ui:
        await ui.see("✓ done")
        for key in "m", "s", "u":
            await ui.press(key)
            await ui.see("Read-only")
        await ui.press("enter")
    assert LocalNode(world.services).session("s").unseen


@pytest.mark.parametrize(
    ("size", "lang", "keys"),
    [((160, 40), "en", ()), ((80, 24), "zh", ()), ((120, 32), "en", ("c",))],
    ids=["wide", "small-zh", "review"],
)
def test_sessions_screen(world, same_screen, monkeypatch, size, lang, keys):
    world.now = NOW
    earlier = SimpleNamespace(time=lambda: NOW - 300, monotonic=time.monotonic)
    monkeypatch.setattr("tests.support.turns.time", earlier)
    monkeypatch.setattr("sofagent_tui.core.gate.checkpointing.time", earlier)
    world.commit("Start", {"src/cart.py": "def total(items):\n    return sum(items)\n"})
    begin(world, "w", "Upgrade the SDK")[1].reply("Reading the changelog.", tokens=(300_000, 9000, 0, 0))
    session, log = begin(world, "d", "Add coupons to the cart, with an expiry")
    edit = {"old_string": "    return sum(items)", "new_string": "    return sum(items) - coupon"}
    log.call("t1", "Edit", {"file_path": f"{world.repo}/src/cart.py", **edit}, "ok")
    shell(world, "sed -i 's/sum(items)/sum(items) - coupon/' src/cart.py; echo x > coupons.csv")
    log.call("t2", "Bash", {"command": "pytest -x"}, "NameError: coupon\n1 failed", failed=True)
    log.reply("The test fails, as no coupon is passed in yet.")
    session.event("Stop")

    async def steps(ui):
        await ui.see("coupons.csv", "1 failed", "3,300", "$1.75" if size[0] > 80 else "$1.73")
        await ui.press(*keys)

    assert same_screen("sessions", steps, size=size, lang=lang)
