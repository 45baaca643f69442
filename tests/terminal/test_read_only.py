"""`--read-only` changes nothing anywhere: not by any key, and not by any command."""

import os
import time

import pytest

from sofagent_tui.core.calls import waiting
from sofagent_tui.core.demo import workspace
from sofagent_tui.core.store import Store
from sofagent_tui.tui.actions.table import ACTIONS, PANES
from sofagent_tui.tui.commands.table import COMMANDS
from tests.support.calls import claude_payload, park, record, start_hook, wait_parked
from tests.support.hub import NAME, Hub
from tests.support.loops import fake_resume, loop_run
from tests.support.turns import Session
from tests.support.unchanged import changes, run, state_of
from tests.support.world import wait_for

PARKED, DEAD, OVERDUE = "c0ffee000003", "c0ffee000004", "c0ffee000005"


@pytest.fixture
def full(world):
    """A workspace with one of everything, and with much that an ordinary panel would tidy up."""
    world.now = time.time()
    world.use_sample_home()
    workspace.furnish(world.services)
    hub = Hub(world)
    hub.deploy("--activate")
    hub.publish({"skills/a.md": "two\n"})
    loop_run(world, "loop-1")
    fake_resume(world)
    (world.home / ".codex").mkdir()
    record(world, "Bash", "ls", at=world.now - 400 * 86_400)
    waived = park(world, "Bash", "make test")
    for words in ("connect", "claude"), ("think", "add", "Ask first"), ("waive", waived.id):
        assert run(*words)[0] == 0
    calls = [park(world, "Bash", "git push"), park(world, "Bash", "make deploy")]
    calls.append(park(world, "Bash", "make clean", at=world.now - 3600))
    assert [call.id for call in calls] == [PARKED, DEAD, OVERDUE]
    # A pipe that nobody listens on, as a killed hook leaves it.
    pipe = world.own.path(waiting.CALLS, DEAD)
    os.unlink(pipe)
    os.mkfifo(pipe)
    world.write(".sofagent/config.yml", "audit:\n  rules:\n    A2: false\n")
    (world.home / ".sofagent-key").chmod(0o644)
    Session(world).prompt()
    world.write("staged.py", "x = 1\n")
    world.git("add", "staged.py")
    # Stale times make git want to write its index again.
    os.utime(world.repo / "README.md", (1, 1))
    world.store.close()
    return world


READING = """
sessions | sessions --all | status
projects
calls | calls --all | waivers | rules | rules list | tasks | notices | agents | audits | verify | doctor
audit | audit --staged | audit HEAD~3..HEAD | findings waivers | think list | think brief
think similar | think files | think fit
hub list | hub check {name} | hub status | hub deploy {name} --dry-run | connect codex --dry-run
checkpoints | changes {checkpoint} | changes {checkpoint} --audit | undo {checkpoint} --dry-run
loop | hosts | explain ls | profile | rules suggest | rules replay
usage | sessions show s-1 | completion bash
report | report --format html
"""
WRITING = """
sessions say s-1 hi | sessions answer s-1 yes | sessions stop s-1 | sessions resume s-1 | sessions seen s-1
approve {call} | deny {call} | waive {call} | revoke {waiver} | halt | resume | approve loop-1 | deny loop-1
setup | connect codex | connect git | disconnect claude | disconnect git | doctor --fix | config accept
rules import claude --yes | findings waive A2 src/pay.py --reason x | findings revoke A2 src/pay.py
think add Never | think edit {lesson} --text x | think confirm {lesson} | think retire {lesson}
think merge {lesson} 0123456789 | think apart {lesson} {lesson}
think retire --stale | think undo | hub deploy {name} --yes | hub activate {name} --yes
undo {checkpoint} --yes | checkpoints --prune
hub new a/b
hub rollback {name} --yes | ask Bash | hook claude | mcp -- true | profile watch | rules accept 1
"""


def lines_of(table):
    return [line.split() for line in table.replace("|", "\n").split("\n") if line.strip()]


def test_no_command_changes_anything(full):
    assert {words[0] for words in lines_of(READING + WRITING)} | {"demo", "serve"} == set(COMMANDS)
    full.write(".claude/settings.json", '{"permissions": {"allow": ["Bash(make lint)"]}}')
    before = state_of(full.home)
    names = {
        "checkpoint": full.json("checkpoints", "--read-only")[0]["id"],
        "lesson": full.json("think", "list", "--read-only")[0]["id"],
        "waiver": full.json("waivers", "--read-only")[0]["id"],
    }
    for table in READING, WRITING:
        for words in lines_of(table.format(name=NAME, call=PARKED, **names)):
            code, said = run("--read-only", *words)
            assert changes(before, state_of(full.home)) == [], words
            assert (code == 3, "Read-only" in said) == (table is WRITING,) * 2, (words, said)
    # The same comparison does see what an ordinary command tidies up.
    run("calls")
    assert changes(before, state_of(full.home))


def test_the_hook_and_the_demo_refuse_as_processes_too(full, terminal):
    before = state_of(full.home)
    payload = '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "ls"}}'
    done = full.run("hook", "claude", "--read-only", stdin=payload)
    assert done.returncode == 2 or '"deny"' in done.stdout, done
    assert terminal("demo", "--read-only").exit_code() == 3
    assert changes(before, state_of(full.home)) == []


SHOWN = dict(
    zip(
        PANES,
        ("Needs you", "Parked", "Timeline", "Reports", "Checks", "Ask first", NAME, "Sessions"),
        strict=True,
    )
)
FOLLOWING = ("enter", "ctrl+s", "escape", "escape")


async def test_no_key_changes_anything_in_any_pane(full, monkeypatch):
    """Each key is followed by the confirming ones. In this process, they need not wait for a quiet moment."""
    monkeypatch.setattr("sofagent_tui.tui.keyboard.QUIET_SECONDS", 0)
    before = state_of(full.home)
    keys = {key for action in ACTIONS if action.verb not in ("quit", *PANES) for key in action.keys}
    async with full.panel(read_only=True) as ui:
        for number, (pane, text) in enumerate(SHOWN.items(), 1):
            await ui.press(str(number))
            await ui.see(text)
            own = {key for action in ACTIONS if action.scope == pane for key in action.keys}
            shared = {key for action in ACTIONS if action.scope in ("pane", "app") for key in action.keys}
            await ui.burst(sorted(keys - own - shared))
            # The pane's own keys may start a job, so each gets the time to finish it.
            for some in sorted(keys & shared - own), *([key] for key in sorted(own)):
                await ui.burst([each for key in some for each in (str(number), key, *FOLLOWING)])
                for dialog in list(ui.app.dialogs):
                    ui.app.close(dialog)
            assert changes(before, state_of(full.home)) == [], pane
            assert ui.app.live.failures == []
    assert changes(before, state_of(full.home)) == []


def test_a_real_panel_changes_nothing_and_says_why(full, terminal):
    (full.home / "tmp").mkdir()
    before = state_of(full.home)
    panel = terminal("--read-only", env={**full.env, "TMPDIR": str(full.home / "tmp")})
    for number, text in enumerate(SHOWN.values(), 1):
        panel.see("read-only")
        panel.press(str(number))
        panel.see(text)
    panel.press("2")
    panel.see("Parked", "loop")
    panel.press("a")
    panel.see("Read-only mode: nothing can be changed.")
    queue = panel.screen.partition("Latest decisions")[0]
    assert "make deploy" not in queue and "make clean" not in queue
    panel.press("q")
    assert panel.exit_code() == 0
    assert changes(before, state_of(full.home)) == []


@pytest.mark.parametrize("killed", [False, True], ids=["waiting", "killed"])
def test_the_side_files_of_a_hook_s_open_store_stay_as_they_are(world, killed):
    # The hook would be taking its turn's checkpoint while it waits.
    world.settings("checkpoints: {enabled: false}\n")
    hook = start_hook(world, claude_payload(world, "Bash", "git push"))
    wait_parked(world)
    world.store.close()
    if killed:
        hook.kill()
        hook.wait()
    before = state_of(world.home)
    assert "git push" in world.run("calls", "--all", "--read-only").stdout
    assert changes(before, state_of(world.home)) == []


def test_a_reader_keeps_up_while_hooks_come_go_and_are_killed(world):
    reader = Store(world.own, read_only=True)
    for count in range(1, 10):
        stamp = reader.stamp()
        hook = start_hook(world, claude_payload(world, "Bash", f"git push origin b{count}"))
        wait_for(lambda count=count: reader.value("SELECT COUNT(*) FROM calls") == count, lambda: "the call")
        assert reader.stamp() != stamp
        newest, killed = "FROM calls ORDER BY seq DESC LIMIT 1", count % 3 == 1
        hook.kill() if killed else world.run("deny", reader.value(f"SELECT id {newest}"))
        hook.wait()
        assert reader.value(f"SELECT state {newest}") == ("parked" if killed else "denied")
    reader.close()
