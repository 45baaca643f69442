"""Real sshds in network namespaces of our own, with OpenSSH's own client."""

import os
import subprocess

import pytest

from sofagent_tui.core.calls import records, waiting
from tests.hosts.test_host_commands import ledger
from tests.support.agents import Claude
from tests.support.calls import park
from tests.support.hosts import Network, machine, servers_of, set_hosts
from tests.support.needs import program
from tests.support.world import wait_for


@pytest.fixture
def network(world):
    return Network(world)


def approve(panel, command):
    panel.see(f"│ {command}")
    panel.press("a")
    panel.see("Press Enter to approve")


def test_a_real_agent_is_answered_from_another_host_through_a_freeze_and_a_cut(world, terminal, network):
    build = machine(world, "build1")
    set_hosts(world, build1=network.add("build1", build))
    claude = Claude(build)
    claude.set_up(allow=())
    claude.connect()
    panel = terminal("--pane", "approvals", size=(160, 40))
    claude.start(claude.shell("touch first"), claude.shell("touch second"))
    first = claude.parked()
    panel.see("build1 claude", "│ touch first")

    [server] = servers_of(build)
    server.suspend()
    panel.see("stale link", "1 down")
    panel.press("a")
    panel.see("build1 is down")
    server.resume()
    panel.gone("stale link")
    approve(panel, "touch first")
    panel.confirm()

    approve(panel, "touch second")
    second = claude.parked()
    network.lose_replies("build1")
    panel.confirm()
    claude.finish()
    assert (build.repo / "first").exists() and (build.repo / "second").exists()
    panel.see("not known whether this was done")
    network.lose_replies("build1", lost=False)
    panel.see(f"build1 is back. About 'answer {second.id} approve': It was done.")
    assert ledger(build) == [("call.approved", first.id), ("call.approved", second.id)]
    assert records.get(build.store, first.id).decided_by.endswith(f" from {Network.ADDRESS}")

    panel.press("@")
    panel.see("up, with sofagent-tui")
    panel.press("Enter")
    panel.see("Needs you", "touch second", f"on {os.uname().nodename.partition('.')[0][:28]} ·")
    assert "1 host" not in panel.screen
    panel.press("q")
    panel.see("Parked", "1 host")
    panel.press("q")
    assert panel.exit_code() == 0
    wait_for(lambda: not waiting.panel_is_open(build.own) and not servers_of(build), "the servers to end")


def test_logins_that_cannot_work_say_why_and_a_forced_command_gives_a_viewer(world, terminal, network):
    machines = {name: machine(world, name) for name in ("view", "locked", "stranger", "changed", "bare")}
    hosts = {name: network.add(name, other) for name, other in machines.items()}
    only_password = "Match all", "AuthenticationMethods password"
    hosts["asks"] = network.add("asks", machine(world, "asks"), *only_password)
    keys = machines["view"].home / "sshd" / "user.pub"
    keys.write_text(f'restrict,command="sofagent-tui serve --read-only" {keys.read_text()}')
    lock = ["-q", "-p", "-P", "", "-N", "a passphrase", "-f", machines["locked"].home / "sshd" / "user"]
    subprocess.run([program("ssh-keygen"), *lock], env=world.env, check=True)
    (known := machines["stranger"].home / "sshd" / "known").write_text("")
    another_key = (machines["view"].home / "sshd" / "host.pub").read_text()
    (machines["changed"].home / "sshd" / "known").write_text(f"scratch {another_key}")
    (machines["bare"].home / "bin" / "sofagent-tui").unlink()
    set_hosts(world, **hosts)
    record = park(machines["view"], "Bash", "git push")

    # At a terminal, on which ssh would ask if it could.
    table = terminal("hosts", size=(400, 20))
    assert table.exit_code() == 0
    shown = table.output.decode()
    rows = {line.split()[0]: line for line in shown.splitlines()}
    assert set(rows) == {"Host", *hosts}, shown
    assert "connected" in rows["view"] and "read-only" in rows["view"]
    assert "Permission denied" in rows["locked"] and "ssh-add" in rows["locked"]
    assert "host key is not accepted yet" in rows["stranger"] and known.read_text() == ""
    assert "Permission denied (password)" in rows["asks"] and "ControlMaster" in rows["asks"]
    assert "host key has changed" in rows["changed"]
    assert "not found there" in rows["bare"] and "'program'" in rows["bare"]

    refused = world.run("approve", record.id, "--host", "view")
    assert refused.returncode == 3 and "view lets you look, but change nothing" in refused.stderr
    assert [call["state"] for call in world.json("calls", "--host", "view")] == ["parked"]
