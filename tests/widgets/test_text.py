"""Outside text is only text, however it is cut and wrapped."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from sofagent_tui.core.base.safetext import disguised, visible
from sofagent_tui.widgets.blocks import Indented
from sofagent_tui.widgets.diff import compare_blocks
from sofagent_tui.widgets.text import Span, fit, plain, spans, wrap

ANY_TEXT = st.text(st.characters(exclude_categories=()) | st.sampled_from(" 任务。[/]\x1b"))
PROSE = st.text("ab []/任务。，Ａ")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("ls [abc].txt [/] \\[b", "ls [abc].txt [/] \\[b"),
        ("a\r\x1b[2K\x07\x7f\x85\n\t", "a\\r\\x1b[2K\\x07\\x7f\\x85\\n\\t"),
        ("a\u202eb\u200bc\u2028\u00a0", "a\\u202eb\\u200bc\\u2028\\xa0"),
        ("\u3164\u2800a\ufe0f\U000e0100\U000e0041", "\\u3164\\u2800a\\ufe0f\\U000e0100\\U000e0041"),
        ("cut \ud83d", "cut \\ud83d"),
        ("中文\u3000标点，é 🚀", "中文\u3000标点，é 🚀"),
        ("⚠\ufe0f ⚠\ufe0f\ufe0f", "⚠ ⚠\\ufe0f"),
    ],
)
def test_what_is_shown(text, shown):
    assert visible(text) == plain(text) == shown


def test_an_escape_is_told_from_text_that_spells_one():
    assert spans("\\x1b\x1b") == [Span("\\x1b"), Span("\\x1b", "mark")]
    assert disguised("a\rb") and not disguised("a\r\n\tb ⚠\ufe0f")


@given(ANY_TEXT)
def test_nothing_unsafe_is_left(text):
    shown = visible(text)
    assert shown.replace("\u3000", "").isprintable() and visible(shown) == shown


@given(st.lists(ANY_TEXT, max_size=4), st.integers(2, 40))
def test_wrapping_keeps_every_character(texts, width):
    assert "".join(span.text for row in wrap(texts, width) for span in row) == plain(texts)


@given(st.lists(PROSE, max_size=4), st.integers(2, 40))
def test_rows_fit_their_width(texts, width):
    assert all(cell_len(plain(row)) <= width for row in wrap(texts, width))
    assert cell_len(plain(fit(texts, width))) == width


def test_chinese_fills_its_rows_and_no_row_starts_with_a_full_stop():
    rows = [plain(row) for row in wrap("- 任务 已经更新审计报告并等待人工确认然后继续执行下一步。", 18)]
    assert rows == ["- 任务 已经更新审", "计报告并等待人工确", "认然后继续执行下一", "步。"]


@given(*[st.lists(st.sampled_from("abc"), max_size=12)] * 2)
def test_a_whole_diff_holds_both_texts(old, new):
    blocks = compare_blocks("\n".join(old), "\n".join(new), None)
    signed = [(plain(block.first)[0], plain(block.line)) for block in blocks if isinstance(block, Indented)]
    assert [line for sign, line in signed if sign != "+"] == old
    assert [line for sign, line in signed if sign != "-"] == new
