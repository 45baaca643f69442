"""A search is refused if it would read a key, however it picks its files."""

import pytest

from sofagent_tui.core.gate import flow
from tests.support.calls import make_call

KEYS = ".local/share/opencode/auth.json", ".qwen/oauth_creds.json", ".aws/sso/cache/token.json"


@pytest.fixture(autouse=True)
def _keys(world):
    world.settings("profile: balanced\n")
    for name in *KEYS, ".qwen/notes.md":
        world.write(world.home / name, "{}")


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("grep -r --include='*.json' key ~/.qwen", "refused"),
        ("grep -r --include='*.{js,json}' key ~", "refused"),
        ("grep -r --include='tok*' key ~", "refused"),
        ("grep -r --include='*.md' key ~/.qwen", "passed"),
        ("rg key ~/.qwen", "refused"),
        ("rg key ~/.local", "refused"),
        ("rg -g '*.json' key ~/.local/share", "refused"),
        ("rg -g '*' key ~", "refused"),
        ("rg --hidden -g '*.json' key ~", "refused"),
        ("rg -g '*.json' key ~", "passed"),
        ("rg -t json key ~/.local/share/opencode", "refused"),
        ("cat ~/.config/github-copilot/apps.json", "refused"),
        ("rg key ~", "passed"),
    ],
)
def test_a_command(world, line, state):
    assert world.json("explain", line)[0]["state"] == state


@pytest.mark.parametrize(
    ("vendor", "tool", "folder_key", "glob_key"),
    [
        ("claude", "Grep", "path", "glob"),
        ("opencode", "grep", "path", "include"),
        ("qwen", "grep_search", "path", "glob"),
        ("copilot", "grep", "paths", "glob"),
    ],
)
@pytest.mark.parametrize(("glob", "decision"), [("*.json", "deny"), ("*.md", "pass")])
def test_an_agents_own_tool(world, vendor, tool, folder_key, glob_key, glob, decision):
    arguments = {"pattern": "key", folder_key: str(world.home / ".qwen"), glob_key: glob}
    call = make_call(world, tool, arguments)._replace(vendor=vendor)
    assert flow.ask(world.store, call, flow.Caller(0)).answer.decision == decision
