"""What the system and libraries complain of is shown in Chinese too, and stays as it is in English."""

import json
import re

import pytest

from sofagent_tui.core.base import i18n
from sofagent_tui.core.base.problems import FileError, cause
from sofagent_tui.core.files.jsonfile import parse_object
from sofagent_tui.core.files.yamlfile import parse_yaml


def english_in(text):
    return re.findall(r"[a-z]{3,}", text)


def in_chinese(error):
    i18n.set_language("zh")
    return i18n.local(cause(error))


@pytest.mark.parametrize(
    "text",
    [
        "a: 1\n b: 2\n",
        "a:\n  - 1\n b: 2\n",
        "a: [1, 2\nb: 3\n",
        "a: {x: 1\nb: 3\n",
        "a: 1\nb\nc: 2\n",
        'a: "open\n',
        'a: "C:\\docs"\n',
        'a: "C:\\Users"\n',
        "a: *.log\n",
        "a: *nothing\n",
        "a: @me\n",
        "a: - 1\n",
        "a: > 5 x\n",
        "a: {{ x }}\n",
        "- 1\nb: 2\n",
        "a: 1\n---\nb: 2\n",
    ],
)
def test_yaml(text):
    with pytest.raises(FileError) as caught:
        parse_yaml(text, "x")
    assert english_in(cause(caught.value)) and not english_in(in_chinese(caught.value))


@pytest.mark.parametrize("text", ['{"a": }', '{"a": 1 "b": 2}', '{"a" 1}', "{a: 1}", "{} 1", '{"a": "x'])
def test_json(text):
    with pytest.raises(json.JSONDecodeError) as original:
        json.loads(text)
    with pytest.raises(FileError) as caught:
        parse_object(text, "x")
    assert cause(caught.value).endswith(original.value.msg) and not english_in(in_chinese(caught.value))


@pytest.mark.parametrize(("path", "chinese"), [("x", "x：文件或目录不存在"), (".", ".：这是一个目录")])
def test_the_system(path, chinese):
    with pytest.raises(OSError) as caught, open(path):
        pass
    assert (cause(caught.value), in_chinese(caught.value)) == (f"{path}: {caught.value.strerror}", chinese)


@pytest.mark.parametrize(
    ("words", "chinese"),
    [
        ("calls --nope", "无法识别的参数：--nope"),
        ("approve", "缺少必需的参数"),
        ("usage --by year", "参数 --by：不支持 'year'"),
        ("calls --limit", "参数 --limit：需要一个值"),
    ],
)
def test_flags(world, words, chinese):
    done = world.run("--lang", "zh", *words.split())
    assert done.returncode == 3 and chinese in done.stderr
