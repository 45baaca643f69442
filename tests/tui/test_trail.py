"""The trail: between a commit and its session and prompt, and between notices, tasks, calls and audits."""

import time

from sofagent_tui.core.audit.reports.commits import log
from sofagent_tui.core.audit.reports.latest import latest_reports
from sofagent_tui.core.audit.trail.makers import Makers
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.logs.entries import Query
from sofagent_tui.core.store.notices import add_notice
from tests.support.calls import record
from tests.support.hosts import by_command, machine, set_hosts
from tests.support.logs import DAY_FILE, LOG_FILE, Watch, append, numbered, stamped, task
from tests.support.sessions import Talker
from tests.support.transcripts import ClaudeLog
from tests.support.week import a_week, commit_at, ran
from tests.support.world import NOW


def maker_of(world, sha):
    maker = Makers(world.store, str(world.repo)).of_commit(log(Git(world.repo), "-1", sha)[0])
    return maker and (maker.record.call.session, maker.guess)


def test_when_a_link_is_sure_a_guess_or_none(world):
    commit_at(world, NOW - DAY, "Start the shop with a cart", {"cart.py": "0\n"}, audited=False)
    tree, other = world.home / "shop-a", world.home / "other"
    world.git("worktree", "add", "--quiet", "-b", "a", str(tree))
    other.mkdir()

    def commit(minute, title, folder=None):
        return commit_at(world, NOW + 600 * minute, title, {f"{minute}.py": "1\n"}, folder, audited=False)

    # Two sessions commit in the same second, each in its own checkout.
    ran(world, 'git commit -m "$(cat <<\'EOF\'\nFix "it": the total\n\nWhy.\nEOF\n)"', NOW, session="main")
    ran(world, "git -C . commit -m 修复结算", NOW, session="tree", cwd=str(tree))
    ours, theirs = (
        commit(0, 'Fix "it": the total'),
        commit_at(world, NOW, "修复结算", {"b": "1"}, tree, False),
    )
    assert (maker_of(world, ours), maker_of(world, theirs)) == (("main", False), ("tree", False))

    ran(world, "git commit -F message.txt", NOW + 600, session="file")
    ran(world, "pytest", NOW + 600, session="tests")
    assert maker_of(world, commit(1, "Take the message from a file")) == ("file", True)

    # None of these made it: denied, over, in another project, in another checkout, no shell line.
    at, line = NOW + 1200, "git commit -m 'Typed by a person'"
    record(world, "Bash", line, state="denied", at=at - 1)
    ran(world, line, at - 30)
    ran(world, line, at, cwd=str(other))
    ran(world, "make", at, cwd=str(tree))
    record(world, "Write", {"file_path": "notes.md", "content": line}, at=at - 1)
    assert maker_of(world, commit(2, "Typed by a person")) is None

    world.env["GIT_COMMITTER_DATE"] = f"@{int(NOW + DAY)} +0800"
    world.git("rebase", "--quiet", "main", cwd=tree)
    world.git("worktree", "remove", str(tree))
    assert world.git("rev-parse", "a") != theirs and maker_of(world, "a") == ("tree", False)


async def choose(ui, text):
    await ui.see("What belongs with this")
    options = ui.app.dialogs[-1].list.items
    await ui.press(*"j" * next(n for n, each in enumerate(options) if text in each.value.title), "enter")


async def test_from_a_commit_to_its_prompt_and_back(world):
    week = a_week(world)
    later = ClaudeLog(world, at=NOW - DAY)
    for number in range(120):
        later.reply(f"Step {number}", id=f"later-{number}")
    ran(world, "git commit --no-verify -m 'Skip the hook for once'", NOW - 2 * DAY)
    record(world, "Bash", "ls")
    async with world.panel("audit", size=(120, 40)) as ui:
        await ui.press("j", "j")
        await ui.see("Session  a guess by time · claude s-2")
        await ui.press("j")
        await ui.see("Session  claude s-1", "Prompt   Sum up the cart, and commit it")
        await ui.press("enter", "enter")
        await choose(ui, "Sum up the cart")
        await ui.see("Sessions", "Sum up the cart, and commit it")
        assert "Look at the cart" not in ui.screen and "Step 119" not in ui.screen
        await ui.press("T")
        await choose(ui, week.unseen[:7])
        await ui.see("No audit saw this commit", "a.txt")
        await ui.press("escape", "4", "escape", "g", "8", "enter", "enter")
        await choose(ui, week.good[:7])
        await ui.see(week.good[:12], "Reports")
        await ui.press("T")
        await choose(ui, "git commit")
        await ui.see("Record", week.call.id)
        await ui.press("enter")
        await ui.see(f"{week.good[:7]} Add the cart's total")


async def test_from_the_overview_to_that_record_and_on(world):
    sha = commit_at(world, NOW - 3500, "Add the settings file", {".env": "A=1\n"})
    world.write(LOG_FILE, numbered(0, 900) + stamped(f"ERROR commit {sha[:7]} was rejected", 110))
    world.write(DAY_FILE, task("13:01:00", "对账", "失败") + task("13:50:00", "Later work"))
    add_notice(world.store, NOW - 10, "info", "files", "The newest notice")
    for number in range(400):
        if number == 0:
            Talker(world, "ended").note("UserPromptSubmit", prompt="Tidy the docs", at=NOW - 3450)
            Talker(world, "ended").note("SessionEnd", at=NOW - 3440)
        record(world, "Read", {"file_path": f"{number}.py"}, at=NOW - 3400 + number)
    async with world.panel("overview", size=(160, 48)) as ui:
        await ui.see("1 task failed today")
        needs = ui.app.pane.needs
        await ui.press(*"j" * [need.pane for need in needs.items].index("logs"), "enter")
        await ui.see("Record", "Tokens  12,400")
        assert ui.app.pane.log_view.selected.gist.title == "对账"
        await ui.press("enter")
        await ui.see("a guess by time")
        assert all(option.value.guess for option in ui.app.dialogs[-1].list.items)

        await ui.press("escape", "1", "tab", "tab", "j", "enter")
        await ui.until(lambda: "rejected" in ui.app.pane.log_view.selected.text)
        await ui.press("enter")
        links = [option.value for option in ui.app.dialogs[-1].list.items]
        assert [(link.kind, link.title) for link in links if not link.guess] == [
            ("report", "Add the settings file")
        ]
        assert {link.kind for link in links} == {"report", "task", "call"}
        await ui.press("enter")
        await ui.see("Sensitive file", f"{sha[:12]}")

        await ui.press("1", "shift+tab", "G", "enter")
        await ui.until(lambda: ui.app.pane.session and ui.app.pane.session.task == "Tidy the docs")


def test_audits_are_in_the_timeline(world):
    world.use_sample_home()
    watch, theirs = Watch(world.services), latest_reports(world.services)[0]

    def audits():
        watch.look()
        return [entry.gist.report.id for entry in watch.sight.entries if entry.gist.report]

    assert theirs and audits() == [report.id for report in theirs]
    history = world.home / ".sofagent/data/audit/history.jsonl"
    append(history, 'not JSON\n{"timestamp": "2030-01-01T00:00:00Z", "exitCode": 0, "task": "新的审计"}\n')
    commit_at(world, NOW, "Add the settings file", {".env": "A=1\n"})
    assert set(audits()) == {report.id for report in latest_reports(world.services)[0]}
    watch.timeline.narrow(Query((".env", "settings"), rank=2))
    assert watch.look() == ["Add the settings file"]


async def test_the_trail_of_another_hosts_call(world):
    box = machine(world, "box")
    set_hosts(world, box=by_command(box))
    now = time.time()
    Talker(box).note("UserPromptSubmit", prompt="Sum up the cart", at=now - 60, pid=False)
    ran(box, "git commit -m 'Add the total of the cart'", int(now) - 30)
    sha = commit_at(box, int(now) - 30, "Add the total of the cart", {"cart.py": "1\n"})
    async with world.panel("approvals") as ui:
        await ui.press("v")
        await ui.see("git commit")
        await ui.press("T")
        await ui.see(f"{sha[:7]} Add the total of the cart")
        await choose(ui, "Sum up the cart")
        await ui.until(lambda: getattr(ui.app.pane, "session", None) and ui.app.pane.session.host == "box")
