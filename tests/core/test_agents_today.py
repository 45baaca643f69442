"""Who is at work, the day's figures, and changes to the files that steer agents."""

import json
import os
import subprocess
import time

import pytest

from sofagent_tui.core.base.times import DAY, iso
from sofagent_tui.core.gate import queue
from sofagent_tui.core.logs.latest import latest_notices
from sofagent_tui.core.logs.today import Sum, calls_today, tasks_today
from sofagent_tui.core.notify.file_changes import notice_changes
from sofagent_tui.core.policy.saving import add_rules, set_value
from sofagent_tui.core.sessions import seen
from sofagent_tui.core.sessions.agents import read_agents
from tests.support.calls import park, record


def dead_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


def states(world):
    return {agent.name: agent.state for agent in read_agents(world.services)[0]}


def test_with_no_data_no_agent_is_invented(world):
    world.write(".sofagent/task/logs/2026-12/2026-12-25.md", "## 10:00:00 — a task\n")
    assert world.json("agents") == [] and "No agent has been seen" in world.run("agents").stdout


def test_the_states_of_gated_agents(world):
    world.now = time.time()
    park(world, "Bash", "git push", session="waits")
    for session, event, pid, ago in [
        ("works", "outcome", os.getpid(), 0),
        ("stopped", "stop", os.getpid(), 0),
        ("quiet", "call", None, 600),
        ("ended", "end", os.getpid(), 0),
        ("killed", "call", dead_pid(), 0),
        ("reused", "call", os.getpid(), 3 * DAY),
    ]:
        seen.see(world.store, "claude", session, str(world.repo), event, pid, world.now - ago)
    expected = {"waits": "waiting", "works": "working", "stopped": "idle", "quiet": "idle"}
    expected |= dict.fromkeys(("ended", "killed", "reused"), "gone")
    assert states(world) == {f"claude {session}": state for session, state in expected.items()}
    oldest = world.json("agents")[0]
    assert (oldest["name"], oldest["vendor"], oldest["state"]) == ("claude reused", "claude", "gone")
    assert oldest["last_seen"] == iso(world.now - 3 * DAY)


def test_activity_is_on_a_true_time_axis(world):
    for ago in 7200, 3000, 2990, 0:
        record(world, "Bash", f"ls {ago}", at=world.now - ago)
    record(world, "Bash", "ls other", session="s-2")
    agent = next(agent for agent in read_agents(world.services)[0] if agent.session == "s-1")
    assert agent.activity == (0, 2, *[0] * 9, 1) and agent.last_call == "Bash ls 0"


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
def test_runtime_json_is_checked_against_process_and_heartbeat(world, codec):
    world.now = time.time()
    entries = [
        {"name": name, "status": status, "pid": pid, "lastActive": iso(world.now - ago)}
        for name, status, pid, ago in [
            ("工程师", "active", os.getpid(), 0),
            ("crashed", "active", dead_pid(), 0),
            ("silent", "active", 1, 600),
            ("resting", "idle", str(os.getpid()), 0),
            ("done", "stopped", os.getpid(), 0),
        ]
    ]
    text = json.dumps({"agents": [*entries, 7]}, ensure_ascii=False)
    world.write(".sofagent/subagents/runtime.json", text.encode(codec))
    assert states(world) == {"工程师": "working", "resting": "idle"} | dict.fromkeys(
        ("crashed", "silent", "done"), "gone"
    )
    assert "runtime.json" in read_agents(world.services)[1][0].file


def task(clock, status, tokens="-", cost="-", title="a task"):
    rows = f"| 状态 | {status} |\n| Token | {tokens} |\n| 费用 | {cost} |\n"
    return f"\n## {clock} — {title}\n\n| 字段 | 值 |\n|---|---|\n{rows}"


def test_figures_say_what_they_rest_on_and_currencies_stay_apart(world):
    world.write(".sofagent/task/logs/2026-12/2026-12-24.md", task("23:59:00", "成功", 9, 9))
    checkpoint = "\n## 09:30:00 — #checkpoint x\n\n| 已用 Token | 500 |\n| 已用费用 | 5 |\n"
    today = [task("09:00:00", "成功", 1000, "0.70"), checkpoint, task("10:00:00", "失败", cost="$0.50")]
    today += [task("11:00:00", "成功", 200, "¥3"), task("12:00:00", "未记录")]
    world.write(".sofagent/task/logs/2026-12/2026-12-25.md", "".join(today))
    tasks = tasks_today(world.services)
    assert (tasks.total, tasks.outcomes, tasks.tokens) == (4, {"ok": 2, "failed": 1, None: 1}, Sum(1200, 2))
    assert tasks.costs == {"USD": Sum(pytest.approx(1.2), 2), "CNY": Sum(3, 1)}


def test_the_days_calls(world):
    for state, at in ("passed", world.now - DAY), ("passed", None), ("waived", None), ("refused", None):
        record(world, "Bash", "ls", state=state, at=at)
    queue.settle(world.store, park(world, "Bash", "a", at=world.now - 30).id, "waived", "tester", world.now)
    queue.withdraw(world.store, park(world, "Bash", "b", at=world.now - 900).id, "expired", world.now)
    queue.withdraw(world.store, park(world, "Bash", "c", at=world.now - 900).id, "abandoned", world.now)
    assert calls_today(world.store, world.now) == (6, 1, 1, 3, 1, [30, 540])


def test_changes_made_while_nobody_looked_become_notices_once(world):
    def noticed():
        notice_changes(world.services)
        return [(n.level, n.text.partition(" /")[0]) for n in latest_notices(world.services)[0]]

    think = world.write(".sofagent/think.md", "one\n")
    config = world.write(".sofagent/config.yml", "audit: {}\n")
    assert noticed() == []
    think.write_text("one\n")
    assert noticed() == []
    think.write_text("two\n")
    os.utime(think, (world.now - DAY, world.now - DAY))
    config.unlink()
    os.utime(world.write(".sofagent/fde.md", "rules\n"), (world.now - 60, world.now - 60))
    expected = [
        ("info", "think.md changed in"),
        ("info", "fde.md was created in"),
        ("warn", "config.yml was deleted from"),
    ]
    assert noticed() == noticed() == expected
    assert latest_notices(world.services)[0][0].time == world.now - DAY


def test_only_other_peoples_changes_to_our_settings_become_notices(world):
    def noticed():
        notice_changes(world.services)
        return [notice.level for notice in latest_notices(world.services)[0]]

    assert noticed() == []
    set_value(world.store, ["profile"], "balanced", "me", world.now)
    add_rules(world.store, [{"action": "pass", "command": "make"}], "me", world.now)
    assert noticed() == []
    world.settings("profile: watch\n")
    set_value(world.store, ["effects", "install"], "pass", "me", world.now)
    assert noticed() == ["warn"]
