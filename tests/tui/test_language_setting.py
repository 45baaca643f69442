"""The setting `language`, in its usual spellings."""

import pytest

from sofagent_tui.core.base.i18n import language_named


@pytest.mark.parametrize(
    ("text", "code"),
    [(text, "zh") for text in ("zh-CN", "zh_CN.UTF-8", "ZH", "zh-Hans", "中文", "Chinese")]
    + [("en-US", "en"), ("English", "en"), ("fr", "fr"), ("enx", "enx")],
)
def test_spellings(text, code):
    assert language_named(text) == code


def test_a_tag_is_understood_and_an_unknown_language_is_named(world):
    world.settings("language: zh-CN")
    chinese = world.run("tasks")
    assert "任务" in chinese.stdout and not chinese.stderr
    world.settings("\nlanguage: fr")
    unknown = world.run("tasks")
    assert unknown.returncode == 0 and ":2: 'language' must be one of en, zh" in unknown.stderr
    assert world.run("tasks", "--lang", "zh_CN").stdout == chinese.stdout
