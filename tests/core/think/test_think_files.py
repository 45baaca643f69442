"""The instruction files: who loads each, who changed it, and the notice of a change."""

import json
import os

from sofagent_tui.core.logs.latest import latest_notices
from sofagent_tui.core.notify.file_changes import notice_changes
from sofagent_tui.core.think.standing import load_standing
from tests.support.instructions import claude_memory
from tests.support.leaks import leaks
from tests.support.think import SECRET, entry, write_think


def uses(world):
    return {
        world.places.short(file.path): " ".join(
            u.vendor + "?" * (not u.at_start) + "…" * u.cut for u in file.uses
        )
        for file in load_standing(world.services).files
    }


def test_who_loads_what_and_each_vendors_total(world):
    write_think(world, entry("a"))
    world.write(".sofagent/fde.md", "rule")
    world.write("CLAUDE.md", "@AGENTS.md\n\n<!-- for people -->\n".encode("utf-16"))
    world.write("AGENTS.md", "字" * 12_000)
    world.write(".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\n四个汉字")
    world.write(".cursor/rules/some.mdc", "---\nglobs: *.py\n---\nlater")
    world.write(claude_memory(world) / "topic.md", "later")
    assert uses(world) == {
        ".sofagent/think.md": "sofagent",
        ".sofagent/fde.md": "sofagent",
        "CLAUDE.md": "claude cursor copilot",
        "AGENTS.md": "claude codex… qwen cursor copilot openclaw opencode",
        world.places.short(claude_memory(world) / "topic.md"): "claude?",
        ".cursor/rules/always.mdc": "cursor",
        ".cursor/rules/some.mdc": "cursor?",
    }
    totals = load_standing(world.services).totals
    assert (totals["claude"], totals["codex"], totals["cursor"]) == (12_003, 32 * 1024 // 3, 12_012)


def test_a_worktree_shares_claudes_memory_and_a_link_counts_once(world):
    world.commit("first", {"AGENTS.md": "四个汉字", "CLAUDE.md": "@AGENTS.md @link.md"})
    world.git("worktree", "add", "-q", tree := world.home / "tree")
    (tree / "link.md").symlink_to("AGENTS.md")
    world.write(index := claude_memory(world) / "MEMORY.md", "x")
    listed = [file["file"] for file in world.json("think", "files", cwd=tree)]
    assert listed == [str(tree / "CLAUDE.md"), str(tree / "AGENTS.md"), str(index)]


def test_odd_files_and_broken_settings_leave_the_rest_listed(world):
    world.write("CLAUDE.md", "@pipe @docs @missing.md @CLAUDE.md @" + "x" * 5000 + " @nul\0l")
    world.write("GEMINI.md", "@nul\0l @pipe")
    world.write("docs/.keep", "")
    os.mkfifo(world.repo / "pipe")
    world.write(world.home / ".codex/config.toml", "broken [")
    assert set(uses(world)) == {"CLAUDE.md", "GEMINI.md"}
    assert [os.path.basename(p.file) for p in load_standing(world.services).problems] == ["config.toml"]


def test_the_session_that_wrote_it_is_named_until_somebody_else_does(world):
    world.settings("profile: watch")
    file = world.write("CLAUDE.md", "one\n")
    world.json("notices")
    call = {"session_id": "abc12345", "cwd": str(world.repo), "tool_name": "Write", "tool_use_id": "t1"}
    call["tool_input"] = {"file_path": str(file), "content": "two\n"}
    world.run("hook", "claude", stdin=json.dumps({**call, "hook_event_name": "PreToolUse"}))
    file.write_text(f"one\nkey {SECRET}\n")
    world.run(
        "hook", "claude", stdin=json.dumps({**call, "hook_event_name": "PostToolUse", "tool_response": {}})
    )
    [listed], [notice] = world.json("think", "files"), world.json("notices")
    assert (listed["changed_by"], listed["secret_lines"]) == (
        {"vendor": "claude", "session": "abc12345"},
        [2],
    )
    assert notice["text"].endswith(", by claude abc12345")
    assert notice["diff"] == "@@ -1 +1,2 @@\n one\n+key sk-***" and leaks(world, SECRET) == []
    os.utime(file, (later := file.stat().st_mtime + 30, later))
    assert world.json("think", "files")[0]["changed_by"] is None


def test_a_file_that_comes_or_goes_is_a_notice_with_its_diff(world):
    def noticed():
        notice_changes(world.services)
        return [(n.text.partition(" /")[0], n.diff) for n in latest_notices(world.services)[0]]

    gone = world.write("GEMINI.md", "old\n")
    assert noticed() == []
    gone.unlink()
    world.write("AGENTS.md", "call 13800138000\r\n")
    expected = [
        ("Agents now load AGENTS.md in", "@@ -0,0 +1 @@\n+call ***"),
        ("GEMINI.md was deleted from", "@@ -1 +0,0 @@\n-old"),
    ]
    assert sorted(noticed()) == expected == sorted(noticed())
