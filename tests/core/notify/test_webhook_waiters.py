"""Real hooks, panels and couriers, on the real clock."""

import fcntl
import json
import os
import subprocess
import sys
import time

import pytest

from sofagent_tui.core.audit.reports.report import Finding, Report
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.base.times import iso
from sofagent_tui.core.gate import queue
from sofagent_tui.core.notify.watching import Watch
from tests.support.calls import claude_payload, hook_reply, park, start_hook, wait_parked
from tests.support.webhook import Receiver
from tests.support.world import wait_for


@pytest.fixture
def receiver(world, monkeypatch):
    world.services = type(world.services)(world.places, world.store)
    receiver = Receiver(world, monkeypatch)
    yield receiver
    receiver.answering.set()
    wait_for(lambda: not courier_runs(world))


def courier_runs(world):
    if not os.path.exists(path := world.own.path("webhook.lock")):
        return False
    with open(path) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def events(receiver):
    return [event for post in receiver.posts for event in post.body["events"]]


def test_many_waiters_and_no_panel_make_one_message_which_holds_nobody_up(world, receiver):
    world.settings("webhook:\n  after: 1h\n")
    payloads = [claude_payload(world, "Bash", f"deploy prod-eu-{n}", tool_use_id=f"t{n}") for n in range(4)]
    hooks = [start_hook(world, payload) for payload in payloads]
    parked = wait_parked(world, 4)
    receiver.answering.clear()
    world.write("next.yml", "webhook:\n  after: 1s\n").chmod(0o600)
    os.replace(world.repo / "next.yml", world.own.settings)
    wait_for(lambda: receiver.posts)

    queue.deny_each(world.store, parked, "operator", time.time(), None)
    assert [hook_reply(hook)["hookSpecificOutput"]["permissionDecision"] for hook in hooks] == ["deny"] * 4
    # Every hook has ended and closed its stdout, while the post still waits for its reply.
    assert {row["state"] for row in world.store.rows("SELECT state FROM announcements")} == {"posting"}

    receiver.answering.set()
    wait_for(lambda: not courier_runs(world))
    (post,) = receiver.posts
    assert [event["id"] for event in events(receiver)] == [record.id for record in parked]
    assert "prod-eu" not in json.dumps(post.body)


def test_the_mcp_proxy_announces_its_call(world, receiver):
    world.settings("webhook:\n  after: 1s\nlanguage: zh\n")
    proxy = world.start("mcp", "--name", "db", "--", "cat")
    proxy.stdin.write('{"id":1,"method":"tools/call","params":{"name":"drop"}}\n')
    proxy.stdin.flush()
    wait_for(lambda: receiver.posts)
    assert events(receiver)[0]["tool"] == "mcp__db__drop" and "等待审批" in receiver.posts[0].body["text"]


def daemon(world, pid):
    health = {
        "pid": pid,
        "status": "running",
        "startTime": iso(time.time()),
        "lastHeartbeat": iso(time.time()),
    }
    world.write(".sofagent/daemon-health.json", json.dumps(health))


def audit(world, verdict):
    findings = (Finding("A2", verdict, "cart.py", 3, "a key in the checkout code"),)
    report = Report(time.time(), verdict, "ship it", findings=findings, repository=str(world.repo))
    save_report(world.store, report, "operator")


def test_two_panels_announce_a_death_and_a_failure_once_and_nothing_old(world, receiver):
    audit(world, "fail")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        daemon(world, process.pid)
        panels = [Watch(world.services), Watch(world.services)]
        for panel in panels:
            panel.look()
        process.kill()
    audit(world, "warn")
    audit(world, "fail")
    for panel in panels:
        panel.look()
    wait_for(lambda: len(events(receiver)) == 2 and not courier_runs(world))
    for panel in *panels, Watch(world.services):
        panel.look()
    assert not courier_runs(world)
    assert {event["kind"]: event.get("rules") for event in events(receiver)} == {
        "daemon_died": None,
        "audit_failed": ["A2"],
    }
    assert "checkout" not in json.dumps([post.body for post in receiver.posts])


def test_a_daemon_that_was_dead_before_is_not_news(world, receiver):
    daemon(world, 2**31 - 2)
    watch = Watch(world.services)
    watch.look()
    watch.look()
    assert world.store.value("SELECT COUNT(*) FROM announcements") == 0


async def test_a_panel_announces_a_call_whose_waiter_has_no_url_unless_it_is_read_only(world, receiver):
    record = park(world, "Bash", "make", at=time.time() - 40)
    async with world.panel("approvals", read_only=True):
        assert not os.path.exists(world.own.path("webhook.lock"))
    async with world.panel("approvals") as ui:
        await ui.until(lambda: receiver.posts)
    assert [event["id"] for event in events(receiver)] == [record.id]
