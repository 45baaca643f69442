"""One panel for several hosts. Its own clock stands still days away from theirs."""

import subprocess
import sys
import threading

from sofagent_tui.core.audit.reports.report import Finding, Report
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.calls import records, waiting
from sofagent_tui.core.gate.halt import halted_by
from sofagent_tui.core.remote import node
from sofagent_tui.core.store.notices import add_notice
from tests.hosts.test_host_commands import RELAY, ledger
from tests.support.calls import park
from tests.support.hosts import by_command, machine, servers_of, set_hosts
from tests.support.world import wait_for


def states(world):
    return [each.state for each in records.select(world.store)]


async def test_one_queue_sends_each_answer_to_its_own_host(world):
    box = machine(world, "box")
    set_hosts(world, box=by_command(box), view=by_command(box, "--read-only"))
    park(world, "Bash", "make clean", at=world.now - 100)
    async with world.panel("approvals", size=(160, 40)) as ui:
        await ui.see("2 hosts")
        park(box, "Bash", "git push origin [bold]one", wait=3630)
        await ui.see("box claude", "view claude", "●3")
        assert ui.screen.count("60 min left") + ui.screen.count("59 min left") == 2
        await ui.press("/")
        await ui.type("view")
        await ui.press("enter", "a")
        await ui.see("view lets you look, but change nothing")
        set_hosts(world, box=by_command(box))
        await ui.see("1 host", "●2")
        await ui.press("escape", "g", "G")
        await ui.see("│ git push origin [bold]one", f"box:{box.repo}")
        await ui.press("a")
        await ui.confirm()
        assert (states(world), states(box)) == (["parked"], ["approved"])

        for command, key, words in ("make deploy", "w", "Waive Bash"), ("make release", "d", "Deny this"):
            park(box, "Bash", command)
            await ui.see(command)
            await ui.press("G", key)
            await ui.see(words)
            await ui.confirm()
        await ui.see("0 uses")
        await ui.press("tab", "x")
        await ui.see("Revoked the waiver")
        await ui.press("v")
        await ui.see("History", "make release", "make clean", "origin [bold]")
        # The row is cut, and which one is selected depends on the host that answered first.
        await ui.press("g", "j", "j")
        await ui.see("│ git push origin [bold]one")
        assert (states(world), states(box)) == (["parked"], ["approved", "waived", "denied"])
        assert waiting.panel_is_open(box.own) and ledger(world) == []
    wait_for(lambda: not waiting.panel_is_open(box.own), "the host to be left alone")


async def test_a_frozen_host_holds_up_nothing_and_the_overview_has_every_hosts_troubles(world, monkeypatch):
    monkeypatch.setattr(node, "PING_SECONDS", 0.2)
    monkeypatch.setattr(node, "SILENT_SECONDS", 600)
    box, ice = machine(world, "box"), machine(world, "ice")
    set_hosts(world, box=by_command(box), ice=by_command(ice))
    add_notice(box.store, box.now, "error", "webhook", "the \x1b[2Jwebhook failed")
    finding = Finding("A2", "fail", "pay.py", 3, "a key")
    save_report(box.store, Report(box.now, "fail", "Take payments", findings=(finding,)), "me")
    box.write(box.home / ".sofagent/config.yml", "audit: [\n")
    frozen_call = park(ice, "Bash", "git push", at=ice.now - 5)
    park(box, "Bash", "make deploy")
    async with world.panel(size=(160, 40)) as ui:
        await ui.see("2 calls wait", "box: A2 Take payments", "box: config.yml", r"box: the \x1b[2Jwebhook")
        await ui.press("2", "j")
        await ui.see("│ make deploy")
        [frozen] = servers_of(ice)
        frozen.suspend()
        # The frozen host is asked about its call, and never answers.
        ui._send(["k", "j"])
        await ui.see("stale link", "2 hosts 1 down", "│ make deploy")
        ui._send(["k", "a"])
        await ui.see("ice is down: it does not answer", "│ git push")
        ui._send(["H"])
        await ui.see("Out of reach just now: ice")
        await ui.pilot.pause(0.35)
        ui._send(["enter"])
        await ui.see("1 parked call was denied. This did not reach ice")
        assert [bool(halted_by(each.store)) for each in (world, box, ice)] == [True, True, False]
        ui._send(["1"])
        await ui.see("1 host is down", "1 host is halted")
        frozen.resume()
        await ui.gone("1 down")
        assert records.get(ice.store, frozen_call.id).state == "parked"
        await ui.press("H")
        await ui.see("Halt the rest, or resume them all?")
        await ui.press("j")
        await ui.confirm()
        assert [halted_by(each.store) for each in (world, box, ice)] == [None] * 3
        await ui.press("5")
        await ui.press("G")
        await ui.see("Hosts", "up, with sofagent-tui")


async def test_a_hosts_call_is_not_shown_before_it_can_be_answered(world, monkeypatch):
    """Its rows may overtake the first ping, which tells its clock and that it is up."""
    has_rows, may_ping = threading.Event(), threading.Event()
    deliver, ping = node.Remote._deliver, node.Remote._ping

    def deliver_and_tell(remote, followed, reply):
        deliver(remote, followed, reply)
        if followed.method.name == "inbox":
            has_rows.set()

    monkeypatch.setattr(node.Remote, "_deliver", deliver_and_tell)
    monkeypatch.setattr(node.Remote, "_ping", lambda *args, **named: may_ping.wait() and ping(*args, **named))
    box = machine(world, "box")
    set_hosts(world, box=by_command(box))
    park(box, "Bash", "git push")
    async with world.panel("approvals", size=(160, 40)) as ui:
        await ui.until(has_rows.is_set)
        park(world, "Bash", "make clean", at=world.now - 100)
        await ui.see("make clean")
        early = ui.screen
        may_ping.set()
        assert "git push" not in early
        await ui.see("git push")
        await ui.press("G")
        await ui.see("│ git push")
        await ui.press("a")
        await ui.confirm()
    assert states(box) == ["approved"]


async def test_the_operator_learns_what_became_of_an_answer_once_the_host_is_back(world, monkeypatch):
    monkeypatch.setattr(node, "LONGEST_PAUSE", 0.3)
    box = machine(world, "box")
    set_hosts(world, box=by_command(box, through=[*RELAY, "answer", "after", world.home]))
    down = world.write(world.home / "down", "")
    record = park(box, "Bash", "git push")
    async with world.panel("approvals", size=(160, 40)) as ui:
        await ui.see("│ git push")
        await ui.press("a")
        await ui.confirm()
        await ui.see("not known whether this was done", "1 down")
        down.unlink()
        await ui.see(f"box is back. About 'answer {record.id} approve': It was done.")
        await ui.until(lambda: not ui.app.pane.record or ui.app.pane.record.state == "approved")
    assert ledger(box) == [("call.approved", record.id)]


async def test_a_hosts_agent_is_in_the_overview_and_its_story_comes_back_with_the_host(world, monkeypatch):
    monkeypatch.setattr(node, "PING_SECONDS", 0.2)
    monkeypatch.setattr(node, "SILENT_SECONDS", 600)
    box = machine(world, "box")
    set_hosts(world, build1=by_command(box), lost={"command": ["/no/docker"]}, mute={"command": ["false"]})
    park(box, "Bash", "make deploy", session="a1ff4944")
    async with world.panel(size=(120, 40)) as ui:
        await ui.see("build1:shop", "● waits", "Today on this machine", "lost, mute · lost: cannot run")
        await ui.press("tab", "enter")
        await ui.see("│ make deploy", "Bash make depl")
        [frozen] = servers_of(box)
        frozen.suspend()
        ui._send(["1"])
        await ui.see("3 down", "build1:shop", "stale link")
        ui._send(["8"])
        await ui.see("Cost on this machine", "build1 is down: it does not answer")
        frozen.resume()
        await ui.see("make deploy  parked")
        await ui.press("c")
        await ui.see("build1 · claude a1ff4944", "No checkpoint yet")


def test_without_hosts_none_of_their_code_is_loaded(world):
    script = """if True:
        import asyncio, sys
        from sofagent_tui.core.env.home import find_home
        from sofagent_tui.core.env.locations import find_places
        from sofagent_tui.core.store import Store
        from sofagent_tui.core.store.services import Services
        from sofagent_tui.tui.app import Panel
        from sofagent_tui.tui.cli import main

        async def look():
            async with (panel := Panel(Services(find_places(), Store(find_home())))).run_test() as pilot:
                while not (panel.pane.board and panel.pane.board.complete and panel.live.caught_up):
                    await pilot.pause(0.05)

        main(["calls"]), asyncio.run(look())
        print([name for name in sys.modules if "core.remote" in name or "env.hosts" in name])
    """
    done = subprocess.run([sys.executable, "-Pc", script], env=world.env, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1] == "[]", done.stderr
