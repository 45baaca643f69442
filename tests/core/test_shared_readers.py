"""The readers that every subject shares: text, YAML, JSON, times and settings."""

import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base import i18n
from sofagent_tui.core.base.problems import FileError, UserError
from sofagent_tui.core.base.times import iso, parse_duration, parse_time
from sofagent_tui.core.env import programs
from sofagent_tui.core.env.locations import find_places
from sofagent_tui.core.files import MB
from sofagent_tui.core.files.encoding import decode
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.reading import read_text
from sofagent_tui.core.files.writing import write_atomic
from sofagent_tui.core.files.yamlfile import parse_yaml
from tests.support.world import NOW, wait_for

TEXT = "# 任务记录\n状态：成功 ok\n"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030"])
def test_text_is_the_same_however_it_was_saved(codec, end):
    assert decode(TEXT.replace("\n", end).encode(codec), "f") == TEXT


def test_damaged_text_names_its_line_and_is_not_taken_for_another_encoding():
    data = TEXT.encode() + b"caf\xe9s\n"
    with pytest.raises(FileError, match="f:3: not UTF-8"):
        decode(data, "f")
    assert decode(data, "f", "replace") == TEXT + "caf\ufffds\n"


def test_a_pipe_or_a_huge_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(FileError, match="not a regular file"):
        read_text(tmp_path / "pipe")
    (tmp_path / "big").write_bytes(b"x" * (MB + 1))
    with pytest.raises(FileError, match="limit of 1 MB"):
        read_text(tmp_path / "big", MB)


def test_an_atomic_write_keeps_link_and_mode_and_leaves_nothing(tmp_path, monkeypatch):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_atomic(link, b"new")
    assert link.is_symlink() and real.read_text() == "new" and real.stat().st_mode & 0o777 == 0o640

    def full(_descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space.*link"):
        write_atomic(link, b"newer")
    assert real.read_text() == "new" and sorted(os.listdir(tmp_path)) == ["link", "real"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a: 1\nb: [1\n", "f:2: not valid YAML"),
        ("a: 1\nb: 2\na: 3\n", "f:3: the key 'a' stands twice"),
        ("a: !!python/object/apply:os.system [x]", "not valid YAML"),
        (LAUGHS, "expands to more than"),
        ("a: &a [*a]", "expands to more than"),
        ("[" * 70 + "]" * 70, "nested deeper"),
        ("[" * 50_000, "nest"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_yaml(text, complaint):
    with pytest.raises(FileError, match=complaint):
        parse_yaml(text, "f")


def test_yaml_knows_its_lines():
    document = parse_yaml("base: &b {x: 1}\nnodes:\n  - id: a\n    <<: *b\n    on_day: 2026-13-45\n", "f", 2)
    assert document.data["nodes"] == [{"id": "a", "x": 1, "on_day": "2026-13-45"}]
    assert (document.line("nodes", 0, "on_day"), document.line("nodes", 0, "missing")) == (6, 4)


@given(st.text("ab:-[]{}&*!?|>'\"#,% \n\t<0.中\x00") | st.text())
def test_any_text_parses_or_is_refused_with_its_file(text):
    for parse in parse_yaml, parse_object:
        try:
            parse(text, "f")
        except FileError as error:
            assert error.problem.file == "f"


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\r\x00\ufeff")),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_any_text_comes_back(text, codec):
    assert decode(text.encode(codec), "f") == text


@pytest.mark.parametrize(
    "text",
    [
        *("2026-12-25 14:00", "2026/12/25 14:00:00", "2026.12.25 14：00", "2026年12月25日 下午2:00"),
        *(
            "2026-12-25 2:00 PM",
            "2026-12-25T06:00:00.000Z",
            "2026-12-25T01:00:00-05:00",
            " 2026-12-25 06:00 UTC",
        ),
    ],
)
def test_spellings_of_one_moment(text):
    assert parse_time(text) == NOW and iso(NOW) == "2026-12-25T14:00:00+08:00"


@pytest.mark.parametrize(
    "text", ["YYYY-MM-DD", "01/02/2026", "2026-13-01", "0001-01-01", "2026-12-25 25:00", 7]
)
def test_what_is_no_moment(text):
    assert parse_time(text) is None


def test_durations():
    assert [parse_duration(text) for text in ("90s", "15m", "1h30m", "7D")] == [90, 900, 5400, 604800]
    assert {parse_duration(text) for text in ("1w", "1 week", "7 Days", "7天", "７天", "1周")} == {604800}
    assert {parse_duration(text) for text in ("1小时30分钟", "90 min", "1 hour 30 minutes")} == {5400}
    for text in "15", "0m", "-1h", "1 month", "1mo", "1个月", "5ms", "12月25日", "":
        with pytest.raises(UserError, match="not a duration"):
            parse_duration(text)


def test_a_wrong_setting_names_its_line(world):
    world.settings("theme: dark\n\nthnk: {}\n")
    with pytest.raises(FileError, match="config.yml:3: unknown key 'thnk'; did you mean 'think'"):
        world.services.settings()
    world.settings("think:\n  budget: lots\n")
    with pytest.raises(FileError, match="config.yml:2: 'budget' must be a number"):
        world.services.settings().section("think").number("budget", 1)


def test_where_the_data_is(world, monkeypatch):
    (world.repo / "src").mkdir()
    monkeypatch.chdir(world.repo / "src")
    assert find_places().data() == [] and find_places().for_writing().path == world.data
    for folder in world.data, world.home / ".sofagent/data":
        folder.mkdir(parents=True)
    assert [folder.origin for folder in find_places().data()] == ["project", "home"]
    monkeypatch.setenv("SOFAGENT_DATA", str(world.home))
    assert [folder.path for folder in find_places().data()] == [world.home]
    assert [folder.path for folder in find_places(data=".").data()] == [world.repo / "src"]


def test_a_program_past_its_limit_ends_with_its_children(tmp_path):
    pid_file = tmp_path / "pid"
    with pytest.raises(UserError, match="did not finish"):
        programs.run(["sh", "-c", f"sleep 600 & echo $! > {pid_file}; wait"], timeout=1)
    wait_for(lambda: not programs.alive(int(pid_file.read_text())))
    assert programs.run([sys.executable, "-c", "print(input())"], timeout=30, stdin=b"hi").text == "hi\n"


def test_a_stored_phrase_is_english_in_json_and_chinese_on_screen():
    phrase = i18n.unpack(i18n.pack(i18n.say("{place}: {message}", place="{f}", message=i18n.say("unknown"))))
    i18n.set_language("zh")
    assert (phrase, i18n.local(phrase)) == ("{f}: unknown", "{f}：未知")
