import json
import os
import subprocess
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base.times import iso, parse_time
from sofagent_tui.core.logs.latest import latest_notices
from sofagent_tui.core.notify.daemon_changes import follow_daemons
from sofagent_tui.core.sofagent.daemon import STATES, daemons, foremost
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from tests.support.needs import sample
from tests.support.world import NOW

ME, GONE = os.getpid(), 2**31 - 2


def node(world, **fields):
    health = {"pid": ME, "startTime": iso(NOW - 900), "status": "running", "lastHeartbeat": iso(NOW - 60)}
    world.write(".sofagent/daemon-health.json", json.dumps({**health, **fields}))


def states(world):
    return [daemon.state for daemon in daemons(world.places, world.now)]


def notices(world):
    return [(notice.level, notice.text.partition(":")[0]) for notice in latest_notices(world.services)[0]]


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({}, "up"),
        ({"status": "degraded"}, "degraded"),
        ({"lastHeartbeat": iso(NOW - 601)}, "stale"),
        ({"pid": GONE}, "dead"),
        ({"pid": GONE, "status": " Stopped"}, "stopped"),
        ({"pid": GONE, "status": None}, "unknown"),
        ({"status": "stopped", "stoppedReason": "sigterm", "lastExitCode": 0}, "stopped"),
        ({"status": "stopped", "stoppedReason": "uncaught-exception"}, "dead"),
        ({"status": "stopped", "stoppedReason": "unknown", "lastExitCode": 78}, "dead"),
        *(
            (fields, "unknown")
            for fields in ({"pid": 0}, {"pid": True}, {"lastHeartbeat": 5}, {"status": []})
        ),
        ({"lastHeartbeat": iso(NOW + 86400)}, "unknown"),
    ],
)
def test_the_node_daemon(world, fields, state):
    node(world, **fields)
    assert states(world) == [state]


@pytest.mark.parametrize(
    ("pid", "age", "state"),
    [(ME, 30, "up"), (ME, 700, "stale"), (GONE, 30, "dead"), (None, 30, "stopped"), ("x", 30, "unknown")],
    ids=["up", "stale", "dead", "stopped", "unknown"],
)
def test_the_shell_daemon_even_with_broken_json(world, pid, age, state):
    world.write(".sofagent/daemon.json", f'{{\n"pid": {ME},\n"mode": ,\n"last_check": "{iso(NOW - age)}"\n')
    if pid:
        world.write(".sofagent/daemon.pid", f"{pid}\r\n".encode("utf-16"))
    assert states(world) == [state]


def test_the_dashboards_file_is_not_believed(world):
    assert states(world) == []
    world.use_sample_home()
    assert states(world) == ["stopped"]


def test_a_daemon_that_died_before_the_other_started_is_history(world):
    world.write(".sofagent/daemon.pid", str(GONE))
    node(world)
    for age, state in (5000, "up"), (30, "dead"):
        world.write(".sofagent/daemon.json", json.dumps({"last_check": iso(NOW - age)}))
        assert foremost(daemons(world.places, world.now)).state == state


VALUES = (
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.lists(st.integers(), max_size=1)
)
KEYS = [
    "pid",
    "startTime",
    "status",
    "lastHeartbeat",
    "lastError",
    "lastExitCode",
    "stoppedReason",
    "last_check",
]


@given(st.dictionaries(st.sampled_from(KEYS), VALUES | st.sampled_from(["stopped", "degraded"])), st.binary())
def test_any_files_give_a_state(world, fields, noise):
    node(world, **fields)
    world.write(".sofagent/daemon.json", json.dumps(fields))
    world.write(".sofagent/daemon.pid", noise)
    found = daemons(world.places, world.now)
    assert [(d.state in STATES, bool(d.reason)) for d in found] == [(True, True)] * 2


def test_each_change_is_one_notice_with_many_panels(world):
    polls = [
        follow_daemons(Services(world.places, Store(world.own), lambda: world.now)) for _panel in range(4)
    ]
    for fields in {}, {"status": "degraded"}, {}, {"status": "degraded"}, {"pid": GONE}:
        node(world, **fields)
        threads = [threading.Thread(target=poll) for poll in polls]
        for step in threading.Thread.start, threading.Thread.join:
            for thread in threads:
                step(thread)
    follow_daemons(world.services)()
    degraded = "warn", "Node daemon degraded"
    assert notices(world) == [
        degraded,
        ("info", "Node daemon running"),
        degraded,
        ("error", "Node daemon dead"),
    ]


def test_a_half_written_file_and_a_read_only_panel_leave_no_notice(world):
    node(world)
    poll = follow_daemons(world.services)
    poll()
    world.write(".sofagent/daemon-health.json", "")
    assert poll() is None
    node(world)
    poll()
    node(world, pid=GONE)
    read_only = Services(world.places, Store(world.own, read_only=True), lambda: world.now)
    assert [daemon.state for daemon in follow_daemons(read_only)()] == ["dead"]
    assert not os.path.exists(world.store.path)


def test_the_file_of_a_real_daemon_that_was_killed(world):
    health = json.loads(sample("sofagent-1.4", "output", "daemon-health-while-running.json").read_text())
    process = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    node(world, **{**health, "pid": process.pid})
    world.now = parse_time(health["lastHeartbeat"]) + 300
    assert states(world) == ["up"]
    process.kill()
    process.communicate()
    assert states(world) == ["dead"]
