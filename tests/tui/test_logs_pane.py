import json
import os

import pytest
from rich.cells import cell_len

from sofagent_tui.core.base.times import iso
from sofagent_tui.core.connect import connect
from sofagent_tui.core.files import MB
from tests.support.calls import record
from tests.support.logs import DAY_FILE, LOG_FILE, NOTICE_FILE, append, numbered, stamped, task


def timeline(ui):
    """The rows within the timeline's frame."""
    return [row for row in ui.screen.partition("╰")[0].splitlines() if row.startswith("│")]


def selected(ui):
    return next((row for row in timeline(ui) if "▌" in row), "")


def listed(ui):
    return [row for row in timeline(ui) if "line 0" in row]


@pytest.fixture
def log(world):
    return world.write(LOG_FILE, numbered(0, 5000))


async def test_an_empty_pane_says_what_would_fill_it_and_then_fills(world):
    async with world.panel("logs") as ui:
        await ui.see("Nothing has been logged yet", "To connect one")
        await ui.press("enter", "g", "j", "[", "G")
        assert "daemon" not in ui.screen.splitlines()[0]
        world.write(DAY_FILE, task("13:00:00", "the first task"))
        await ui.see("the first task", "following")


async def test_new_lines_do_not_pull_the_reader_down(world, log):
    """Approval row 15 of the field reports."""
    async with world.panel("logs") as ui:
        await ui.press("pageup", "pageup")
        before = listed(ui)
        append(log, numbered(5000, 5100))
        await ui.see("paused", "100 new")
        assert listed(ui) == before
        await ui.press("F")
        await ui.see("following", "line 005099")


async def test_moving_on_from_the_end_of_a_pause_skips_nothing(world, log):
    async with world.panel("logs") as ui:
        await ui.press("F")
        append(log, numbered(5000, 5100))
        await ui.see("100 new")
        await ui.press("j", "j")
        assert "line 005000" in selected(ui)


async def test_first_line_search_filter_and_failures(world, log):
    append(log, stamped("ERROR broke", 50) + numbered(5000, 9000))
    async with world.panel("logs") as ui:
        await ui.press("g")
        assert "line 000000" in selected(ui)
        await ui.press("]")
        assert "ERROR broke" in selected(ui)
        await ui.press("]")
        await ui.see("There is no failure below.")
        await ui.burst([*"S00100", "enter"])
        assert "line 001009" in selected(ui)
        await ui.burst("nnnN")
        assert "line 001007" in selected(ui)
        await ui.burst([*"SLINE 008999", "enter"])
        assert "line 008999" in selected(ui)
        await ui.burst([*"Snothing", "enter"])
        await ui.see("'nothing' is nowhere in this log.")
        await ui.burst(["escape", *"/000007", "enter"])
        assert (len(listed(ui)), "/000007" in ui.screen) == (1, True)
        await ui.press("escape")
        assert "line 000007" in selected(ui) and "line 000008" in ui.screen
        await ui.press("f", "f")
        assert (listed(ui), "ERROR broke" in ui.screen) == ([], True)
        await ui.press("escape", "escape")
        await ui.see("following", "line 008999")


async def test_a_source_opens_raw_at_the_selected_record_and_is_followed(world, log):
    path = world.write(DAY_FILE, task("13:30:00", "one", "失败") + task("13:40:00", "two"))
    async with world.panel("logs") as ui:
        await ui.press("k", "v", "enter")
        assert "## 13:30:00 — one" in selected(ui) and not listed(ui)
        await ui.press("]")
        assert "| 状态 | 失败 |" in selected(ui)
        await ui.press("G")
        path.write_text("shorter\n")
        await ui.see("shorter")
        assert "two" not in ui.screen
        await ui.press("escape")
        await ui.see("Timeline", "two", "shorter")


async def test_outside_text_is_only_text(world):
    """Log rows 5 and 6 of the field reports."""
    texts = ["tail [/", "see [/srv/a]", '{"foo":["bar"]}', "- [x] done"]
    world.write(LOG_FILE, "".join(map(stamped, [*texts, "a\x1b]0;title\x07\u202eb"])))
    async with world.panel("logs") as ui:
        await ui.see(*texts, "a\\x1b]0;title\\x07\\u202eb")
        await ui.burst([*"/[/", "enter", "enter"])
        await ui.see("/[/", "│ [2026-12-25T05:00:00Z] see [/srv/a]")


async def test_every_chinese_character_survives_wrapping(world):
    """Log row 4 of the field reports."""
    text = "- 任务 已经更新审计报告并等待人工确认然后继续执行下一步。"
    world.write(LOG_FILE, text)
    async with world.panel("logs", size=(24, 60)) as ui:
        await ui.press("enter")
        written = ui.screen.partition("As written")[2]
        assert "".join(char for char in written if char in text.replace(" ", "")).startswith(
            text.replace(" ", "")
        )


async def test_a_huge_line_holds_up_nothing_and_can_be_read_to_its_end(world, log):
    """Log row 2 of the field reports."""
    async with world.panel("logs") as ui:
        append(log, 'a - "b" [c] ' * (MB // 12) + "THE-END\n" + stamped("a later line", 99))
        await ui.see("a later line", 'a - "b" [c]')
        await ui.press("k", "enter", "G")
        await ui.see("THE-END")


async def test_long_lines_pan(world):
    world.write(LOG_FILE, stamped("x" * 100 + " the end"))
    async with world.panel("logs", size=(80, 24)) as ui:
        assert "the end" not in ui.screen
        await ui.burst("l" * 20)
        await ui.see("the end")


async def test_problems_are_counted_and_listed(world, log):
    os.mkfifo(world.data / "daemon-notice.md")
    async with world.panel("logs") as ui:
        await ui.see("1 problem", "line 004999")
        await ui.press("p")
        await ui.see(".sofagent/daemon-notice.md: not a regular file")


async def test_the_status_line_and_the_timeline_hear_of_a_daemons_death(world):
    health = {"pid": os.getpid(), "status": "running", "lastHeartbeat": iso(world.now)}
    world.write(".sofagent/daemon-health.json", json.dumps(health))
    async with world.panel("logs", size=(160, 24)) as ui:
        await ui.see("daemon up")
        world.write(".sofagent/daemon-health.json", json.dumps({**health, "pid": 2**31 - 2}))
        await ui.see("Node daemon dead: process 2147483646 is gone")
        await ui.until(lambda: "daemon dead" in ui.screen.splitlines()[0])


@pytest.fixture
def busy_day(world):
    world.write(
        DAY_FILE,
        "# 2026-12-25 任务记录\n"
        + task("13:02:11", "核对十二月发票")
        + task("13:20:40", "Migrate the refunds table", "失败", "48210", "0.31")
        + task("13:41:05", "供应商对账", "部分完成", "9300", "-"),
    )
    world.write(
        NOTICE_FILE, "- [2026-12-25T05:12:04.551Z] 检测到文件变更\n  - src/invoice.ts\n  - src/tax.ts\n"
    )
    lines = {
        0: "daemon 主循环启动 (PID 4711)",
        1500: "audit finished: 0 errors",
        1900: "DEGRADE: no jq, using sed",
    }
    world.write(LOG_FILE, "".join(stamped(text, second) for second, text in lines.items()))
    step = {"timestamp": "2026-12-25T05:45:00Z", "role": "reviewer", "kind": "node-end", "success": True}
    world.write(
        ".sofagent/audit/sub-progress-reviewer.jsonl",
        json.dumps({**step, "taskName": "code review", "durationMs": 41000}),
    )
    for file in (world.repo / ".sofagent").rglob("*"):
        os.utime(file, (world.now - 600, world.now - 600))
    record(world, "Bash", "pytest -q tests/billing", at=world.now - 800, outcome="ok", cwd="/srv/shop")
    record(
        world, "Bash", "git push --force", state="denied", at=world.now - 300, vendor="codex", cwd="/srv/shop"
    )


@pytest.mark.parametrize("size", [(160, 48), (80, 24)])
async def test_the_columns_line_up_whatever_the_script_and_a_status_is_in_our_language(world, busy_day, size):
    def column(row, text):
        return cell_len(row[: row.index(text)])

    async with world.panel("logs", size=size) as ui:
        header, *rows = timeline(ui)
        for source, text, result in (
            ("task", "核对十二月发票", "succeeded"),
            ("task", "供应商对账", "partly done"),
            ("task", "Migrate the refunds", "failed"),
            ("codex", "git push --force" if size[0] > 80 else "Bash  git push", "denied"),
        ):
            row = next(row for row in rows if text in row)
            assert [column(row, cell) for cell in (source, text, result)] == [
                column(header, title) for title in ("Source", "Record", "Result")
            ]
        assert ("Newest record" in ui.screen) == (size[1] > 24) and "失败" not in "".join(rows)


async def test_the_preview_shows_the_newest_or_the_selected_record_and_a_source_opens(world, busy_day):
    async with world.panel("logs", size=(160, 48)) as ui:
        await ui.see("Newest record", '"command": "git push --force"')
        await ui.press("[")
        await ui.see("Status  失败", "| Token | 48210 |")
        await ui.press("tab", "tab", "G", "enter")
        assert "| 字段 | 值 |" in "".join(timeline(ui))


async def test_the_selected_sources_path_outlasts_a_resize(world, busy_day):
    path = ".sofagent/audit/sub-progress-reviewer.jsonl ─╯"
    async with world.panel("logs", size=(160, 48)) as ui:
        await ui.see(path)
        await ui.pilot.resize_terminal(170, 50)
        await ui.settle()
        assert path in ui.screen


async def test_once_an_agent_is_connected_the_empty_pane_no_longer_advises_it(world):
    connect(world.services, "claude")
    async with world.panel("logs") as ui:
        await ui.see("Nothing has been logged yet")
        assert "sofagent-tui connect" not in ui.screen


def keys(*pressed):
    async def steps(ui):
        await ui.press(*pressed)

    return steps


@pytest.mark.parametrize(
    ("pressed", "options"),
    [
        pytest.param((), {}, id="timeline"),
        pytest.param(("[",), {"size": (160, 48)}, id="preview"),
        pytest.param(("[", "enter"), {}, id="record"),
        pytest.param(("k", "v"), {}, id="sources"),
        pytest.param(("[", "v", "enter", "S", *"token", "enter"), {}, id="raw"),
        pytest.param(("enter",), {"size": (80, 24), "lang": "zh"}, id="call-zh"),
    ],
)
def test_pictures(busy_day, same_screen, pressed, options):
    assert same_screen("logs", keys(*pressed), **options)


def test_picture_of_the_empty_pane(same_screen):
    assert same_screen("logs", size=(80, 24))
