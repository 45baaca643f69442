"""The operator's rules and the other settings of the policy."""

import json
import os
import subprocess
import sys

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.policy.saving import add_rules
from sofagent_tui.core.store import Store
from tests.core.policy.lines import furnish
from tests.support.calls import claude_payload

RULES = """\
rules:
  - {action: pass, command: [npm test, git, tools/ls]}
  - {action: park, command: git log, reason: it is long}
  - {action: refuse, command: [git push --force, kubectl delete, rm -rf, sudo]}
  - {action: pass, command: make check, exact: true}
  - {action: pass, command: rm, path: build/}
  - {action: pass, path: [~/notes, /opt/*/docs]}
  - {action: refuse, path: ["*.secret", /srv/shop/vault]}
  - {action: park, tool: [Edit, Write], path: /**/migrations/}
  - {action: pass, vendor: claude, tool: mcp__docs__*}
  - {action: pass, command: just, workspace: ~/other}
  - {action: pass, vendor: codex, command: cargo}
"""
LINES = {
    "passed": (
        *(
            "npm test -- -u",
            "cd api && npm test 2>&1 | tail",
            "git commit -m push",
            "git stash push",
            "make check",
        ),
        *(
            "cd tools && ./ls",
            "rm build/a.o",
            "cat ~/notes/plan.txt README.md",
            "ls /opt/a/docs/b",
            "rg x api",
        ),
    ),
    "parked": (
        *(
            "npm testing",
            "npm test && touch M",
            "npm test > M",
            "npm test $(touch M)",
            "npm test $X",
            "./npm test",
        ),
        *(
            "NODE_OPTIONS=-r npm test",
            "cd .. && npm test",
            "git log",
            "git -C api log -1",
            "make check deploy",
        ),
        *(
            "rm build/a.o src/a.py",
            "rm ~/notes/plan.txt",
            "cat ~/notes2",
            "just",
            "cargo test",
            "kubectl get delete",
        ),
    ),
    "refused": (
        *(
            "git push origin main --force",
            "ls; /usr/bin/git -C api push --force",
            "bash -c 'git push --force'",
        ),
        *("kubectl -n shop delete pod", "rm -f -r build", "env sudo ls", "cat src/a.secret", "rg x src"),
        *("cp -r src copy", "rm -r src", "grep -r x /srv/shop", "git add ~/.ssh/id_ed25519"),
    ),
}


def test_rules_by_command_and_path(world, verdict):
    furnish(world)
    world.write("src/a.secret", "")
    world.settings(RULES)
    wanted = {line: state for state, lines in LINES.items() for line in lines}
    assert {line: verdict(line).state for line in wanted} == wanted
    assert verdict("git log").reason == "your rule on line 3 parks it: it is long"
    assert verdict("npm test", vendor_asks=True)[:4] == ("passed", "your rule on line 2 passes it", (), True)
    assert verdict("npm test", escalation=True).state == "parked"


def test_rules_by_tool(world, verdict):
    world.settings(RULES)
    assert [verdict({}, tool).state for tool in ("mcp__docs__find", "mcp__crm__find")] == ["passed", "parked"]
    migration = {"file_path": "api/migrations/1.py"}
    assert [verdict(migration, tool).state for tool in ("Read", "Edit")] == ["passed", "parked"]


def test_no_rule_lifts_a_refusal(world, verdict):
    world.settings("rules:\n  - {action: pass, tool: Bash}\n")
    lines = ("rm -r src", "cat ~/.ssh/deploy", "python -c 'import sofagent_tui'")
    assert [verdict(line).state for line in lines] == ["passed", "refused", "parked"]


def test_a_repository_cannot_loosen_the_policy(world, verdict):
    for name in "config.yml", ".sofagent/config.yml", ".sofagent-tui/config.yml":
        world.write(name, "rules:\n  - {action: pass, tool: Bash}\n")
    world.write(".claude/settings.json", json.dumps({"permissions": {"allow": ["Bash"]}}))
    assert verdict("touch M").state == "parked"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("rules:\n  - action: pass\n    comand: ls\n", 3, "did you mean 'command'"),
        ("rules:\n  - action: allow\n    tool: Bash\n", 2, "one of pass, park, refuse"),
        ("rules:\n  - tool: Bash\n", 2, "needs an 'action'"),
        ("rules:\n  - action: pass\n", 2, "needs a vendor"),
        ("rules:\n  - action: pass\n    tool: Bash\n    command:\n", 4, "is empty"),
        ("rules:\n  - action: pass\n    command: a && b\n", 3, "one command"),
        ("rules:\n  - action: refuse\n    command: git push *\n", 3, "takes no '*'"),
        ("rules:\n  - action: pass\n    command: git push*\n", 3, "takes no '*'"),
        ("rules:\n  - action: park\n    command: git* push\n", 3, "takes no '*'"),
        ("rules:\n  - action: pass\n    command: a 'b\n", 3, "not closed"),
        ("rules:\n  - action: refuse\n    path: '!a'\n", 3, "not a path pattern"),
        ("rules:\n  - action: refuse\n    path: 'a[z-a]'\n", 3, "not a path pattern"),
        ("rules:\n  - action: refuse\n    path: ../a\n", 3, "not a path pattern"),
        ("rules:\n  - action: pass\n    workspace: shop\n", 3, "must start with"),
        ("\nguards: {repeats: 1.5}\n", 2, "whole number"),
        ("\nunattended: allow\n", 2, "one of wait, deny, vendor"),
        ("\nrules: [\n", 2, "not valid YAML"),
    ],
)
def test_broken_settings_pass_nothing_and_name_the_line(world, verdict, text, line, cause):
    world.settings(text)
    for found in verdict("ls"), verdict({}, "TodoWrite"):
        assert found.state == "parked" and f"config.yml:{line}: " in found.reason and cause in found.reason
    assert verdict("cat ~/.ssh/deploy").state == "refused"


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("nowhere", path)])
def test_settings_that_cannot_be_read_are_broken(world, make):
    world.own.make()
    make(world.own.settings)
    assert world.own.settings in load_policy(world.store).broken


def test_any_rule_is_read_or_reported(world, verdict):
    values = (
        st.none() | st.integers() | st.text("a*[]\\/~.!' -\0", max_size=6) | st.lists(st.text(max_size=2))
    )
    keys = st.sampled_from(["vendor", "tool", "command", "path", "workspace", "exact", "reason"])

    @given(st.dictionaries(keys, values, max_size=2))
    def check(rule):
        world.settings(yaml.safe_dump({"rules": [{"action": "park", **rule}]}))
        assert verdict("touch a").state == "parked"

    check()


def test_the_cache_follows_the_file_and_survives_damage(world):
    world.settings("unattended: deny\nkeep_passed_days: 7\n" + RULES)
    first = load_policy(world.store)
    assert (first.unattended, first.keep_passed_days, len(first.rules)) == ("deny", 7, 11)
    assert load_policy(world.store) == first
    for damage in "", "[]", '{"key": 1}':
        world.write(world.own.path("policy.cache"), damage)
        assert load_policy(world.store) == first
    before = os.stat(world.own.settings)
    world.settings("unattended: wait\nkeep_passed_days: 7\n" + RULES)
    os.utime(world.own.settings, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert load_policy(world.store).unattended == "wait"


def test_read_only_mode_keeps_no_cache(world):
    world.settings(RULES)
    assert load_policy(Store(world.own, read_only=True)).rules
    assert os.listdir(world.own.folder) == ["config.yml"]


@pytest.mark.parametrize(
    ("tool", "unneeded"), [("Read", {"sofagent_tui.core.policy.shell.syntax"}), ("Bash", set())]
)
def test_the_hook_loads_no_slow_library_once_the_rules_are_cached(world, tool, unneeded):
    world.settings(RULES)
    arguments = {"file_path": "a", "command": "git status && rg x | head"}
    payload = json.dumps(claude_payload(world, tool, arguments))
    argv = [sys.executable, "-X", "importtime", *world.command, "hook", "claude", "--wait", "1"]
    for _run in range(2):
        done = subprocess.run(argv, input=payload, env=world.env, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.split("\n")}
    assert done.returncode == 0 and "deny" not in done.stdout and "sqlite3" in loaded
    slow = {"yaml", "pathspec", "importlib.resources", "dataclasses", "threading", "hashlib", "subprocess"}
    assert not loaded & {*slow, "sofagent_tui.core.files.encoding", *unneeded}


NEW = {"action": "pass", "command": ["a: b #c", "yes", "中\u2028"], "exact": True}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "# 只有注释",
        "theme: dark  # 深色\r\n",
        "---\n  theme: dark\n",
        "rules:  # 规则\n\n# next\ntheme: dark\n",
        "rules:\n- action: park  # why\n  tool: Read\n\n# next\ntheme: 'dark'",
        "rules:\r\n    -   {action: park, tool: Read}",
        "rules: []  # none [yet]\ntheme: dark\n",
        "rules: [\n  {action: park, tool: [Read]},\n]\n",
    ],
)
def test_a_saved_rule_leaves_every_other_byte(world, text, encoding):
    before = text.encode(encoding)
    world.settings(before)
    had = load_policy(world.store).rules
    assert add_rules(world.store, [NEW, NEW], "op", 0) == [NEW]
    after = (world.home / world.own.settings).read_bytes()
    kept = len(os.path.commonprefix([before, after]))
    assert after.endswith(before[kept:]) and (b"\r" not in before or after.count(b"\r") == after.count(b"\n"))
    *old, new = load_policy(world.store).rules
    assert (tuple(old), new.commands) == (had, [["a:", "b", "#c"], ["yes"], ["中\u2028"]])
    assert add_rules(world.store, [NEW], "op", 0) == []


@pytest.mark.parametrize("text", ["{theme: dark}", "rules: null\n", "rules: [\n"])
def test_a_file_that_cannot_take_a_rule_is_left_alone(world, text):
    world.settings(text)
    with pytest.raises(UserError, match="config.yml:1: "):
        add_rules(world.store, [NEW], "op", 0)
    assert (world.home / world.own.settings).read_text() == text
