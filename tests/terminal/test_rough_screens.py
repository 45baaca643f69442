"""Every pane of the demo, on terminals of every size, colour and encoding."""

import re
import time
from pathlib import Path

import pytest
from rich.cells import cell_len

from sofagent_tui.core.calls import records
from sofagent_tui.tui.tty.glyphs import encoder
from tests.support.calls import park
from tests.support.logs import LOG_FILE, numbered
from tests.support.needs import ROOT
from tests.support.world import wait_for

# What each pane shows of the demo's data, in either language, and the pane before it does not.
SHOWN = {
    "1": "claude ",
    "2": "│ g",
    "3": "cProfile",
    "4": "A18",
    "5": "Codex",
    "6": "0.70",
    "7": " read_",
    "8": "shop@",
}
ASCII_ONLY = {"LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}


@pytest.fixture
def demo(world, terminal, tmp_path):
    def start(*words, size=(80, 24), **env):
        panel = terminal("demo", *words, env={**world.env, "TMPDIR": str(tmp_path), **env}, size=size)
        panel.see(SHOWN["1"])
        return panel

    return start


def fills(screen, width, height):
    """Whether boxes reach the right edge, every row that opens one closes it there, and keys end it."""
    rows = screen.removesuffix("\n").split("\n")
    boxed = [row for row in rows if row[:1] in ("╭", "│", "╰")]
    whole = all(cell_len(row) == width and row[-1] in "╮│╯" for row in boxed)
    return len(rows) == height and len(boxed) > height / 2 and whole and bool(rows[-1].strip())


def assert_fills(panel, size, *texts):
    def drawn():
        return fills(screen := panel.screen, *size) and all(text in screen for text in texts)

    wait_for(drawn, lambda: f"a whole screen of {size} with {texts}:\n{panel.screen}")


def visit(panel, key):
    panel.press(key)
    wait_for(lambda: re.search(SHOWN[key].replace("│", "[│|]"), panel.screen), lambda: panel.screen)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_pane_and_a_dialog_follow_the_size_and_their_frames_align(demo, lang):
    # A size that a shell has exported must not outrank the real one.
    panel = demo("--lang", lang, COLUMNS="80", LINES="24")
    for key in "23456781":
        visit(panel, key)
        for size in (240, 60), (80, 24):
            panel.resize(*size)
            assert_fills(panel, size, SHOWN[key])
    panel.press("2", "d")
    panel.type("不行 no")
    for size in (240, 60), (111, 31), (20, 5), (80, 24):
        panel.resize(*size)
        if size[0] >= 80:
            assert_fills(panel, size, "不行 no", "Esc")
    panel.press("C-c", "C-c")
    assert panel.exit_code() == 0


def test_it_survives_any_smaller_size(demo):
    panel = demo()
    visit(panel, "2")
    for size in (40, 10), (9, 3), (1, 1):
        panel.resize(*size)
        panel.press(*"23456781", "?", "C-c", "P", "C-c")
        # Keys are taken in order, so this one's effect shows that all were, at this size.
        copies = panel.output.count(b"\x1b]52;")
        panel.press("2", "y")
        wait_for(lambda copies=copies: panel.output.count(b"\x1b]52;") > copies, lambda: panel.screen)
    panel.resize(80, 24)
    assert_fills(panel, (80, 24), SHOWN["2"])


def colours(output):
    """The numbers of the style codes that set a colour."""
    codes = {int(code) for style in re.findall(rb"\x1b\[([\d;]+)m", output) for code in style.split(b";")}
    return {code for code in codes if code >= 30} - {39, 49}


@pytest.mark.parametrize(
    ("env", "coloured", "mark"),
    [
        pytest.param({"TERM": "xterm", "LANG": "C"}, True, "▌", id="xterm, LANG=C"),
        pytest.param({"TERM": "linux"}, True, ">", id="linux"),
        pytest.param({"TERM": "xterm", "NO_COLOR": "", **ASCII_ONLY}, True, ">", id="ASCII"),
        pytest.param({"TERM": "tmux-256color", "NO_COLOR": "1"}, False, "▌", id="NO_COLOR"),
    ],
)
def test_every_pane_draws_on_a_plain_terminal(demo, env, coloured, mark):
    """With NO_COLOR, this is log row 9 of the field reports."""
    panel = demo(**env)
    for key in "23456781":
        visit(panel, key)
        # The selection has a mark, since colour may not show it. The Logs select nothing while following.
        wait_for(
            lambda key=key: key == "3" or re.search(f"(?m)^[│|]{mark}", panel.screen), f"a mark in {key}"
        )
    panel.press("2", "w")
    panel.see("Esc")
    panel.press("C-c", "?")
    panel.see("Keys")
    panel.press("C-c", "q")
    assert panel.exit_code() == 0
    sixteen = {first + n for first in (30, 40, 90, 100) for n in range(8)}
    assert bool(colours(panel.output)) == coloured and colours(panel.output) <= sixteen
    assert panel.output.isascii() or "PYTHONUTF8" not in env
    assert "internal error" not in panel.output.decode() and b"\\u" not in panel.output


def test_where_only_ascii_can_be_shown_it_speaks_english_and_still_decides(world, terminal):
    world.settings("language: zh\n")
    call = park(world, "Bash", "rm 报告.txt", at=time.time())
    panel = terminal("--pane", "approvals", env={**world.env, **ASCII_ONLY}, size=(80, 24))
    panel.see("rm ????.txt", "a approve")
    assert {len(row) for row in panel.screen.split("\n") if row.startswith(("|", "+"))} == {80}
    panel.press("d")
    panel.type("不行")
    panel.confirm()
    panel.see("denied")
    assert records.get(world.store, call.id).note == "不行"


def test_chinese_wraps_without_loss(world, terminal):
    sentence = "任务 " + "已经更新审计报告并等待人工确认然后继续执行下一步。" * 6
    park(world, "Bash", sentence, at=time.time())
    panel = terminal("--pane", "approvals", "--lang", "zh")
    for size in (80, 24), (81, 24):
        panel.resize(*size)
        assert_fills(panel, size, "下一步")
        rows = re.findall(r"(?m)^│ [│↪] (.*?) *│$", panel.screen)
        assert "".join(rows) == sentence and len(rows[0]) > 30, panel.screen


def test_every_symbol_that_is_drawn_has_a_stand_in_of_its_width():
    files = [*Path(ROOT, "widgets").glob("*.py"), *Path(ROOT, "tui").rglob("*.py")]
    symbols = {char for file in files for char in file.read_text() if cell_len(char) == 1}
    to_ascii = encoder("ascii", "xterm")
    assert "╭" in symbols and {s for s in symbols - {"?"} if to_ascii(s) == b"?"} == set()
    assert encoder("gbk", "xterm")("│中文💡…").decode("gbk") == "|中文??~"


def test_a_dumb_terminal_is_pointed_to_the_commands(world, terminal):
    panel = terminal(
        argv=["sh", "-c", '"$0"; echo "code $?"; read x', *world.command], env={**world.env, "TERM": "dumb"}
    )
    panel.see("TERM=dumb", "calls, approve", "code 3")
    assert b"\x1b" not in panel.output


async def test_scrolling_a_detail_that_is_hidden_does_no_harm(world):
    world.write(LOG_FILE, numbered(0, 10))
    async with world.panel("logs") as ui:
        await ui.see("line 000009")
        await ui.press("enter", "escape", "K", "K", "K", "enter")
        await ui.see("As written")
