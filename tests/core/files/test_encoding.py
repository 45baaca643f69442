"""Bytes become the text that was saved, and the hook pays nothing for it."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from sofagent_tui.core.base import i18n
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.files.encoding import decode, to_text
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.tail import Tail

WORDS = ["任务", "你好", "中文", "先备份", "核对", "张伟", "部署", "失败", "成功"]
SHAPES = [
    "name: {}\n",
    "# {}\r\n",
    '{{"a": ["{}", 1]}}',
    "| 结果 | {} |\n|---|---|\n",
    "`a`, `b`, `c`, `{}`\n",
]


def texts():
    catalogue = json.loads((Path(i18n.__file__).parent / "zh/shared.json").read_bytes())
    phrases, chance = list(catalogue.values()), random.Random(1)
    short = [shape.format(word) for shape in SHAPES for word in WORDS]
    return short + ["# " + "\n".join(chance.sample(phrases, chance.randint(2, 9))) for _ in range(50)]


def lines_of(path, data):
    path.write_bytes(data)
    tail = Tail(path)
    tail.look()
    return [tail.lines.text(line) for line in tail.lines.forward()]


@pytest.mark.parametrize("bom", ["", "\ufeff"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "gb18030"])
def test_text_comes_back_and_is_written_as_the_same_bytes(codec, bom):
    for text in texts():
        data = (bom + text).encode(codec)
        decoded = to_text(data)
        assert (decoded.text, decoded.damaged_line) == (text, None)
        assert decoded.encoding.encode(text) == data


def test_one_damaged_byte_does_not_turn_utf8_into_gb18030():
    data = "path: 机密\n".encode() + b"caf\xe9s\n"
    assert data.decode("gb18030")
    assert to_text(data) == ("path: 机密\ncaf\ufffds\n", ("utf-8", b""), 2)


def test_a_file_that_is_valid_both_ways_is_utf8():
    assert decode("状态".encode("gb18030"), "f") == "\u05f4\u032c"
    assert decode("状态：成功".encode("gb18030"), "f") == "状态：成功"


def test_what_cannot_be_read_names_its_file_and_line():
    with pytest.raises(FileError, match="notes.md:2: not UTF-8"):
        decode(b"ok\ncaf\xe9\n", "notes.md")


@pytest.mark.parametrize("junk", [b"\0", b"\xff\0", b"\0\0\0\xfe\xff", b"\xe4\xb8"])
@pytest.mark.parametrize("padding", ["", " "])
def test_a_damaged_line_of_a_log_shows_and_spoils_no_other(tmp_path, junk, padding):
    first, damaged, last = lines_of(
        tmp_path / "log", f"开始{padding}\n".encode() + b"a " + junk + b" z\nend\n"
    )
    assert (first, damaged[:2], damaged[-2:], last) == (f"开始{padding}", "a ", " z", "end")


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "gb18030"])
@pytest.mark.parametrize("shift", range(3))
def test_a_log_reads_wherever_its_sample_ends(tmp_path, codec, shift):
    lines = ["#" * (shift + 1), *["任务已经完成，测试全部通过"] * 900, "- 状态: ok"]
    assert lines_of(tmp_path / "log", "\n".join(lines).encode(codec)) == lines


def test_utf8_is_read_without_loading_the_library():
    program = (
        "import sys; from sofagent_tui.core.files.encoding import decode\n"
        "for data in b'', b'a: 1', '\\u4e2d'.encode(), 'a'.encode('utf-8-sig'), b'\\xd6\\xd0\\xce\\xc4':\n"
        "    decode(data, 'f'); print('charset_normalizer' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "False", "False", "False", "True"]


@pytest.mark.parametrize(
    ("payload", "complaint"),
    [
        (b'{"a": "\xff"}', "not UTF-8"),
        (b'{"a": 1e999}', "out of range"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a":' * 101 + b"1" + b"}" * 101, "nested deeper"),
        (b"", "it is empty"),
    ],
    ids=["bytes", "range", "nan", "depth", "empty"],
)
def test_a_payload_keeps_its_limits(payload, complaint):
    with pytest.raises(FileError, match=f"stdin.*{complaint}"):
        parse_object(payload, "stdin")
