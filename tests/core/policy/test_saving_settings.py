"""Setting one value in the settings file, and `profile`."""

import json
import os
from pathlib import Path

import pytest

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.policy.saving import set_value
from sofagent_tui.tui.cli import main

PROFILE, PROGRAM = (("profile",), "watch"), (("programs", "ship it"), ["run", "publish"])
TAUGHT = "ship it: [run, publish]"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    ("change", "before", "after"),
    [
        (PROFILE, "theme: dark", "theme: dark\nprofile: watch\n"),
        (PROFILE, "---\n", "---\nprofile: watch\n"),
        (PROFILE, "profile:   'strict'  # why\ntheme: dark\n", "profile:   watch  # why\ntheme: dark\n"),
        (PROFILE, "profile:  # later\n", "profile: watch  # later\n"),
        (PROFILE, "profile: balnced", "profile: watch"),
        (PROFILE, "profile: >-\n  strict\n\ntheme: dark\n", "profile: watch\n\ntheme: dark\n"),
        (
            PROFILE,
            "  theme: dark\n# profile: strict\n",
            "  theme: dark\n# profile: strict\n  profile: watch\n",
        ),
        (PROFILE, "theme: dark\n...\n", "theme: dark\nprofile: watch\n...\n"),
        (PROFILE, "{theme: dark}", "{theme: dark, profile: watch}"),
        (PROGRAM, "", f"programs:\n  {TAUGHT}\n"),
        (PROGRAM, "programs: # mine\ntheme: dark\n", f"programs: # mine\n  {TAUGHT}\ntheme: dark\n"),
        (PROGRAM, "programs: null\n", f"programs: {{{TAUGHT}}}\n"),
        (PROGRAM, "programs: {}\n", f"programs: {{{TAUGHT}}}\n"),
        (PROGRAM, "programs: {a: run,} # }\n", f"programs: {{a: run, {TAUGHT},}} # }}\n"),
        (
            PROGRAM,
            "programs:\n    a:\n    - run # a\n\n# next\ntheme: dark\n",
            f"programs:\n    a:\n    - run # a\n    {TAUGHT}\n\n# next\ntheme: dark\n",
        ),
        (
            PROGRAM,
            "programs:\n  'ship it': # why\n  - read\n  - edit\n  b: run\n",
            "programs:\n  'ship it': # why\n   [run, publish]\n  b: run\n",
        ),
    ],
)
def test_a_value_changes_only_its_own_bytes(world, change, before, after, encoding, line_end):
    def saved(text):
        return f"# 我们团队的设置，请勿随意修改 😀\n{text}".replace("\n", line_end).encode(encoding)

    world.settings(saved(before))
    assert set_value(world.store, *change, "op", 0)
    assert Path(world.own.settings).read_bytes() == saved(after)
    assert not set_value(world.store, *change, "op", 0)
    assert world.store.value("SELECT COUNT(*) FROM ledger WHERE kind = 'setting.changed'") == 1


@pytest.mark.parametrize("name", ["yes", "a: b", "#x", "部署", "7", "mcp__db__*"])
def test_any_name_is_read_back_as_it_was_given(world, name):
    set_value(world.store, ("tools", name), "publish", "op", 0)
    assert load_policy(world.store).tools == {name: ["publish"]}


@pytest.mark.parametrize(
    ("text", "change", "cause"),
    [
        ("programs: &both {a: run}\ntools: *both\n", PROGRAM, "set this yourself: programs: {ship it"),
        ("programs: [a]\n", PROGRAM, "config.yml:1: 'programs' must be a group"),
        ("theme: dark\n", (("programs", "a"), "publsh"), "'publsh' is no effect"),
        ("rules: [\n", PROFILE, "not valid YAML"),
        ("- a\n", PROFILE, "must be 'key: value' lines"),
    ],
)
def test_a_change_that_is_not_safe_leaves_the_file_alone(world, text, change, cause):
    world.settings(text)
    with pytest.raises(UserError) as error:
        set_value(world.store, *change, "op", 0)
    assert cause in str(error.value) and Path(world.own.settings).read_text() == text


def test_the_profile_is_strict_until_another_is_saved(world, capsys, verdict):
    assert main(["profile", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert (shown["profile"], shown["effects"]["run"]) == ("strict", "park")
    assert main(["profile", "watch", "--read-only"]) == 3 and not os.path.exists(world.own.settings)
    world.settings("effects: {publish: refuse}\n")
    assert main(["profile", "balanced", "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert [shown["effects"][each] for each in ("run", "install", "publish")] == ["pass", "park", "refuse"]
    assert main(["profile"]) == 0 and "can do whatever you can" in capsys.readouterr().out


def test_an_agent_may_see_the_profile_but_not_choose_it(verdict):
    for words in "profile watch", "--json profile watch", "profile -- watch", "connect git --profile watch":
        assert verdict(f"sofagent-tui {words}").state == "refused"
    for words in "profile", "profile --json --lang zh":
        assert verdict(f"sofagent-tui {words}").state != "refused"
