"""Settings that come from the cache are those of the file."""

import json

import pytest

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.env.settings import load_settings
from sofagent_tui.core.files import yamlfile
from sofagent_tui.core.policy import load_policy

TEXT = "# 设置\ntheme: light\nrules:\n  - action: refuse\n    tool: [A, 工具]\nthink: {token_budget: many}\n"


def test_the_cache_gives_the_same_values_and_lines_with_no_parsing(world, monkeypatch):
    world.settings(TEXT)
    parsed = load_settings(world.own)
    load_policy(world.store)
    monkeypatch.delattr(yamlfile, "parse_yaml")
    cached = load_settings(world.own)
    assert vars(cached) == vars(parsed) and cached.line("rules", 0, "tool") == 5
    with pytest.raises(FileError, match=r"config.yml:6\b"):
        cached.section("think").number("token_budget", 1)


def test_a_change_of_the_file_counts_at_once(world):
    world.settings(TEXT)
    load_policy(world.store)
    world.settings(TEXT.replace("light", "dark "))
    assert load_settings(world.own).text("theme") == "dark"
    world.settings("theme: [\n")
    with pytest.raises(FileError, match="not valid YAML"):
        load_settings(world.own)


@pytest.mark.parametrize(
    ("value", "meant"),
    [("{1: a}", {1: "a"}), ("{on: a}", {True: "a"}), ("!!set {a}", {"a"}), ("!!binary YQ==", b"a")],
)
def test_what_json_would_alter_is_read_from_the_file(world, value, meant):
    world.settings(f"keys: {value}\n")
    assert not load_policy(world.store).broken
    assert load_settings(world.own).data == {"keys": meant}


@pytest.mark.parametrize("damage", [None, 7, "", "[]", "[7, []]", "[{}, [[7, 7]]]", '[{"x": 1}, []]'])
def test_a_damaged_cache_is_passed_over(world, damage):
    world.settings(TEXT)
    load_policy(world.store)
    file = world.home / ".sofagent-tui/policy.cache"
    file.write_text(json.dumps({**json.loads(file.read_text()), "settings": damage}))
    assert load_settings(world.own).text("theme") == "light"
