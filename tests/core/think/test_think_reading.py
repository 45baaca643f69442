"""What counts as a lesson, and how far it is trusted."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base.times import DAY
from sofagent_tui.core.think.document import read_document
from sofagent_tui.core.think.entries import by_text, parse_entries
from sofagent_tui.core.think.lessons import course
from sofagent_tui.core.think.memory import load_memory, memory_poll
from sofagent_tui.core.think.wording import estimate_tokens
from tests.support.needs import sample
from tests.support.think import SECRET, append_to, day, entry, lessons, lived_in, write_think


def texts(text):
    return [clause.text for each in parse_entries(text) for clause in each.clauses]


def figures(world):
    return [(x.id, x.text, x.confidence, x.idle_days, len(x.sightings)) for x in lessons(world).values()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (entry("one；two; still two；"), ["one", "two; still two"]),
        (entry("本次改动符合规范，无异常"), []),
        (entry("[已失效] old → new；kept"), ["kept"]),
        (entry("gone", task="x [已失效]"), []),
        (entry("gone") + "[已失效]\n", []),
        (entry(""), []),
        (entry("pasted from a page").replace(" ", "\xa0"), ["pasted from a page"]),
        ("## 2026-01-02 x\n- #教训:\n  below\n", ["x — below"]),
        ("## 2026-01-02 x\n" + " " * 200_000 + "y", ["x — y"]),
        ("## 2026-01-02 10:00 任务：x\n* ＃教训： wide", ["wide"]),
        ("## 2026-01-02 eval 失败: t1\n- #期望: 1\n- #实际: 2\n- #教训: check it\n", ["check it"]),
        ("--- 2026-01-02 · sofagent-audit v1.4.8 · 数据变更回溯 ---\n任务: x\n变更: 1 项\n", []),
        (
            "## [2026-07-15] 迁移\n### 做了什么\n拆两步 [已验证]\n### 验证了什么\n",
            ["迁移 — 做了什么: 拆两步"],
        ),
        ("## [日期] 任务名\n### 做了什么\n### 验证了什么\n", []),
        ("# Title\n\nA preamble.\n> a note\n", []),
        ("Notes\n- #教训: under no heading\n", ["under no heading"]),
        ("## 反思区\n> note\n### 2026-01-02 日摘要 | 权重 0.6\nsaid\n权重构成: 1\n← a.md\n", ["said"]),
        ("## 归档区\n### 2026-01-02 日摘要\nold\n- #教训: older\n" + entry("after"), ["after"]),
        (entry("a") + "### 2026-01-02 日摘要\nb\n", ["a", "b"]),
        ("## 2026-01-02 x\n```sh\n# comment\n```\nend\n", ["x — ```sh # comment ``` end"]),
        (entry("a") + "```\nnever closed\n" + entry("b"), ["a", "b"]),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_a_lesson(text, expected):
    assert texts(text) == expected


_PIECES = (
    entry("a；b"),
    entry("c", 3),
    "## 归档区\n",
    "### x\ny\n",
    "```\n",
    "- 2026-01-02: d\n",
    "# Lessons\n",
    "e",
)
_FILES = st.lists(st.sampled_from(_PIECES), max_size=8).map("".join)


@given(_FILES, _FILES)
def test_reusing_an_earlier_reading_changes_nothing(earlier, text):
    assert parse_entries(text, by_text(earlier, parse_entries(earlier))) == parse_entries(text)


def test_the_real_file_of_1_4(world):
    world.use_sample_home()
    assert list(lessons(world)) == [
        "改了任务描述之外的文件，下次注意聚焦",
        "改了源码但没写日志/测试，下次先写日志",
        "Always run the cart tests before touching rounding. Second line gets folded.",
        "不要提交 .env 文件",
    ]


@pytest.mark.parametrize(("name", "count"), [("skill-data", 3), ("v0.7x", 4)])
def test_the_real_templates_are_undated(world, name, count):
    write_think(world, sample("sofagent-1.1", "think", f"think.template-{name}.md").read_bytes())
    found = list(lessons(world).values())
    assert [(x.state, x.idle_days) for x in found] == [("undated", None)] * count
    assert [x.confidence for x in found] == [0.7] + [0.3] * (count - 1)


def test_wordings_of_one_lesson_are_its_sightings_and_its_id_lasts(world):
    path = write_think(world, entry("Run the tests, 先备份", 9))
    [first] = lessons(world).values()
    for other in (
        "ＲＵＮ  the tests，先 备份。",
        "[已验证] run the tests,先备份 #超时!",
        "use #pragma；use #define",
    ):
        append_to(path, entry(other))
    assert [(x.id == first.id, len(x.sightings)) for x in lessons(world).values()] == [
        *[(True, 3), (False, 1), (False, 1)]
    ]


@pytest.mark.parametrize(
    ("text", "confidence", "idle", "state"),
    [
        (entry("a"), 0.3, 0, "fresh"),
        (entry("a；a"), 0.3, 0, "fresh"),
        (entry("a", 90) + entry("a", 3), 0.5, 3, "fresh"),
        (entry("a", 3) + entry("a", 90) * 4, 0.7, 3, "fresh"),
        (entry("a", 30.99), 0.3, 30, "fresh"),
        (entry("a", 31), 0.3 * 0.3 ** (1 / 30), 31, "fading"),
        (entry("a", 60), 0.09, 60, "fading"),
        (entry("a", 61), 0.3 * 0.3 ** (31 / 30), 61, "stale"),
        (entry("a [用户确认]"), 0.7, 0, "fresh"),
        (entry("a [LLM自评:7.5]"), 0.09, 0, "fresh"),
        (entry("a", task="x 【LLM自评】"), 0.09, 0, "fresh"),
        (entry("a [已验证]", 5) + entry("a [LLM自评]"), 0.5, 0, "fresh"),
        (entry("a [LLM自评] [用户确认]"), 0.7, 0, "fresh"),
        (f"### {day(2)} 日摘要 | 权重 0.9\na [用户确认]\n", 0.9, 2, "fresh"),
        (f"### {day(2)} 日摘要 ｜ 权重：0.2\na\n", 0.2, 2, "fresh"),
        (f"### {day(2)} 日摘要 | 权重 0.2\na [用户确认]\n", 0.7, 2, "fresh"),
        (f"### {day(2)} 日摘要 | 权重 70\na\n", 0.3, 2, "fresh"),
        ("### 2026-11-10 日摘要 | 权重 0.6\na [LLM自评]\n", 0.6 * 0.3 * 0.3**0.5, 45, "fading"),
        ("## 2026年12月20日 任务: x\n- #教训: a", 0.3, 5, "fresh"),
        ("## 2026-13-45 10:00 任务: x\n- #教训: a", 0.3, None, "undated"),
        ("## 01/02/2026 任务: x\n- #教训: a", 0.3, None, "undated"),
        ("## 任务: fix the 2020-01-01 invoices\n- #教训: a", 0.3, None, "undated"),
    ],
)
def test_confidence(world, text, confidence, idle, state):
    write_think(world, text)
    [lesson] = lessons(world).values()
    assert (lesson.confidence, lesson.idle_days, lesson.state) == (pytest.approx(confidence), idle, state)


def test_the_undated_never_sort_as_new_and_the_future_is_flagged(world):
    write_think(world, entry("ahead", -9), entry("old", 400), "## x\n- #教训: undated\n")
    memory = load_memory(world.services)
    assert [(x.text, x.idle_days) for x in memory.lessons] == [("undated", None), ("old", 400), ("ahead", 0)]
    assert [(p.line, "future" in p.message) for p in memory.problems] == [(2, True)]


def test_the_curve_follows_the_sightings(world):
    write_think(world, entry("a", 70), entry("a", 10))
    memory = load_memory(world.services)
    moments = [world.now + days * DAY for days in (-71, -70, -25, 0, 50)]
    expected = [None, 0.3, 0.3 * 0.3**0.5, 0.5, 0.15]
    assert course(memory.lessons[0], memory.scale, moments) == pytest.approx(expected)


def test_the_numbers_are_settings(world):
    world.settings("think:\n  seen_once: 0.8\n  fresh_days: 2\n  stale_days: 6\n  decay: 0.25\n")
    write_think(world, entry("a", 4), entry("b", 7))
    assert (lessons(world)["a"].confidence, lessons(world)["b"].state) == (pytest.approx(0.4), "stale")


@pytest.mark.parametrize("line", ["decay: 2", "stale_days: 30", "fresh_days: 1.5", "frsh_days: 1"])
def test_a_wrong_setting_names_its_line(world, line):
    world.settings(f"think:\n  {line}\n")
    write_think(world, entry("a"))
    memory = load_memory(world.services)
    assert ([(p.file, p.line) for p in memory.problems], len(memory.lessons)) == (
        [(world.own.settings, 2)],
        1,
    )


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"])
def test_any_encoding_gives_the_same_lessons(world, codec, line_end):
    write_think(world, lived_in())
    expected = figures(world)
    write_think(world, lived_in().replace("\n", line_end).encode(codec))
    assert figures(world) == expected and len(expected) == 8
    assert len(load_memory(world.services).problems) == (codec != "utf-8-sig")


@pytest.mark.parametrize("codec", ["utf-16-le", "utf-16-be"])
def test_utf16_with_no_bom_may_start_with_chinese(world, codec):
    write_think(world, ("反思" + entry("先备份")).encode(codec))
    assert list(lessons(world)) == ["先备份"]


@pytest.mark.parametrize("codec", ["utf-16", "gb18030"])
@pytest.mark.parametrize("appended", [1, 20])
def test_utf8_appended_to_another_encoding_is_still_read(world, codec, appended):
    write_think(world, entry("先备份再迁移").encode(codec) + entry("不要跳过测试").encode() * appended)
    memory = load_memory(world.services)
    assert [x.text for x in memory.lessons] == ["先备份再迁移", "不要跳过测试"]
    assert "not valid UTF-8" in memory.problems[0].message


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("nowhere", path)])
def test_a_file_that_cannot_be_read_is_a_problem_beside_the_other(world, make):
    world.write(world.home / ".sofagent/data/think.md", entry("at home"))
    world.data.mkdir()
    make(world.data / "think.md")
    memory = load_memory(world.services)
    assert [x.text for x in memory.lessons] == ["at home"]
    assert [p.file for p in memory.problems] == [str(world.data / "think.md")]


def test_secrets_are_masked_and_located(world):
    write_think(world, entry("fine"), entry(f"use {SECRET} here"))
    memory = load_memory(world.services)
    assert [(x.text, x.has_secret) for x in memory.lessons] == [("fine", False), ("use sk-*** here", True)]
    assert memory.files[0].secret_lines == (9,)


def test_tokens_are_estimated():
    assert [estimate_tokens(text) for text in ("", "abcde", "教训 ab")] == [0, 2, 3]


def test_the_poll_speaks_only_of_change_and_of_age(world):
    path, poll = write_think(world, entry("a", 30)), memory_poll(world.services)
    assert poll().lessons[0].state == "fresh"
    world.now += 600
    assert poll() is None
    world.now += DAY
    assert poll().lessons[0].state == "fading"
    append_to(path, entry("b"))
    assert len(poll().lessons) == 2


PIECES = [
    "## ",
    "### ",
    "# ",
    "2026-01-02 ",
    "- #教训: ",
    "；",
    "\n",
    "\r\n",
    "```",
    "归档区",
    "[已验证]",
    "---",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join))
def test_entries_and_clauses_never_overlap_whatever_the_text(text):
    done = 0
    for each in parse_entries(text):
        assert done <= each.start <= each.end <= each.limit <= len(text)
        done = each.start
        for clause in each.clauses:
            assert done <= clause.start < clause.end <= each.end and clause.text
            done = clause.end
        done = each.limit


@given(st.binary(max_size=30), st.sampled_from(["utf-8", "utf-16", "gb18030"]))
def test_any_bytes_are_either_kept_exactly_or_marked_as_faulty(junk, codec):
    data = entry("教训").encode(codec) + junk
    document = read_document("think.md", data)
    assert document.fault or document.changed([]) == data
