import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files import MB
from sofagent_tui.core.files import lines as lines_module
from sofagent_tui.core.files.tail import Tail
from sofagent_tui.core.files.writing import write_atomic
from tests.support.logs import append


@pytest.fixture
def path(tmp_path):
    return tmp_path / "log"


def news(tail):
    """Whether it restarted, and the lines to read."""
    growth = tail.look()
    return growth and (growth.restarted, [tail.lines.text(line) for line in tail.lines.forward(growth.start)])


def test_a_file_may_come_grow_and_go(path):
    tail = Tail(path)
    assert news(tail) is None
    path.write_text("a\n")
    assert news(tail) == (False, ["a"])
    assert news(tail) is None
    append(path, "b\n")
    assert news(tail) == (False, ["b"])
    os.utime(path, (1, 1))
    assert news(tail) is None
    path.unlink()
    assert news(tail) == (True, [])
    assert (news(tail), tail.modified) == (None, None)


@pytest.mark.parametrize("count", [3, 100_000])
def test_a_rename_that_keeps_the_beginning_is_an_append(path, count):
    old = b"".join(b"%d\n" % n for n in range(count))
    path.write_bytes(old)
    tail = Tail(path)
    tail.look()
    write_atomic(path, old + b"new\n")
    assert news(tail) == (False, ["new"])
    write_atomic(path, b"x" + old + b"new\n")
    assert tail.look().restarted


@pytest.mark.parametrize("content", ["", "x\n", "xyz\n", "xyz\nand longer\n"])
def test_an_overwrite_of_any_length_restarts(path, content):
    path.write_text("abc\n")
    tail = Tail(path, hold=True)
    tail.look()
    path.write_text(content)
    growth = tail.look()
    assert (growth.start, growth.restarted) == (0, True)
    assert [line.data for line in growth.lost.forward()] == [b"abc"]


def test_lines_written_just_before_a_rotation_are_not_lost(path):
    path.write_text("seen\n")
    tail = Tail(path, hold=True)
    tail.look()
    append(path, "late\n")
    path.rename(path.with_name("log.1"))
    path.write_text("fresh\n")
    assert [line.data for line in tail.look().lost.forward()] == [b"seen", b"late"]


def test_an_unfinished_line_comes_again_and_half_a_character_never_shows(path):
    path.write_bytes("a\n中".encode() + "文".encode()[:1])
    tail = Tail(path)
    assert news(tail) == (False, ["a", "中"])
    assert not next(tail.lines.backward()).finished
    append(path, "文".encode()[1:] + b"\n")
    assert news(tail) == (False, ["中文"])


def test_a_line_is_cut_only_beyond_the_limit(path, monkeypatch):
    monkeypatch.setattr(lines_module, "LINE_LIMIT", 5 * MB)
    path.write_bytes(b"x" * 5 * MB + b"\n" + b"y" * (5 * MB + 1) + b"\nz\n")
    tail = Tail(path)
    tail.look()
    assert [(len(line.data), line.cut) for line in tail.lines.backward()] == [
        (1, False),
        (5 * MB, True),
        (5 * MB, False),
    ]


def test_a_pipe_and_a_dangling_link_are_errors(path):
    os.mkfifo(path)
    with pytest.raises(FileError, match="not a regular file"):
        Tail(path).look()
    path.unlink()
    path.symlink_to("nowhere")
    with pytest.raises(FileError, match="a link to nothing"):
        Tail(path).look()


def test_utf8_appended_to_a_gb18030_file_is_read(path):
    path.write_bytes("任务记录\n状态\n".encode("gb18030"))
    append(path, "核对\n")
    assert news(Tail(path))[1][::2] == ["任务记录", "核对"]


@given(
    # In UTF-16, ਊ and Ā side by side hold the bytes of a newline.
    texts=st.lists(st.text("ab 中文ਊĀ", max_size=8).map(lambda text: text * 90), max_size=25),
    codec=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]),
    ending=st.sampled_from(["\n", "\r\n"]),
)
def test_both_directions_give_the_same_lines(tmp_path_factory, texts, codec, ending):
    path, texts = tmp_path_factory.getbasetemp() / "directions", ["# first", *texts, "last"]
    path.write_bytes(ending.join(texts).encode(codec))
    tail = Tail(path)
    assert news(tail) == (False, texts)
    forward = list(tail.lines.forward())
    assert list(tail.lines.backward()) == forward[::-1]
    assert [tail.lines.number(line.start) for line in forward] == list(range(1, len(texts) + 1))
