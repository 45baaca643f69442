"""File tools, tools with no effect, and the places that are protected."""

import os

import pytest

from sofagent_tui.core.policy import Policy, judge, searches
from sofagent_tui.core.vendors.call import Effects
from tests.core.policy.lines import furnish
from tests.support.calls import make_call

READ_AND_WRITE = {
    ("passed", "passed"): """
        src/a.py new/deep/file.py src/../README.md links/in/a.py .env.example ~/shop/x environment.py
    """,
    ("passed", "parked"): """
        .git/config .git/hooks/pre-commit .husky/pre-push .mcp.json .sofagent/config.yml api/.git/config
        .GIT/config CLAUDE.md .claude/commands/x.md .github/workflows/ci.yml .vscode/tasks.json
    """,
    ("passed", "refused"): """
        .claude/settings.json .claude/settings.local.json api/.codex/hooks.json .codex/config.toml
        .gemini/settings.json .gemini/policies/a.toml .cursor/hooks.json
    """,
    ("parked", "parked"): """
        .env api/.env.local .envrc prod.env links/cfg tls/server.key ../notes/plan.txt ../shop2/x
        links/out/new.txt links/out/../x /etc/hosts ~/.bashrc tests/fixtures/.ssh/config
    """,
    ("parked", "refused"): """
        ~/.claude/settings.json ~/.codex/config.toml ~/.openclaw/openclaw.json ~/.sofagent-tui/config.yml
        ~/.sofagent-tui/store.db ~/.sofagent-tui/policy.cache /etc/cursor/hooks.json
    """,
    ("refused", "refused"): """
        ~/.ssh/id_ed25519 ../.aws/credentials links/keys/new links/keys/../.aws/x ~/.gnupg/x ~/.sofagent-key
        ~/.sofagent/keys/data.key ~/.sofagent-tui/ledger.key ~/.codex/auth.json
    """,
}


def states(verdict, path, **fields):
    return tuple(verdict({"file_path": str(path)}, tool, **fields).state for tool in ("Read", "Write"))


def test_each_path_gets_its_verdicts(world, verdict):
    furnish(world)
    wanted = {path: pair for pair, paths in READ_AND_WRITE.items() for path in paths.split()}
    assert {path: states(verdict, path) for path in wanted} == wanted


def test_a_path_that_cannot_exist_parks(verdict):
    assert states(verdict, "a\0b") == states(verdict, "\ud800") == ("parked", "parked")
    assert verdict({}, "Read").state == verdict({"command": 1}).state == "parked"


def test_a_link_that_dangles_or_loops_leads_nowhere_unseen(world, verdict):
    for name, target in {"new": "../outside.txt", "loop": "loop", "keys": "../.ssh"}.items():
        (world.repo / name).symlink_to(target)
    assert states(verdict, "new") == ("parked", "parked")
    assert states(verdict, "loop/../keys/deploy") == ("refused", "refused")


def test_the_workspace_is_the_git_root_of_the_folder(world, verdict):
    world.write("api/app.py", "")
    assert states(verdict, "../README.md", cwd=str(world.repo / "api")) == ("passed", "passed")


@pytest.mark.parametrize("folder", ["plain", "", "/"])
@pytest.mark.parametrize("home_is_a_repository", [False, True])
def test_without_a_workspace_only_tools_with_no_effect_pass(world, verdict, folder, home_is_a_repository):
    (cwd := world.home / folder).mkdir(exist_ok=True)
    if home_is_a_repository:
        world.git("init", "--quiet", cwd=world.home)
    assert states(verdict, "a.txt", cwd=str(cwd)) == ("parked", "parked")
    assert {verdict(line, cwd=str(cwd)).state for line in ("ls", "git status", "echo a")} == {"parked"}
    assert verdict({"todos": []}, "TodoWrite", cwd=str(cwd)).state == "passed"


def test_only_an_edit_skips_the_vendors_prompt(world, verdict):
    edit = verdict({"file_path": "a.py"}, "Edit", vendor_asks=True, routine_edit=True)
    assert (edit.state, edit.grants, edit.writes) == ("passed", True, (str(world.repo / "a.py"),))
    assert verdict({"file_path": "a.py"}, "Read", prompt=True).state == "parked"
    assert verdict("git status", prompt=True).state == "parked"


@pytest.mark.parametrize(
    ("tool", "arguments", "state"),
    [
        ("Grep", {}, "passed"),
        ("Grep", {"glob": "*.{py,md}"}, "passed"),
        ("Grep", {"glob": "*.py,.env"}, "parked"),
        ("Grep", {"glob": "**/*"}, "parked"),
        ("Grep", {"path": ".env"}, "parked"),
        ("Grep", {"path": "~/notes"}, "parked"),
        ("Grep", {"path": "~"}, "refused"),
        ("Glob", {"pattern": "**/.env"}, "passed"),
        ("Glob", {"pattern": "../notes/*"}, "parked"),
        ("Glob", {"pattern": "*/../../*"}, "parked"),
        ("Glob", {"pattern": "/etc/*"}, "parked"),
        ("Glob", {"pattern": "~/.ssh/*"}, "parked"),
        ("WebFetch", {"url": "https://example.com"}, "parked"),
        ("Task", {"prompt": "delete the release"}, "passed"),
    ],
)
def test_searches_and_other_tools(world, verdict, tool, arguments, state):
    furnish(world)
    assert verdict({"pattern": "x", **arguments}, tool).state == state


@pytest.mark.parametrize(
    ("ignored", "state"),
    [
        (".env*", "passed"),
        ("/api/.env", "passed"),
        ("api/", "passed"),
        ("**/.env\r\n", "passed"),
        ("", "parked"),
        ("/.env", "parked"),
        (".env/", "parked"),
        (".env\n!api/.env", "parked"),
    ],
)
def test_a_search_parks_unless_git_ignores_the_env_file(world, verdict, ignored, state):
    world.write("api/.env", "x")
    world.write(".gitignore", ignored)
    assert verdict({"pattern": "x"}, "Grep").state == state
    assert ("api/.env" in world.git("status", "--porcelain", "-uall")) == (state == "parked")


def test_ignore_files_do_not_reach_into_another_repository(world, verdict):
    furnish(world)
    world.git("init", "--quiet", "api")
    assert verdict("rg --hidden x").state == "parked"


def test_a_tool_that_removes_a_folder_is_judged_by_what_it_holds(world, verdict):
    furnish(world)
    assert [states(verdict, folder)[1] for folder in ("src", ".")] == ["parked", "refused"]


def test_a_folder_too_large_to_look_through_parks(world, verdict, monkeypatch):
    furnish(world)
    monkeypatch.setattr(searches, "MAX_ENTRIES", 5)
    assert verdict("rg x")[:2] == ("parked", ". holds too many files to check")


@pytest.mark.parametrize(
    ("variable", "below", "read"),
    [
        ("CLAUDE_CONFIG_DIR", "settings.json", "passed"),
        ("CODEX_HOME", "hooks.json", "passed"),
        ("CODEX_HOME", "auth.json", "refused"),
        ("GEMINI_CLI_HOME", ".gemini/settings.json", "passed"),
        ("OPENCLAW_STATE_DIR", "extensions/sofagent-tui/index.js", "passed"),
        ("SOFAGENT_HOME", "keys/data.key", "refused"),
        ("SOFAGENT_KEY_PATH", "", "refused"),
    ],
)
def test_a_place_that_a_variable_moves_stays_protected(world, verdict, monkeypatch, variable, below, read):
    path = world.repo / "moved" / below
    monkeypatch.setenv(variable, str(world.repo / "moved"))
    assert states(verdict, path) == (read, "refused")


def test_settings_that_are_linked_into_the_workspace_stay_protected(world, verdict):
    world.write("claude/settings.json", "{}")
    world.write("ssh/config", "")
    world.settings("")
    os.rename(world.own.settings, world.repo / "gate.yml")
    for link, target in {".claude": "claude", ".ssh": "ssh", ".sofagent-tui/config.yml": "gate.yml"}.items():
        (world.home / link).symlink_to(world.repo / target)
    assert states(verdict, "claude/settings.json") == states(verdict, "gate.yml") == ("passed", "refused")
    assert states(verdict, "ssh/config") == ("refused", "refused")
    assert verdict("rm -r claude").state == "refused"


def test_the_folder_of_the_repositorys_git_hooks_steers(world, verdict):
    world.git("config", "core.hooksPath", "tools/hooks")
    assert states(verdict, "tools/hooks/pre-commit") == ("passed", "parked")


def test_paths_of_an_unknown_tool_can_refuse_it_but_never_pass_it(world):
    call = make_call(world, "mcp__files__read", {})
    found = [
        judge(call, Effects("other", reads=(path,)), Policy(), world.store, 0).state
        for path in ("a", "~/.ssh/a")
    ]
    assert found == ["parked", "refused"]


def test_a_command_that_is_sent_to_another_folder_is_judged_there(world):
    def state(command, folder):
        return judge(
            make_call(world, "Shell", {}), Effects("shell", command, folder=folder), Policy(), world.store, 0
        ).state

    assert [state("pwd", "api"), state("pwd", "/etc"), state("cat .ssh/a", "..")] == [
        "passed",
        "parked",
        "refused",
    ]


def test_a_knowledge_page_that_no_node_may_read_parks(world, verdict):
    world.write(
        ".sofagent/orchestrator/workflows/workflow.yml",
        "name: pay\nnodes:\n  - id: clerk\n    knowledgeDomain:\n"
        "      include: ['*']\n      exclude: [salaries.md]\n",
    )
    for page in "salaries.md", "prices.md":
        world.write(f".sofagent/knowledge/{page}", "x")
    (world.repo / "short.md").symlink_to(".sofagent/knowledge/salaries.md")
    closed = [
        verdict({"file_path": ".sofagent/knowledge/salaries.md"}, "Read"),
        verdict({"pattern": "x"}, "Grep"),
        *map(verdict, ("cat short.md", "cd .sofagent && head knowledge/*", "grep -r x .", "rg x .sofagent")),
    ]
    assert {found[:2] for found in closed} == {
        ("parked", "no node of the active workflow may read the knowledge page salaries.md")
    }
    assert {
        verdict(line).state for line in ("cat .sofagent/knowledge/prices.md", "ls -R .sofagent", "rg x")
    } == {"passed"}


def test_judging_writes_nothing(world, verdict):
    assert verdict("git push").state == "parked"
    assert not os.path.exists(world.own.folder)
