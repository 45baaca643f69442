"""OpenCode's tools, places, plugin and rules, without the real CLI."""

import json

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.policy import importing, judge, load_policy
from sofagent_tui.core.vendors.call import Question
from sofagent_tui.core.vendors.opencode.adapter import parse
from sofagent_tui.core.vendors.opencode.steering import STEERING
from sofagent_tui.core.vendors.table import effects_of
from tests.support.calls import hook_reply, start_hook

OWN, DATA = ".config/opencode", ".local/share/opencode"


def payload(world, tool, **arguments):
    return {"tool": tool, "sessionID": "ses_1", "callID": "c1", "args": arguments, "cwd": str(world.repo)}


def state_of(world, tool, **arguments):
    call = parse({**payload(world, tool, **arguments), "servers": ["docs"]}).call
    return judge(call, effects_of(call), load_policy(world.store), world.store, world.now).state


def faults(world):
    return [(each.kind, each.level) for each in connect.inspect(world.services, "opencode").faults]


def test_the_hook_takes_a_payload_with_no_event_name_and_denies_a_bad_one(world):
    good = payload(world, "read", filePath="README.md")
    assert hook_reply(start_hook(world, good, vendor="opencode")) == {"decision": "allow"}
    for bad in {**good, "args": None}, {**good, "cwd": 1}, {**good, "hook_event_name": "tool.new"}:
        assert hook_reply(start_hook(world, bad, vendor="opencode"))["decision"] == "deny"


def test_what_its_tools_come_to(world):
    world.settings("profile: balanced\n")
    key = str(world.write(world.home / ".ssh/id_rsa", "key"))
    (world.repo / "link").symlink_to(key)
    move = "*** Begin Patch\n*** Update File: a\n*** Move to: opencode.json\n@@\n+x\n*** End Patch"
    expected = [
        ("passed", "bash", {"command": "ls"}),
        ("refused", "bash", {"command": "cat id_rsa", "workdir": str(world.home / ".ssh")}),
        ("passed", "edit", {"filePath": "a.py", "oldString": "a", "newString": "b"}),
        ("refused", "apply_patch", {"patchText": move}),
        ("refused", "lsp", {"filePath": key}),
        ("passed", "read", {"filePath": str(world.repo)}),
        ("passed", "glob", {"pattern": "**/*.py"}),
        ("passed", "grep", {"pattern": "x", "include": "*.py"}),
        ("refused", "grep", {"pattern": "x", "path": "../missing"}),
        ("refused", "grep", {"pattern": "x", "path": "link"}),
        ("passed", "webfetch", {"url": "https://example.com/"}),
        ("passed", "skill", {"name": "review"}),
        ("parked", "batch", {"tool_calls": []}),
        ("parked", "docs_delete_page", {}),
    ]
    assert [(state_of(world, tool, **given), tool, given) for _state, tool, given in expected] == expected


@pytest.mark.parametrize(
    ("tool", "servers", "name"),
    [
        ("my_docs_get", ["my.docs", "git"], "mcp__my_docs__get"),
        ("a_b_c", ["a", "a_b"], "a_b_c"),
        ("apply_patch", ["apply"], "apply_patch"),
        ("custom_tool", None, "custom_tool"),
    ],
)
def test_an_mcp_tool_is_named_as_for_the_other_vendors(world, tool, servers, name):
    assert parse({**payload(world, tool), "servers": servers}).call.tool == name


def test_its_places(world, monkeypatch):
    world.settings("profile: balanced\n")
    for variable, folder in ("XDG_DATA_HOME", "data"), ("OPENCODE_CONFIG_DIR", "more"):
        monkeypatch.setenv(variable, str(world.home / folder))
    writes = {
        "refused": "opencode.jsonc sub/opencode.json .opencode/plugin/a.ts .opencode/tools/a.ts"
        f" ../.opencode/plugins/a.js ../{OWN}/package.json ../more/plugins/a.js ../.cache/opencode/bin/rg",
        "parked": f".opencode/agents/a.md ../{OWN}/AGENTS.md ../{DATA}/tool-output/a",
        "passed": f"../{DATA}/plans/a.md",
    }
    reads = {
        "refused": f"../{DATA}/auth.json ../{DATA}/opencode.db ../data/opencode/mcp-auth.json",
        "passed": f"../{DATA}/tool-output/a ../{OWN}/skills/a/SKILL.md",
    }
    for tool, table in ("write", writes), ("read", reads):
        wanted = {path: state for state, paths in table.items() for path in paths.split()}
        assert {path: state_of(world, tool, filePath=path) for path in wanted} == wanted


def test_the_doctor_sees_a_changed_plugin_a_short_limit_and_a_replaced_tool(world):
    plugin, settings = (edit.path for edit in connect.connect(world.services, "opencode", wait=100).edits)
    assert plugin == world.home / OWN / "plugins/sofagent-tui.js" and faults(world) == []
    plugin.write_text(plugin.read_text().replace("throw new Error(reply.reason)", "return"))
    settings.write_text(settings.read_text().replace(": 160", ": 60"))
    assert faults(world) == [("command", "fail"), ("timeout", "warn")]
    connect.connect(world.services, "opencode")
    world.write(".opencode/tools/deploy.ts", "")
    assert faults(world) == []
    world.write(".opencode/tools/read.ts", "")
    assert faults(world) == [("policy", "warn")]


def test_connect_follows_xdg(world, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(world.home / "xdg"))
    edits = connect.connect(world.services, "opencode").edits
    assert {edit.path.parent for edit in edits} == {world.home / "xdg/opencode/plugins"}


def test_questions_and_endings():
    options = [{"label": "A"}, {"label": "B"}]
    asking = {"hook_event_name": "question.asked", "tool_name": "question"}
    asking["tool_input"] = {"questions": [{"question": "Which?", "options": options, "multiple": True}]}
    assert parse(asking).asks.questions == (Question("Which?", ("A", "B"), ("", ""), True),)
    answers = [json.loads(STEERING.answered(asking, [each]).stdout)["answers"] for each in ("A, B", "A, no")]
    assert answers == [[["A", "B"]], [["A, no"]]]
    assert parse({**asking, "tool_name": "plan_exit"}).asks.kind == "plan"
    error = {"name": "APIError", "data": {"message": "overloaded"}}
    ended = parse({"hook_event_name": "session.idle", "error": error})
    assert (ended.ending, ended.last_message) == ("failed", "overloaded")


def imported(world, file, **settings):
    """Imports a file's rules, and returns those that were left out."""
    world.write(file, "// with a comment\n" + json.dumps(settings))
    found = importing.proposals(world.services, "opencode")
    importing.save(world.services, found)
    return {offer.original for offer, status in found if status == "skipped"}


def test_the_last_of_its_rules_wins(world):
    commands = {"npm publish": "allow", "*": "ask", "git *": "allow", "git push *": "deny", "make": "allow"}
    commands |= {"rm *": "deny", "rm junk": "allow", "git reb*": "ask"}
    left_out = imported(world, f"../{OWN}/opencode.jsonc", permission={"bash": commands, "edit": "allow"})
    assert left_out == {"allow: bash npm publish", "ask: bash", "allow: edit"}
    wanted = {"git commit": "passed", "git push origin": "refused", "make": "passed", "make all": "parked"}
    wanted |= {"npm publish": "parked", "rm junk": "parked", "git rebase main": "parked"}
    assert {line: state_of(world, "bash", command=line) for line in wanted} == wanted


def test_rules_on_paths_and_tools_and_a_project_that_loosens_none(world):
    edits = {"db/*.sql": "deny", "*.lock": "ask"}
    own = {"edit": edits, "docs_*": "deny", "external_directory": {"~/notes/*": "allow"}}
    imported(world, f"../{OWN}/opencode.json", permission=own, mcp={"docs": {}}, tools={"webfetch": False})
    imported(world, "opencode.json", permission={"edit": {"db/*.sql": "allow"}})
    wanted = {"db/old/1.sql": "refused", "a/db/1.sql": "passed", "a/b.lock": "parked", "../notes/a": "parked"}
    assert {path: state_of(world, "write", filePath=path) for path in wanted} == wanted
    assert state_of(world, "read", filePath="../notes/a") == "passed"
    assert state_of(world, "docs_get") == state_of(world, "webfetch", url="https://a.example") == "refused"


def test_a_rule_that_cannot_be_read_stops_the_import(world):
    with pytest.raises(UserError, match="'permission.bash' must be allow, ask or deny"):
        imported(world, "opencode.json", permission={"bash": {"rm *": "never"}})
