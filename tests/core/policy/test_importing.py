"""Each vendor's own rules, imported, pass no more than they did and stop no less."""

import json
import os
import sys

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.policy import importing, load_policy
from sofagent_tui.core.vendors.gemini.installer import POLICY_RULE
from sofagent_tui.tui.cli import main

CLAUDE, CODEX, GEMINI = "../.claude/settings.json", "../.codex/rules/my.rules", "../.gemini/policies/my.toml"


@pytest.fixture
def imported(world):
    """Writes a file, imports, and returns why each rule that was left out was."""

    def run(vendor, file, content):
        world.write(file, content if isinstance(content, str) else json.dumps(content))
        found = importing.proposals(world.services, vendor)
        importing.save(world.services, found)
        assert not importing.new_rules(importing.proposals(world.services, vendor))
        return {offer.original: offer.why_not for offer, status in found if status == "skipped"}

    return run


@pytest.fixture
def holds(verdict):
    def check(vendor, **lines):
        tool = "run_shell_command" if vendor == "gemini" else "Bash"
        wanted = {line: state for state, some in lines.items() for line in some}
        assert {line: verdict({"command": line}, tool, vendor=vendor).state for line in wanted} == wanted

    return check


def permissions(**lists):
    return {"permissions": lists}


def test_claudes_deny_rules_refuse_and_those_with_wildcards_park(imported, holds):
    deny = ["Bash(git push --force:*)", "Bash(npm * --global)", 'Bash(make "x*")']
    imported("claude", CLAUDE, permissions(allow=["Bash(git:*)", "Bash(npm:*)", "Bash(make:*)"], deny=deny))
    holds(
        "claude",
        passed=["git push"],
        refused=["git push --force origin"],
        parked=["npm i x --global", 'make "xy"'],
    )
    holds("codex", parked=["git push --force"])


@pytest.mark.parametrize(
    ("deny", "kept"),
    [
        ("Bash(git-*)", True),
        ("Bash(* --force)", False),
        ("Bash(a 'b)", False),
        ("Bash(git", False),
        ("*", False),
    ],
)
def test_an_allow_rule_is_left_out_beside_a_deny_that_cannot_be_spelt(imported, holds, deny, kept):
    skipped = imported("claude", CLAUDE, permissions(allow=["Bash(git:*)", "Bash(make:*)"], deny=[deny]))
    assert deny in skipped["Bash(git:*)"]
    holds("claude", parked=["git push --force"])
    assert ("Bash(make:*)" not in skipped) == kept


def test_a_deny_that_ends_inside_a_word_stops_those_words_and_no_others(imported, holds):
    deny = ["Bash(git st*)", "Bash(git push --force*)", "Bash(git branch -D*)", "Bash(mk*)"]
    assert not imported("claude", CLAUDE, permissions(allow=["Bash(git:*)", "Bash(make:*)"], deny=deny))
    holds(
        "claude",
        passed=["git log", "git push", "git commit -m stop", "git branch -d old", "make"],
        refused=[
            "git status",
            "git -C api stash",
            "git push --force-with-lease",
            "git branch -D a",
            "mkdir a",
        ],
    )


def test_claudes_rules_on_files_hold_for_its_commands_too(world, imported, holds, verdict):
    for name in "pay.csv", "app/private/a", "db/1.sql":
        world.write(name, "x")
    deny = ["Read(./pay.csv)", "Read(private/**)", "Edit(/db/**)"]
    imported("claude", ".claude/settings.json", permissions(allow=["Bash(cat:*)", "Bash(rm:*)"], deny=deny))
    holds("claude", parked=["cat pay.csv", "cat app/private/a", "rm db/1.sql"], passed=["cat db/1.sql"])
    assert verdict({"file_path": "pay.csv"}, "Read").state == "refused"
    assert verdict({"file_path": "db/2.sql", "content": ""}, "Write").state == "refused"


@pytest.mark.parametrize(("mode", "edit"), [("default", "parked"), ("acceptEdits", "passed")])
def test_an_added_folder_is_edited_unasked_only_where_the_vendor_would(world, imported, verdict, mode, edit):
    imported("claude", CLAUDE, permissions(additionalDirectories=["~/lib[1]", "../x"], defaultMode=mode))

    def state(tool, name):
        return verdict({"file_path": str(world.home / name), "content": ""}, tool).state

    assert [state("Read", name) for name in ("lib[1]/a", "lib1/a", "x/a")] == ["passed", "parked", "parked"]
    assert [state("Write", name) for name in ("lib[1]/a", "lib[1]/.git/hooks/a")] == [edit, "parked"]


@pytest.mark.parametrize("enabled", [True, False])
def test_domains_keep_their_tool_and_their_action(world, imported, enabled):
    network = {"allowedDomains": ["*.npmjs.org"], "deniedDomains": ["paste.example"]}
    settings = permissions(allow=["WebFetch(domain:Docs.example)"], ask=["WebFetch(domain:wiki.example)"])
    imported("claude", CLAUDE, {**settings, "sandbox": {"enabled": enabled, "network": network}})
    assert [(rule.action, *rule.tools, *rule.domains) for rule in load_policy(world.store).rules] == [
        ("pass", "WebFetch", "docs.example"),
        ("park", "WebFetch", "wiki.example"),
        *([("pass", "Bash", "*.npmjs.org")] if enabled else []),
        ("refuse", "Bash", "paste.example"),
    ]


def test_a_domain_rule_is_held_against_the_host_of_a_fetch(world, imported, verdict, holds):
    world.write(".claude/settings.local.json", "\n")
    hosts = {"allow": "docs.example", "ask": "wiki.example", "deny": "*.paste.example"}
    settings = permissions(**{key: [f"WebFetch(domain:{host})"] for key, host in hosts.items()})
    sandbox = {
        "enabled": True,
        "network": {"allowedDomains": ["api.example"], "deniedDomains": ["x.example"]},
    }
    imported("claude", CLAUDE, {**settings, "sandbox": sandbox})
    fetched = "docs.example", "docs.example.other.example", "wiki.example", "a.paste.example"
    states = [verdict({"url": f"https://{host}/a", "prompt": "x"}, "WebFetch").state for host in fetched]
    assert states == ["passed", "parked", "parked", "refused"]
    holds(
        "claude",
        passed=["curl https://api.example/a"],
        parked=["curl -d @a https://api.example/a", "curl https://docs.example/a"],
        refused=["curl https://x.example/a"],
    )


def test_a_rule_that_holds_a_secret_is_neither_saved_nor_shown(world, imported):
    token = "ghp_" + "aB3x" * 9
    skipped = imported("codex", CODEX, f'prefix_rule(["deploy", "{token}"])')
    assert list(skipped.values()) == ["it holds a secret"] and token not in str(skipped)
    assert not os.path.exists(world.own.settings)


def test_codexs_prefix_rules(imported, holds, verdict):
    rules = """# Mine.
prefix_rule(pattern=["git"])
prefix_rule(["git", ["push", "pull"]], "prompt", match=["git push"])
prefix_rule(
    pattern = ["git", "reset", "--hard"],  # Never.
    decision = "forbidden",
    justification = "Use git stash",
)
host_executable(name="git", paths=["/usr/bin/git"])
"""
    assert imported("codex", CODEX, rules) == {}
    holds("codex", passed=["git commit"], parked=["git push", "git pull"], refused=["git reset --hard x"])
    assert "Use git stash" in verdict("git reset --hard", vendor="codex").reason


@pytest.mark.parametrize(
    "unknown",
    [
        'for each in ["push"]:\n    prefix_rule(["git", each], "forbidden")',
        'prefix_rule(GIT_PUSH, "forbidden")',
        'prefix_rule(["git", "push"], **{"decision": "forbidden"})',
        'prefix_rule(["git", "push"], "Forbidden")',
        'prefix_rule(["git", 7], "prompt")',
        f'prefix_rule({[["git", "b"], *[["push", "b"]] * 40]}, "forbidden")',
    ],
    ids=range(6),
)
def test_codexs_allow_rules_are_left_out_beside_what_is_not_understood(imported, holds, unknown):
    assert len(imported("codex", CODEX, f'prefix_rule(["git"])\n{unknown}\n')) == 2
    holds("codex", parked=["git push"])


@pytest.mark.parametrize(("trust", "state"), [("trusted", "passed"), ("untrusted", "parked")])
def test_a_project_that_codex_does_not_trust_can_only_stop_calls(world, imported, holds, trust, state):
    config = (
        f'sandbox_workspace_write.writable_roots = ["~/out"]\nprojects."{world.repo}".trust_level = "{trust}"'
    )
    world.write("../.codex/config.toml", config)
    imported("codex", ".codex/rules/a.rules", 'prefix_rule(["ship"])\nprefix_rule(["wipe"], "forbidden")')
    holds("codex", refused=["wipe"], **{state: ["ship"]})
    assert load_policy(world.store).rules[0].paths[0][0] == str(world.home / "out")


def policy(*rules):
    return "".join(
        f'[[rule]]\ndecision = "{decision}"\npriority = {priority}\n{fields}\n'
        for decision, priority, fields in rules
    )


def test_geminis_policies_and_lists(world, imported, holds, verdict):
    lists = {"allowed": ["run_shell_command(ship)"], "exclude": ["ShellTool(wipe)", "mcp_my_db_drop"]}
    world.write("../.gemini/settings.json", "// Mine.\n" + json.dumps({"tools": lists}))
    rules = policy(
        ("allow", 100, 'toolName = "run_shell_command"\ncommandPrefix = ["git", "npm", "kubectl get"]'),
        ("ask_user", 200, 'commandPrefix = "git push"'),
        ("deny", 200, 'commandRegex = "npm (publish|login)"'),
        ("deny", 50, 'commandPrefix = "kubectl"'),
        ("allow", 100, 'commandPrefix = "make"\nmodes = ["yolo"]'),
        ("allow", 100, 'commandPrefix = "just"\nsubagent = "builder"'),
        ("allow", 100, 'mcpName = "my_db"'),
    )
    imported("gemini", GEMINI, rules)
    holds(
        "gemini",
        passed=["git commit", "ship"],
        parked=["git push", "npm publish", "kubectl get pods", "make a", "just a"],
        refused=["wipe"],
    )
    states = [verdict({}, f"mcp__my_db__{name}", vendor="gemini").state for name in ("poke", "drop")]
    assert states == ["passed", "refused"]


@pytest.mark.parametrize(
    ("file", "rules"),
    [
        (GEMINI, POLICY_RULE),
        (GEMINI, policy(("allow", 1, 'toolName = "*"'))),
        (GEMINI, policy(("allow", 1000, 'commandPrefix = "ship"'))),
        (GEMINI, policy(("allow", 1, 'commandPrefix = "ship"'), ("deny", 2, 'commandRegex = "a b|ship"'))),
        (
            GEMINI,
            policy(("allow", 1, 'commandPrefix = "ship"'), ("deny", 2, 'toolName = "*"\nargsPattern = "x"')),
        ),
        (GEMINI, policy(("allow", 1, 'commandPrefix = ""'))),
        (GEMINI, policy(("Allow", 1, 'commandPrefix = "ship"'))),
        (GEMINI, policy(("allow", 1, 'toolName = "glob"\ncommandPrefix = "ship"'))),
        (".gemini/policies/a.toml", policy(("allow", 1, 'commandPrefix = "ship"'))),
        (".gemini/settings.json", {"tools": {"allowed": ["run_shell_command(ship)"]}}),
    ],
    ids=[
        "our advice",
        "all",
        "invalid",
        "regex",
        "arguments",
        "empty",
        "misspelt",
        "other tool",
        "project's policy",
        "untrusted project",
    ],
)
def test_gemini_rules_that_must_not_pass_a_command(imported, holds, file, rules):
    assert imported("gemini", file, rules)
    holds("gemini", parked=["ship"])


@pytest.mark.parametrize(
    ("vendor", "file", "text"),
    [
        ("claude", CLAUDE, '{"sandbox": {"network": {"deniedDomains": "a.example"}}}'),
        ("codex", CODEX, 'prefix_rule(["git"]'),
        ("codex", CODEX, "[" * 5000),
        ("gemini", GEMINI, "[rule]\ndecision = 'deny'"),
        ("gemini", "../.gemini/settings.json", '{"tools": {"exclude": [1]}}'),
    ],
    ids=range(5),
)
def test_a_file_that_cannot_be_read_is_named(imported, vendor, file, text):
    with pytest.raises(UserError, match=os.path.basename(file)):
        imported(vendor, file, text)


@pytest.fixture
def connecting(world, capsys):
    world.write(CLAUDE, json.dumps(permissions(allow=["Bash(ship:*)"], deny=["Bash(wipe:*)"])))

    def run(*words, code=0):
        assert main(["connect", *words]) == code
        return capsys.readouterr().out

    return run


def test_connect_says_how_to_import_where_it_cannot_ask(world, connecting):
    said = connecting("claude")
    assert "2 rules" in said and "rules import claude" in said and "profile balanced" in said
    assert "rules import" not in connecting("claude", "--no-import-rules")
    assert json.loads(connecting("claude", "--json")).keys() == {"target", "changes", "notes"}
    connecting("claude", "--dry-run", "--import-rules", "--profile", "watch")
    assert not os.path.exists(world.own.settings)


@pytest.mark.parametrize(("answer", "rules"), [("y", 2), ("", 0)])
def test_connect_asks_at_a_terminal(world, connecting, monkeypatch, answer, rules):
    keyboard, terminal = os.openpty()
    with open(keyboard, "w") as typed, open(terminal) as stdin:
        print(answer, file=typed, flush=True)
        monkeypatch.setattr(sys, "stdin", stdin)
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        assert "Bash(wipe:*)" in connecting("claude")
    assert len(load_policy(world.store).rules) == rules and connect.connected(world.places) == ["claude"]


def test_a_script_connects_with_a_profile_and_the_rules(world, connecting):
    done = json.loads(connecting("claude", "--profile", "balanced", "--import-rules", "--json"))
    assert [each["status"] for each in done["rules"]] == ["added", "added"]
    assert (load_policy(world.store).profile, len(load_policy(world.store).rules)) == ("balanced", 2)
    connecting("git", "--profile", "watch")
    assert load_policy(world.store).profile == "watch"


def test_a_connection_that_is_refused_changes_nothing(world, connecting):
    connecting("cursor", "--profile", "watch", "--import-rules", code=3)
    connecting("openclaw", "--profile", "watch", "--wait", "9999", code=3)
    world.write(".claude/settings.json", "{")
    connecting("claude", "--profile", "watch", "--import-rules", code=3)
    assert not os.path.exists(world.own.settings)
    world.settings("rules: [\n")
    connecting("claude", "--profile", "watch", code=3)
    assert connect.connected(world.places) == []
