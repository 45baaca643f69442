"""sofagent's schedules, failure ledger, skill scores and A/B results, and the doctor on `watch.yml`."""

import json
import os

import pytest

from sofagent_tui.core.base.times import DAY, HOUR, iso, parse_time
from sofagent_tui.core.doctor.schedules import check_schedules, check_watch_file
from sofagent_tui.core.logs.loop_report import read_loop
from sofagent_tui.core.sofagent import failure_ledger
from sofagent_tui.core.sofagent.schedules import read_schedules
from tests.support.logs import DAY_FILE, task
from tests.support.needs import sample
from tests.support.sofagent import Sofagent

SCHEDULE, LEDGER = ".sofagent/dashboard/inspector-schedule.json", ".sofagent/evolve/failure-ledger.jsonl"
WATCH = ".sofagent/watch.yml"


def inspected(world, **days_ago):
    times = {layer: iso(world.services.clock() - days * DAY) for layer, days in days_ago.items()}
    world.write(SCHEDULE, json.dumps({"lastSuccessAt": times}))


def failure(mode, skill="a", **more):
    return (
        json.dumps({"timestamp": "2026-12-24T00:00:00Z", "skillId": skill, "failureMode": mode, **more})
        + "\n"
    )


def scored(text, marks="✅ 完成"):
    return f"\n## 2026-12-25 09:00\n- Skill 评分：{text}\n- 标记：{marks}\n"


def test_the_real_capture(world):
    world.use_sample_home()
    world.write(DAY_FILE, sample("sofagent-1.1", "task", "excerpt-log-2026-06-09.md").read_text())
    report = world.json("loop")
    assert [(each["mode"], each["records"], each["skills"]) for each in report["failures"]] == [
        ("format-mismatch", 2, 2),
        ("low-source-trust", 2, 2),
    ]
    assert report["skills"] == [{"name": "Skill A", "score": 3.8, "scores": 1, "succeeded": 1, "tasks": 1}]
    ran = parse_time("2026-12-25T04:50:29Z")
    for later, missed in (DAY + HOUR / 2, [0, 0, 0]), (DAY + HOUR, [1, 0, 0]), (32 * DAY, [31, 4, 1]):
        assert [each.missed for each in read_schedules(world.services.places, ran + later)[0]] == missed


def test_a_run_that_no_file_records_is_unknown(world):
    inspected(world, L1=3.5, L3=-2)
    world.write(WATCH, 'cron:\n  - {schedule: "@weekly", task: 周度巡检}\n')
    assert [(each.name, each.missed) for each in read_loop(world.services).schedules] == [
        *(("Inspection L1", 3), ("Inspection L2", None), ("Inspection L3", None), ("周度巡检", None))
    ]


def test_a_missed_run_is_a_fault_only_while_the_daemon_runs(world):
    inspected(world, L1=2.5, L2=2.5)
    stopped = check_schedules(world.services)
    assert not stopped.faults and "2 runs missed" in stopped.notes[0]
    health = {"pid": os.getpid(), "status": "running", "lastHeartbeat": iso(world.services.clock())}
    world.write(".sofagent/daemon-health.json", json.dumps(health))
    (fault,) = check_schedules(world.services).faults
    assert fault.level == "warn" and fault.message.startswith("Inspection L1: 2 runs missed")


def test_the_ledger_survives_bad_lines_masks_secrets_and_states_its_limit(world, monkeypatch):
    token = "ghp_" + "a1B2c3" * 6
    text = failure("x", reason="old") + "{oops\n\n" + failure("y") + "{}\n" + failure("x", "b", reason=token)
    world.write(LEDGER, text.replace("\n", "\r\n").encode("utf-16"))
    report = read_loop(world.services)
    assert [each[:3] for each in report.failures] == [("x", 2, 2), ("y", 1, 1)]
    assert report.failures[0].reason not in ("old", "") and token not in str(report)
    assert [(problem.line, "1 more record" in problem.message) for problem in report.problems] == [(2, True)]
    monkeypatch.setattr(failure_ledger, "MOST_READ", 1)
    report = read_loop(world.services)
    assert report.failures[0].records == 1 and "only the newest 1" in report.problems[0].message


def test_scores_and_results_come_with_their_sample_sizes(world):
    records = (
        scored("ocr 复盘总分 4（各维评分：匹配度 1 / 经济性 2）；gpt 4 v2 复盘总分：２．５"),
        scored("ocr：3/5，match 8/10", "#failed"),
        *(scored(text) for text in ("-", "ocr 复盘总分 3,5", "复盘总分 4")),
        task("10:00:00", "a") + task("11:00:00", "b", "进行中") + task("12:00:00", "#checkpoint c"),
    )
    world.write(DAY_FILE, "".join(records))
    promotion = "### A/B Promote — 2026-12-25T01:00:00Z\n- **候选 Skill**: b\n- **原 Skill**：a\n"
    world.write(".sofagent/orchestrator/daemon-notice.md", f"{promotion}- **连续胜出次数**: 3\n\n{promotion}")
    report = read_loop(world.services)
    assert report.skills == [
        *(
            ("ocr", 3.5, 2, 2, 3),
            ("gpt 4 v2", 2.5, 1, 1, 1),
            ("match", None, 0, 1, 1),
            ("match (/10)", 8, 1, 0, 1),
        )
    ]
    assert [problem.message for problem in report.problems] == [
        "'ocr 复盘总分 3,5' gives no skill with a score"
    ]
    assert [each[1:] for each in report.promotions] == [("b", "a", None), ("b", "a", 3)]


def test_the_watch_file_that_sofagent_writes_is_sound_with_its_example_job_too(world):
    Sofagent(world).init()
    head, job = (world.repo / WATCH).read_text().split("# cron:")
    world.write(WATCH, head + "cron:" + job.replace("\n# ", "\n"))
    found = check_watch_file(world.services)
    assert found.used and not found.faults and read_loop(world.services).schedules[0].every == "@weekly"


@pytest.mark.parametrize(
    ("text", "level", "words"),
    [
        ("watch:\n  debounce: 1", "warn", "did you mean 'debounce_ms'"),
        ("watch:\n  debounce_ms: 5s", "fail", "must be a number"),
        ("watch:\n  mode: changed", "fail", "all, changed_only"),
        ("watch:\n  paths: [gone, 'src/**']", "warn", "'gone' is to be watched"),
        ("watch:\n  ignore: dist/", "warn", "must be a list"),
        ("watch:\nignore: [a]", "warn", "belongs under 'watch'"),
        ("cron:\n  - {schedule: '@weekley'}", "warn", "@weekly"),
        ("cron:\n  - {task: x}", "warn", "needs a 'schedule'"),
        ("cron:\n  - schedule: @weekly", "fail", "not valid YAML"),
    ],
)
def test_a_fault_in_the_watch_file_names_its_line(world, text, level, words):
    world.write(WATCH, text)
    (fault,) = check_watch_file(world.services).faults
    assert (fault.level, fault.line) == (level, 2) and words in fault.message


async def test_the_overview_sums_it_up_and_opens_it(world):
    inspected(world, L1=3.5, L2=1)
    world.write(LEDGER, failure("[b]empty", correctApproach="say more"))
    world.write(DAY_FILE, scored("ocr 复盘总分 4"))
    async with world.panel("overview", size=(160, 48)) as ui:
        await ui.see("1 with missed runs", "[b]empty ×1")
        await ui.press("e")
        await ui.see("3 runs missed", "Advice: say more", "mean self-score 4 from 1 score (few samples)")
