"""A home that the last release filled through its own commands, used by this checkout.

To cover more, add a function to `FILLERS` and the commands that show its data to `LISTINGS`.
"""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from sofagent_tui.core.notify import URL_VARIABLE
from sofagent_tui.core.store import VERSION
from tests.support.calls import claude_payload, hook_reply, start_hook
from tests.support.hub import NAME, Hub
from tests.support.webhook import Receiver
from tests.support.world import COMMAND, wait_for

VENDORS = ("claude", "codex", "gemini", "cursor", "openclaw")
TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hL3nR6"
LISTINGS = (
    *("calls --all", "waivers", "rules", "agents", "notices", "audits", "findings waivers"),
    *("think list", "hub status", "verify"),
)


def ok(world, *words):
    done = world.run(*words)
    assert done.returncode == 0, (words, done.stdout, done.stderr)


def stored_format(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0]


def stored_rows(path):
    with closing(sqlite3.connect(path)) as db:
        tables = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {table: db.execute(f"SELECT * FROM {table}").fetchall() for (table,) in tables}


def park(world, command):
    """Starts a hook, and returns it with its call's id once that is parked."""
    hook = start_hook(world, claude_payload(world, "Bash", command, tool_use_id=command[:12]))
    start = command[:12]
    found = wait_for(lambda: [c for c in world.json("calls") if c["input"]["command"].startswith(start)])
    return hook, found[0]["id"]


def fill_calls(world):
    world.settings("rules:\n  - {action: refuse, tool: Forbidden}\nwebhook: {after: 1s}\n")
    ok(world, "ask", "Bash", '{"command": "ls"}')
    assert world.run("ask", "Forbidden").returncode == 1
    assert world.run("ask", "Unanswered", "--wait", "0.1").returncode == 1
    for answer in "approve", "deny", "waive":
        hook, call = park(world, f"./{answer}.sh")
        ok(world, answer, call)
        hook_reply(hook)
    assert hook_reply(start_hook(world, claude_payload(world, "Bash", "./waive.sh")))
    assert world.json("waivers")[0]["uses"] == 1
    hook, call = park(world, "./edit.sh")
    ok(world, "approve", call, "--input", '{"command": "./edited.sh"}')
    hook_reply(hook)
    hook, _ = park(world, "./abandon.sh")
    hook.kill()
    hook.wait()


def fill_announcements(world):
    """A webhook that refuses its message leaves a notice too."""
    with pytest.MonkeyPatch.context() as patch:
        receiver = Receiver(world, patch)
        receiver.usual = 400, "no", {}
        world.env[URL_VARIABLE] = os.environ[URL_VARIABLE]
        hook, call = park(world, "./announce.sh")
        wait_for(lambda: receiver.posts and world.json("notices"))
        del world.env[URL_VARIABLE]
        ok(world, "deny", call)
        hook_reply(hook)


def fill_audit(world):
    world.commit("Add the cart", {"cart.py": "total = 1\n"})
    world.run("audit")
    world.write(".sofagent/config.yml", "audit:\n  rules: {a18: false}\n  extendedRules: true\n")
    ok(world, "config", "accept")
    ok(world, "findings", "waive", "A4", "old.lock", "--reason", "no longer used")


def fill_connections(world):
    for vendor in (*VENDORS, "git"):
        ok(world, "connect", vendor)


def fill_lessons(world):
    ok(world, "think", "add", "Round the totals last")
    ok(world, "think", "add", "先运行测试")


def fill_hub(world):
    ok(world, "hub", "deploy", world.json("hub", "list")[0]["name"], "--yes")


def fill_halt(world):
    ok(world, "halt")
    assert world.run("ask", "Bash", '{"command": "ls"}').returncode == 1


FILLERS = (fill_calls, fill_announcements, fill_audit, fill_connections, fill_lessons, fill_hub, fill_halt)


def assert_kept(before, after, where):
    """Keys may be added, and nothing else may differ but what moves with the clock."""
    if where.endswith(".activity"):  # Its steps shift each five minutes.
        assert (len(before), sum(before)) == (len(after), sum(after)), where
    elif isinstance(before, dict):
        for key in before:
            assert_kept(before[key], after[key], f"{where}.{key}")
    elif isinstance(before, list):
        for old, new in zip(before, after, strict=True):
            assert_kept(old, new, where)
    elif not where.endswith(".idle_days"):
        assert before == after, where


def files_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_projects_of_a_released_store(world, upgrade):
    world.commit("Add the cart", {"cart.py": "total = 1\n"})
    tree, notes, old = (world.home / name for name in ("coupons", "notes", "old"))
    world.git("worktree", "add", "--quiet", str(tree))
    for folder in old, notes, tree:
        folder.mkdir(exist_ok=True)
        assert world.run("ask", "Unanswered", "--wait", "0.1", cwd=folder).returncode == 1
    world.run("audit", cwd=tree)
    old.rmdir()
    upgrade()
    for flags in ["--read-only"], []:
        listed = [
            (each["name"], each["exists"], each["checkouts"]) for each in world.json("projects", *flags)
        ]
        assert listed == [("old", False, []), ("notes", True, []), ("shop", True, [str(tree)])]
        assert [report["project"] for report in world.json("audits", *flags)] == [str(world.repo)]


def test_a_full_home(world, upgrade):
    for fill in FILLERS:
        fill(world)
    before = {listing: world.json(*listing.split()) for listing in LISTINGS}
    # The release takes the call that its waiver let through for tampering.
    assert before["verify"]["status"] == "tampered"
    before["verify"] = {"status": "intact"}
    # The built-in template has gained a limit since.
    before["hub status"][0]["out_of_date"] = True
    rows = stored_rows(world.store.path)
    assert {table for table in rows if not rows[table]} <= {"think_replaced", "watched_files"}
    upgrade()

    files = files_of(world.own.folder)
    for listing in "calls --all", "think list", "verify":
        assert_kept(before[listing], world.json(*listing.split(), "--read-only"), listing)
    assert files_of(world.own.folder) == files and stored_format(world.store.path) == 1

    world.store.value("SELECT 1")
    upgraded = stored_rows(world.store.path)
    for table in rows:
        for old, new in zip(rows[table], upgraded[table], strict=True):
            assert new[: len(old)] == old, table
    for listing in LISTINGS:
        assert_kept(before[listing], world.json(*listing.split()), listing)
    assert stored_format(world.store.path) == VERSION

    hooks = json.loads((world.home / ".claude/settings.json").read_text())["hooks"]
    line, payload = hooks["PreToolUse"][0]["hooks"][0]["command"], claude_payload(world, "Bash", "ls")
    options = {"input": json.dumps(payload), "env": world.env, "capture_output": True, "text": True}
    assert "halt" in subprocess.run(line, shell=True, **options).stdout.lower()
    ok(world, "resume")
    done = subprocess.run(line, shell=True, **options)
    assert done.returncode == 0 and "deny" not in done.stdout
    world.commit("Round the cart", {"cart.py": "total = 2\n"})
    assert len(world.json("audits")) == len(before["audits"]) + 1

    ok(world, "think", "undo")
    assert [lesson["text"] for lesson in world.json("think", "list")] == ["Round the totals last"]
    ok(world, "hub", "rollback", before["hub status"][0]["name"], "--yes")
    assert world.json("hub", "status") == []
    for vendor in (*VENDORS, "git"):
        ok(world, "disconnect", vendor)
    assert not (world.home / ".claude/settings.json").exists()
    ok(world, "verify")


def test_a_deployment_of_the_release_is_merged_by_line(world, upgrade):
    hub, text = Hub(world), "".join(f"line {n}\n" for n in range(50))
    hub.publish({"skills/a.md": text})
    ok(world, "hub", "deploy", NAME, "--yes")
    world.write(hub.target / "skills/a.md", text.replace("line 2\n", "mine\n"))
    hub.publish({"skills/a.md": text.replace("line 42", "theirs")})
    upgrade()
    assert world.json("hub", "deploy", NAME, "--yes")["merged"] == ["skills/a.md"]
    merged = text.replace("line 2\n", "mine\n").replace("line 42", "theirs")
    assert (hub.target / "skills/a.md").read_text() == merged


def test_calls_that_the_release_parked_are_answered(world, upgrade):
    commands = f"./one.sh --token {TOKEN}", "./two.sh", "./three.sh"
    (first, approved), (second, edited), (third, denied) = (park(world, each) for each in commands)
    assert stored_format(world.store.path) == 1
    upgrade()
    ok(world, "approve", approved)
    ok(world, "approve", edited, "--input", '{"command": "./other.sh"}')
    ok(world, "deny", denied)
    replies = [hook_reply(hook)["hookSpecificOutput"] for hook in (first, second, third)]
    assert [reply["permissionDecision"] for reply in replies] == ["allow", "allow", "deny"]
    assert replies[1]["updatedInput"] == {"command": "./other.sh"}
    ok(world, "verify")
    copy = Path(world.own.path("format-1", "store.db"))
    assert copy.stat().st_mode & 0o777 == 0o600 and TOKEN.encode() not in copy.read_bytes()


def test_hooks_of_a_release_that_stays_installed_elsewhere(world, upgrade):
    def hooks():
        return [each for each in world.json("doctor") if each["id"] in ("gate.claude", "git.hook")]

    for target in "claude", "git":
        ok(world, "connect", target)
    ok(world, "ask", "Bash", '{"command": "ls"}')
    (release,), world.command = world.command, [COMMAND]
    for check in hooks():
        assert check["status"] == "warn" and release in check["message"]
    assert stored_format(world.store.path) == 1
    ok(world, "calls")
    assert [check["status"] for check in hooks()] == ["fail", "warn"]
    world.run("doctor", "--fix")
    assert [check["status"] for check in hooks()] == ["ok", "ok"]
    world.commit("Add the cart", {"cart.py": "total = 1\n"})
    assert len(world.json("audits")) == 1


def test_the_way_back(world, upgrade, release_source):
    ok(world, "halt")
    upgrade()
    ok(world, "resume")
    own = Path(world.own.folder)
    for file in own.glob("store.db*"):
        file.unlink()
    shutil.copytree(own / "format-1", own, dirs_exist_ok=True)
    upgrade(release_source)
    ok(world, "verify")
    assert world.run("ask", "Bash", '{"command": "ls"}').returncode == 1
