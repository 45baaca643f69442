"""A supervisor's busy day: agents in every state and several worktrees, with costs, audits and tasks."""

from datetime import datetime

from sofagent_tui.core.audit.reports.report import Finding, Report
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.store.notices import add_notice
from tests.core.test_agents_today import task
from tests.support.calls import park, record
from tests.support.sessions import QUESTIONS, Talker
from tests.support.transcripts import ClaudeLog

TASKS = {
    "coupons": "Add coupons to the cart, with an expiry date",
    "dns": "Rotate the DNS records",
    "login": "Fix the flaky login test",
    "sdk": "Upgrade the payments SDK to version 9",
    "search": "Index the catalogue for search",
    "docs": "Tidy the docs",
}
_CALLS = (
    ("Read", {"file_path": "src/cart.py"}),
    ("Bash", "pytest -x tests/test_cart.py"),
    ("Edit", {"file_path": "src/cart.py", "old_string": "a", "new_string": "b"}),
    ("Bash", "git diff --stat"),
)


ON_SCREEN = (
    *("1 call waits", "1 session asks you", "1 audit failed", "1 task failed", "1 stale lesson"),
    *(TASKS["sdk"], "shop@sdk", "$0.58", "pytest -x", "The webhook did not answer"),
    *("$3.23, estimated", "needed a person", "1 succeeded", "1 fail  in"),
)
"""Something of each part of the Overview, at 120 by 40."""


def busy_day(world, now):
    """The first agent asks, the second waits, the third is done, two work, and the last is gone."""
    world.settings("profile: balanced\ncheckpoints: {enabled: false}\n")
    world.commit("Start the shop", {"README.md": "A shop\n"})
    agents = [_start(world, number, branch, now) for number, branch in enumerate(TASKS)]
    for number in range(60):
        agent, at = agents[number * number // 7 % len(agents)], now - 55 * (61 - number)
        outcome = "failed" if number % 20 == 17 else "ok"
        record(world, *_CALLS[number % 4], at=at, session=agent.session, outcome=outcome, **agent.usual)
    asks, waits, done, *working, gone = agents
    asks.note("PermissionRequest", "AskUserQuestion", QUESTIONS, at=now - 50, pid=False)
    park(world, "Bash", "git push origin dns", at=now - 40, wait=7200, session=waits.session, **waits.usual)
    done.note(
        "Stop",
        at=now - 30,
        pid=False,
        last_assistant_message="The test waited on a real clock. It passes now.",
    )
    for agent in working:
        record(world, *_CALLS[0], at=now - 20, session=agent.session, **agent.usual)
    gone.note("SessionEnd", at=now - 10, pid=False)
    _records(world, now)


def _start(world, number, branch, now):
    folder = world.home / "work" / branch
    world.git("worktree", "add", "-q", "-b", branch, str(folder))
    agent = Talker(world, f"{0x4F2A9C1E + number * 0x1357_9BDF:08x}-0000", cwd=str(folder))
    log = ClaudeLog(world, agent.session, now - 60, folder=folder).prompt(TASKS[branch])
    log.reply(tokens=(20_000 + 17_000 * number, 9000, 0, 0))
    ClaudeLog(world, f"earlier-{number}", now - (number + 1) * DAY).reply(
        tokens=(90_000 * (number % 4 + 1), 0, 0, 0)
    )
    return agent.note(
        "UserPromptSubmit", prompt=TASKS[branch], transcript_path=str(log.path), at=now - 3500, pid=False
    )


def _records(world, now):
    for days in range(20, -1, -1):
        verdict = "fail" if not days else "pass" if days % 3 else "warn"
        findings = () if verdict == "pass" else (Finding("A2", verdict, "pay.py", 3, "a key"),)
        save_report(
            world.store, Report(now - days * DAY - 60, verdict, "Add payments", findings=findings), "t"
        )
    log = task("00:00:01", "成功", 12400, "0.70") + task(
        "00:00:02", "失败", cost="0.50", title="Match invoices"
    )
    world.write(f".sofagent/task/logs/{datetime.fromtimestamp(now):%Y-%m/%Y-%m-%d}.md", log)
    world.write(".sofagent/think.md", "\n## 2026-01-05 10:00 任务: x\n\n- #教训: Sample before a full run\n")
    world.write(".sofagent/daemon-notice.md", "[daemon] 2026-01-05T05:10:30Z Ingest started\n")
    add_notice(world.store, now - 900, "warn", "webhook", "The webhook did not answer")
