"""When the gate answers in the vendor's place. `tests/agents/test_vendor_limits.py` shows what follows."""

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.calls import records
from sofagent_tui.core.gate import flow, queue, rulings
from sofagent_tui.core.gate.waivers_always import pass_always, rule_for
from sofagent_tui.core.gate.waivers_grant import grant
from sofagent_tui.core.vendors.table import adapter
from tests.support.calls import claude_payload, park

PROMPT = "PermissionRequest"
EDIT = {"file_path": "a.py", "content": "text"}
PATCH = "*** Begin Patch\n*** Delete File: a.py\n*** End Patch"


@pytest.fixture
def told(world):
    """What the vendor is told of a payload when nobody answers. So `deny` shows that the call parked."""

    def decision(tool, arguments, event="PreToolUse", mode="default", vendor="claude"):
        call = adapter(vendor).parse(claude_payload(world, tool, arguments, event, permission_mode=mode)).call
        return flow.ask(world.store, call, flow.Caller(0), lambda: world.now).answer.decision

    return decision


def waive(world, record, scope="command"):
    return grant(world.store, record.id, scope, 900, "operator", world.now)


def last(world):
    return records.select(world.store)[-1]


@pytest.mark.parametrize(
    ("settings", "mode", "expected"),
    [
        ("", "default", "allow"),
        ("answer_edit_prompts: false", "default", "pass"),
        *((f"profile: {profile}", "default", "pass") for profile in ("balanced", "watch")),
        *(("", mode, "pass") for mode in ("plan", "acceptEdits", "dontAsk", "auto", "newMode", None)),
    ],
)
def test_the_routine_edit_is_answered_under_strict_in_the_default_mode_alone(
    world, told, settings, mode, expected
):
    world.settings(settings)
    assert told("Write", EDIT, mode=mode) == expected


def test_an_edit_is_routine_below_the_folder_that_claude_started_in(world, monkeypatch):
    def routine(path):
        payload = claude_payload(world, "Write", {**EDIT, "file_path": path}, cwd=str(world.repo / "api"))
        return adapter("claude").parse(payload).call.routine_edit

    assert [routine(path) for path in ("a.py", "../web/a.py", "../api2/a.py")] == [True, False, False]
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(world.repo))
    assert [routine(path) for path in ("../web/a.py", "../../a.py")] == [True, False]


@pytest.mark.parametrize(
    ("profile", "line", "expected"),
    [
        ("strict", "npm test 2>&1 | tail", "allow"),
        ("strict", "git status", "pass"),
        ("balanced", "npm test | tail", "allow"),
        ("balanced", "npm test && touch a", "pass"),
        ("balanced", "npm test > log", "pass"),
        ("balanced", "npm test; cat /etc/passwd", "pass"),
        ("watch", "npm test; git push", "pass"),
    ],
)
def test_a_rule_skips_the_prompt_only_for_what_it_speaks_for(world, told, profile, line, expected):
    world.settings(f"profile: {profile}\nrules: [{{action: pass, command: npm test}}]")
    assert told("Bash", line) == expected
    assert {told("Bash", line, mode=mode) for mode in ("plan", "auto", "dontAsk")} == {"pass"}


def test_a_waiver_skips_the_prompt_only_for_what_it_speaks_for(world, told):
    world.settings("profile: balanced")
    waive(world, park(world, "Bash", "git push"))
    assert told("Bash", "git push | tail") == "allow"
    assert told("Bash", "touch a && git push") == told("Bash", "git push", mode="plan") == "pass"
    assert last(world).state == "waived"


def test_a_waiver_for_an_effect_reaches_another_tool(world, told):
    waive(world, park(world, "Write", {**EDIT, "file_path": "CLAUDE.md"}), "effect")
    assert told("Edit", {"file_path": "AGENTS.md", "old_string": "a", "new_string": "b"}) == "allow"


@pytest.mark.parametrize(("profile", "expected"), [("strict", "deny"), ("balanced", "ask"), ("watch", "ask")])
@pytest.mark.parametrize(
    ("vendor", "tool", "arguments"),
    [("claude", "Write", EDIT), ("claude", "Bash", "make"), ("codex", "apply_patch", PATCH)],
)
@pytest.mark.parametrize("by_rule", [False, True])
def test_no_waiver_or_rule_answers_a_prompt(world, told, profile, expected, vendor, tool, arguments, by_rule):
    rules = f"rules: [{{action: pass, vendor: {vendor}}}]" if by_rule else ""
    world.settings(f"profile: {profile}\n{rules}")
    if not by_rule:
        waive(world, park(world, tool, arguments, vendor=vendor, session="other"), "tool")
    assert told(tool, arguments, vendor=vendor) in ("allow", "pass")
    assert told(tool, arguments, PROMPT, vendor=vendor) == expected
    assert last(world).decided_by == (None if profile == "strict" else "vendor")


def test_a_prompt_that_comes_in_spite_of_an_allow_cannot_be_waived(world, told):
    assert (told("Write", EDIT), told("Write", EDIT, PROMPT)) == ("allow", "deny")
    with pytest.raises(UserError, match="own limits"):
        waive(world, last(world), "tool")


def test_a_routine_prompt_about_a_read_can_be_waived_for_later_calls(world, told):
    assert (told("Bash", "git status"), told("Bash", "git status", PROMPT)) == ("pass", "deny")
    waive(world, last(world))
    assert [told("Bash", line) for line in ("git status -s", "git log")] == ["allow", "pass"]


@pytest.mark.parametrize("always", [False, True])
def test_a_new_waiver_or_rule_is_a_persons_answer_to_its_own_call_alone(world, told, always):
    own, other = (park(world, "Bash", f"pytest {name}", vendor_asks=True) for name in "ab")
    planned = park(world, "Bash", "pytest c", vendor_asks=True, restricted=True)
    prompt = park(world, "Bash", "pytest d", vendor_asks=True, prompt=True)
    if always:
        pass_always(world.store, own, rule_for(world.store, own, "command", world.now), "operator", world.now)
    else:
        waive(world, own)
    assert queue.parked(world.store, world.now) == [prompt]
    decided = (records.get(world.store, each.id) for each in (own, other, planned))
    answers = [rulings.answer_for(world.store, each, False).decision for each in decided]
    assert answers == ["allow", "allow", "pass"]
    assert [told("Bash", f"pytest {name}", PROMPT) for name in "ab"] == ["allow", "deny"]


@pytest.mark.parametrize(
    ("vendor", "settings", "said"),
    [
        ("claude", "", True),
        ("claude", "answer_edit_prompts: false", False),
        ("claude", "profile: balanced", False),
        ("codex", "", False),
    ],
)
def test_connect_tells_of_the_routine_edit_where_it_is_answered(world, vendor, settings, said):
    world.settings(settings)
    notes = connect.connect(world.services, vendor).notes
    assert any("answer_edit_prompts: false" in note for note in notes) == said
