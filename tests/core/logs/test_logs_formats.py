import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import iso
from sofagent_tui.core.logs import filesource
from sofagent_tui.core.logs.daemonlog import level_of
from sofagent_tui.core.logs.entries import Query
from sofagent_tui.core.logs.latest import feed_stamp, latest_notices, latest_promotions, latest_tasks
from sofagent_tui.core.logs.sources import Sources
from sofagent_tui.core.logs.tasklog import cost_in, tokens_in
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.notices import add_notice
from tests.support.logs import DAY_FILE, LOG_FILE, NOTICE_FILE, Watch, append, stamped, task
from tests.support.needs import sample

TASKS = (
    "# 2026-12-25 任务记录\n\n## 10:02:11 — #checkpoint 核对发票\n\n| 字段 | 值 |\n|---|---|\n"
    "| 检查点 | 评估中 |\n| 已用 Token | 8100 |\n| 已用费用 | - |\n"
    + task("10:09:40", "核对发票 | 七月", "部分完成")
    + "\n## 2026-12-25 11:20\n- 计划：task/plans/2026-12-25-110500-供应商对账.md\n"
    "- 实际消耗：9,300 token | 约 ¥0.05\n- 标记：#failed\n"
    "Loop failure|2026-12-25 11:30|step 3\n"
    "\n## 12:00:00 — \n| **任务** | 导出 |\n状态：成功\n"
)
READ = [
    ("10:02:11", "核对发票", "checkpoint", "评估中", None, 8100, None, None),
    ("10:09:40", "核对发票 | 七月", "task", "部分完成", "partial", 12400, 0.04, "USD"),
    ("11:20:00", "供应商对账", "task", "#failed", "failed", 9300, 0.05, "CNY"),
    ("11:30:00", "2026-12-25 11:30 · step 3", "loop", "Loop failure", "failed", None, None, None),
    ("12:00:00", "导出", "task", "成功", "ok", None, None, None),
]
NOTICES = """[daemon] 2026-12-25T02:10:30Z task/logs 有 2 个新文件待知识提取
[2026-12-25 10:11:00] SkillOpt: 未安装，跳过
TypeError: x is not a function
- [2026-12-25T02:12:04.551Z] 检测到文件变更
  - src/error.ts
  - src/b.ts
"""
SAVED = {
    "as written": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "gb18030": lambda text: text.encode("gb18030"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
    "ascii colons": lambda text: text.replace("：", ": ").encode(),
    "full-width colons": lambda text: text.replace("10:", "10：").encode(),
    "slashes": lambda text: text.replace("2026-12-25 11:20", "2026/12/25 11:20").encode(),
    "chinese date": lambda text: text.replace("2026-12-25 11:20", "2026年12月25日 11:20").encode(),
    "hyphen": lambda text: text.replace("—", "-").encode(),
}


def tasks(world, **options):
    found, problems = latest_tasks(world.services, **options)
    assert problems == []
    return [
        (iso(t.time)[11:19], t.title, t.kind, t.status, t.outcome, t.tokens, t.cost, t.currency)
        for t in found
    ]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_task_logs_and_notices_are_read_however_they_are_saved(world, save):
    world.write(DAY_FILE, save(TASKS))
    world.write(NOTICE_FILE, save(NOTICES))
    assert tasks(world) == READ
    notices, problems = latest_notices(world.services)
    assert [(iso(n.time), n.level, n.source) for n in notices] == [
        ("2026-12-25T10:10:30+08:00", "info", "daemon"),
        ("2026-12-25T10:11:00+08:00", "warn", "skillopt"),
        (None, "error", "output"),
        ("2026-12-25T10:12:04.551+08:00", "info", "watcher"),
    ]
    assert (notices[-1].text, problems) == ("检测到文件变更: src/error.ts, src/b.ts", [])


def test_the_published_log_of_an_agent(world):
    excerpt = sample("sofagent-1.1", "task", "excerpt-log-2026-06-09.md")
    world.write(".sofagent/task/logs/2026-06-09.md", excerpt.read_bytes())
    assert tasks(world) == [("14:30:00", "数据分析报表", "task", "✅ 完成  #good", "ok", 52000, 0.28, "CNY")]


def test_the_real_progress_of_sub_agents(world):
    world.use_sample_home()
    gists = [entry.gist for entry in Watch(world.services).sight.entries if not entry.gist.report]
    once = [("engineer", "info"), ("engineer", "error"), ("reviewer", "info"), ("reviewer", "error")]
    assert [(gist.origin, gist.level) for gist in gists] == 2 * once


def test_both_layouts_and_both_data_folders_are_merged_by_time(world):
    world.write(DAY_FILE, task("09:00:00", "first") + task("12:00:00", "fourth"))
    world.write(".sofagent/task/logs/notes.md", "# 2026-12-25 任务记录\n" + task("11:00:00", "third"))
    operation = {"ts": "2026-12-25T02:00:00Z", "op": "read", "file": "second"}
    world.write(world.home / ".sofagent/data/task/logs/task.jsonl", json.dumps(operation))
    world.write(DAY_FILE + ".tmp.1.0a1b2c3d", task("09:00:00", "half written"))
    assert [row[1] for row in tasks(world)] == ["first", "read second", "third", "fourth"]
    assert [row[1] for row in tasks(world, limit=2)] == ["third", "fourth"]
    assert [row[1] for row in tasks(world, limit=None, since=world.now - 3 * 3600)] == ["third", "fourth"]


def test_a_line_break_in_a_title_keeps_the_table_and_a_later_line_stands_alone(world):
    world.write(DAY_FILE, task("09:00:00", "one\ntwo", "失败") + "#bad\nwritten by hand\n")
    assert [row[1:5] for row in tasks(world)] == [("one", "task", "失败", "failed")]
    assert Watch(world.services).look() == ["one", "written by hand"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [("12400", 12400), ("52,000", 52000), ("约 5.2万", 52000), ("12k tokens", 12000), ("１２", 12), ("0", 0)]
    + [(text, None) for text in ("12.400", "12,40", "-5", "1e9", "9" * 40, "many", "3 + 4")],
)
def test_tokens(text, tokens):
    assert tokens_in(text) == tokens


@pytest.mark.parametrize(
    ("text", "cost"),
    [(".5", (0.5, "USD")), ("$1,200.50", (1200.5, "USD")), ("￥3", (3, "CNY")), ("0.28 元", (0.28, "CNY"))]
    + [("2美元", (2, "USD")), ("0", (0, "USD"))]
    + [(text, (None, None)) for text in ("0,04", "0,040", "-1", "NaN", "free", "£3", "HK$3", "$1-2")],
)
def test_costs(text, cost):
    assert cost_in(text) == cost


@pytest.mark.parametrize(
    ("level", "text"),
    [
        *(("info", t) for t in ("0 errors", "errors: 0", "审计完成，无异常", "think.md 已变更 src/error.ts")),
        *(("info", t) for t in ("Error: 0", "失败：0，成功：9", "[cron] 巡检层 L2 完成: 7 项，告警 0 项")),
        ("info", "[cron] daily → im-outbox 排水 + failed 清理"),
        ("info", "ℹ️ [sofagent-daemon v1.4.7] [cron] error budget is fine"),
        ("warn", "[cron] 巡检层 L1 完成: 13 项，告警 2 项"),
        ("warn", "DEGRADE: no inotify"),
        ("warn", "⚠️ [sofagent-daemon v1.4.7] [cron] slow"),
        ("error", "❌ [sofagent-daemon v1.4.7] [push] 0 sent"),
        ("error", "./daemon.sh: line 40: jq: command not found"),
        ("error", "Error [ERR_MODULE_NOT_FOUND]: Cannot find module"),
        ("error", "[push] ERROR no route"),
    ],
)
def test_a_level_comes_from_the_form(level, text):
    assert level_of(text) == level


def test_promotions_and_our_own_notices_have_sources_of_their_own(world):
    promotion = "### A/B Promote — 2026-12-25T01:00:00.000Z\n\n- **候选 Skill**: b\n- **连续胜出次数**：3\n"
    world.write(".sofagent/orchestrator/daemon-notice.md", "# 编排引擎通知\n\n" + promotion)
    before = feed_stamp(world.services)
    text = say("it crashed ({cause})", cause="password=hunter2hunter2")
    assert [add_notice(world.store, world.now, "warn", "webhook", text, "k") for _twice in "12"] == [
        True,
        False,
    ]
    assert not add_notice(Store(world.own, read_only=True), world.now, "info", "webhook", "no")
    assert feed_stamp(world.services) != before
    assert [(n.source, n.level, n.text) for n in latest_notices(world.services)[0]] == [
        ("ab", "info", "A/B Promote · 候选 Skill: b · 连续胜出次数: 3"),
        ("webhook", "warn", "it crashed (password=***)"),
    ]
    world.write(NOTICE_FILE, stamped("no A/B promote today") * 500)
    assert [notice.time for notice in latest_promotions(world.services)] == [world.now - 5 * 3600]


def test_what_cannot_be_read_is_named_and_the_rest_still_shows(world):
    world.write(DAY_FILE, task("09:00:00", "odd", cost="0,04") + task("25:61:00", "late"))
    good = '{"ts": "2026-12-25T01:00:00Z", "op": "read", "file": 7}\n'
    world.write(".sofagent/task/logs/task.jsonl", good + "{oops\n[]\n" + good + '{"ts": "unfinish')
    os.mkfifo(world.data / "task/logs/pipe.md")
    found, problems = latest_tasks(world.services)
    assert sorted(task.title for task in found) == ["late", "odd", "read", "read"]
    assert [(os.path.basename(p.file), p.line, p.message.partition(": Expect")[0]) for p in problems] == [
        ("pipe.md", None, "not a regular file"),
        ("2026-12-25.md", 2, "'0,04' cannot be read as a number; 1 more record cannot be read"),
        ("task.jsonl", 2, "not valid JSON"),
    ]
    assert problems[-1].message.endswith("1 more record cannot be read")


def test_secrets_are_masked_in_every_part_of_an_entry(world):
    key, body = "sk-" + "aB3" * 12, "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7aB3dE5fG7hI9"
    world.write(DAY_FILE, task("09:00:00", f"use {key}", key))
    world.write(LOG_FILE, stamped("x" * 3955 + f" {key}") + f"-----BEGIN PRIVATE KEY-----\n{body}\n")
    world.write(
        ".sofagent/audit/sub-progress-a.jsonl", json.dumps({"kind": "x", "target": key}) + f"\n{key}\n"
    )
    entries = Watch(world.services).sight.entries
    assert len(entries) == 6
    assert "aB3" not in repr(entries)


def test_the_commands(world):
    assert (world.json("tasks"), world.run("notices").stdout[:10]) == ([], "No notices")
    path = world.write(DAY_FILE, task("09:00:00", "a") + task("10:00:00", "[b]\x1b", "未记录", "-", "-"))
    append(world.write(LOG_FILE, stamped("one")), stamped("DEGRADE: two"))
    (last,) = world.json("tasks", "--limit", "1")
    wanted = {"time": "2026-12-25T10:00:00+08:00", "title": "[b]\x1b", "status": None, "cost": None}
    assert last.items() >= {**wanted, "file": str(path)}.items()
    assert world.run("tasks").stdout.splitlines()[1].split()[2:] == ["成功", "12,400", "$0.04", "a"]
    wanted = {"time": "2026-12-25T13:00:00+08:00", "level": "warn", "text": "DEGRADE: two", "source": "log"}
    assert world.json("notices")[1].items() >= wanted.items()


PIECES = [
    *(TASKS + NOTICES).splitlines(),
    *("### A/B Promote — x", "- **原 Skill**: É", "#bad", "## 99:99", "| 状态 | 未成功 |", "x" * 300),
    *('{"kind":"node-end","success":false,"durationMs":1e999}', '{"op":"\\u53d1\\u7968","ts":[]}', "{"),
]
QUERIES = [Query(("发票",)), Query(("é", "skill")), Query(("10:09", "ocr")), Query(rank=1), Query(rank=2)]


@settings(max_examples=60)
@given(
    lines=st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=40),
    file=st.sampled_from(
        [
            DAY_FILE,
            NOTICE_FILE,
            LOG_FILE,
            ".sofagent/audit/sub-progress-a.jsonl",
            ".sofagent/task/logs/t.jsonl",
        ]
    ),
    codec=st.sampled_from(["utf-8", "utf-16", "gb18030"]),
    share=st.floats(0, 1),
)
def test_any_file_gives_the_same_records_from_any_place_in_either_direction(
    world, monkeypatch, lines, file, codec, share
):
    for name, small in ("REACH", 200), ("_SEARCH_BLOCK", 150), ("_FIRST_STEP", 30):
        monkeypatch.setattr(filesource, name, small)
    path = world.write(file, "\n".join(["# 任务记录", *lines]).encode(codec))
    sources = Sources(world.services)
    sources.look()
    source = sources.files[str(path)]
    place = int(share * source.end)

    def records(entries):
        return [(entry.start, entry.gist, entry.text) for entry in entries if entry.gist]

    every = records(source.after(0, Query()))
    for query in Query(), Query(tasks=True), *QUERIES:
        wanted = [r for r in every if query.wants(r[1], lambda r=r: r[2] + "\n" + r[1].title)]
        assert records(source.before(place, query))[::-1] + records(source.after(place, query)) == wanted
    path.unlink()
