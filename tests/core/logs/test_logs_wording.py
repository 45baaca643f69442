"""Statuses, levels, colours and zones, as people and programs really write them."""

import pytest

from sofagent_tui.core.base.times import iso, parse_time
from sofagent_tui.core.logs.entries import Query
from sofagent_tui.core.logs.latest import latest_notices, latest_tasks
from sofagent_tui.core.logs.sources import Sources
from tests.support.logs import DAY_FILE, LOG_FILE, stamped, task

OUTCOMES = {
    "failed": """完成（测试未通过）|完成失败|超时|不通过|已完成，但部署失败|执行出错|成功（2 个用例报错）
        |被拒绝|中止|修复失败|done, 2 tests failed|Completed with errors|timed out|TIMEOUT|not ok
        |unsuccessful|✅ 完成，测试没过|无法连接|重试 3 次后仍失败|完成，10 个失败
        |done (tests didn't pass)|重试未成功|❌""",
    "ok": """完成（0 个失败）|成功，无异常|完成，未发现错误|完成（修复了失败的测试）|失败后重试成功
        |done, no errors|执行成功|passed (failures: 0)|完成（见 src/error.ts）|✅ 完成 #timeout
        |完成，没有错误或异常|完成（超时已修复）|done without errors|完成「失败重试」功能
        |完成，失败 0""",
    "partial": "部分完成（2 个失败）|未完成|完成度 60%|not done|incomplete",
    None: "进行中|成功率 0%|已取消|评估中",
}
LEVELS = {
    "error": """任务「对账」执行失败：API 异常|【错误】连接超时|【push】【失败】未送达|备份失败
        |连接数据库超时（30s）|[严重] 磁盘已满|Task sync failed: no route
        |backup failed with code 2|3 passed, 2 failed|成功 9 项，失败 2 项|request timed out
        |ts=1 level=error msg=x|{"level":"fatal","msg":"x"}|npm ERR! code E404|无法连接到 db
        |Failed to open the port|found 3 errors|进程异常退出|connection refused""",
    "warn": "【警告】磁盘将满|[告警] 队列积压|WARN push failed, will retry|level=warning msg=slow",
    "info": """0 errors|任务「失败重试」执行成功|成功 9 项，失败 0 项|12 passed, 0 failed|未发现异常
        |已修复 3 个错误|错误日志已归档|首次连接超时，重试后成功|INFO 2 jobs failed last week
        |timeout: 30|超时时间设为 30 秒|no tests failed|失败率 0%|wrote reports/failed.json
        |0 个任务失败|error handler installed""",
}


def cases(table):
    return [(text.strip(), wanted) for wanted, texts in table.items() for text in texts.split("|")]


def found(world, kind, query):
    sources = Sources(world.services, [kind])
    sources.look()
    return [entry.gist for entry in sources.current[0].after(0, query) if entry.gist]


def test_a_status_gives_its_outcome_and_the_filter_finds_each_failure(world):
    wanted = cases(OUTCOMES)
    world.write(DAY_FILE, "".join(task("09:00:00", "a", status) for status, _outcome in wanted))
    assert [(each.status, each.outcome) for each in latest_tasks(world.services)[0]] == wanted
    for rank, outcomes in (2, ["failed"]), (1, ["failed", "partial"]):
        statuses = [gist.task.status for gist in found(world, "tasks", Query(rank=rank))]
        assert statuses == [status for status, outcome in wanted if outcome in outcomes]


def test_a_message_gives_its_level_and_the_filter_finds_each_failure(world):
    wanted = cases(LEVELS)
    world.write(LOG_FILE, "".join(stamped(text) for text, _level in wanted))
    assert [(notice.text, notice.level) for notice in latest_notices(world.services)[0]] == wanted
    titles = [gist.title for gist in found(world, "log", Query(rank=1))]
    assert titles == [text for text, level in wanted if level != "info"]


def test_colour_codes_hide_no_level_time_word_or_secret(world):
    coloured = "\x1b[2m2026-12-25T01:00:00Z\x1b[0m [\x1b[1;38;5;196mERROR\x1b(B\x1b[m] db\x1b[31m:5432\x1b[K"
    secret = " ghp_\x1b[1m" + "a1B2c3" * 6
    world.write(LOG_FILE, stamped("first") + coloured + secret + "\n" + stamped("last"))
    for query in Query(rank=2), Query(("[error]", "db:5432")):
        (gist,) = found(world, "log", query)
        assert (gist.time, gist.level) == (parse_time("2026-12-25T01:00:00Z"), "error")
        assert gist.title.startswith("[ERROR] db:5432 ") and "a1B2c3" not in gist.title


@pytest.mark.parametrize(
    ("zone", "here"),
    [
        *(
            (zone, "26T06:00")
            for zone in (" PST", " pst", " (PST)", " PT", " America/Los_Angeles", " 美西时间")
        ),
        *(
            (zone, "25T14:00")
            for zone in (" CST", "（北京时间）", " API down", " ESTIMATE", " west wing", " PST.md")
        ),
        (" JST", "25T13:00"),
        (" (UTC+1)", "25T21:00"),
        (" IST", None),
        (" Asia/Nowhere", None),
    ],
)
def test_a_named_zone_is_right_or_unknown(world, zone, here):
    assert iso(parse_time("2026-12-25 14:00" + zone)) == (here and f"2026-12-{here}:00+08:00")


def test_zones_in_headings_and_log_lines(world):
    world.write(DAY_FILE, task("14:00 PST", "west") + task("14:00 IST", "which"))
    world.write(LOG_FILE, "[2026-12-25 14:00 IST] ERROR disk\n")
    tasks, problems = latest_tasks(world.services)
    assert {each.title: iso(each.time) for each in tasks} == {
        "west": "2026-12-26T06:00:00+08:00",
        "which": None,
    }
    assert "14:00 IST" in problems[0].text
    assert [(notice.time, notice.level) for notice in latest_notices(world.services)[0]] == [(None, "error")]
