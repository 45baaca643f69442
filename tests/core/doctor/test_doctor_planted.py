"""One fault at a time in a healthy workspace: only its check turns, with the file and the fix."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from sofagent_tui.core import connect
from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.audit.engine import accepted
from sofagent_tui.core.doctor import store
from sofagent_tui.core.doctor.result import repairs_of
from sofagent_tui.core.doctor.runner import repair
from sofagent_tui.tui.panes.doctor.checks import checks
from tests.support.doctor import CONFIG, dead_pid, own_path, replace, results, trouble
from tests.support.think import SECRET, entry


def edit_claude(h, change):
    settings = json.loads(h.claude.read_text())
    change(settings, settings["hooks"]["PreToolUse"][0]["hooks"][0])
    h.claude.write_text(json.dumps(settings))


def broken_program(h):
    program = h.world.write(h.world.home / "old" / "sofagent-tui", "#!/bin/sh\necho No module >&2; exit 1\n")
    program.chmod(0o755)
    replace(h.claude, h.world.command[0], str(program))


def commit_unseen(h):
    h.world.write("cart.py", "total = 1\n")
    h.world.git("commit", "--quiet", "--no-verify", "--all", "--message", "Slip past")


def in_store(h, *statements):
    h.world.store.close()
    with closing(sqlite3.connect(h.world.store.path, isolation_level=None)) as db:
        for statement in statements:
            db.execute(statement)


def too_many_checkpoints(h):
    h.world.settings("checkpoints: {max_total_mb: 1}\n")
    h.world.write(h.world.own.make("checkpoints", "one") + "/pack", os.urandom(2 << 20))


def lose_pages(h):
    """Damage that no other check happens to read."""
    forget = "DELETE FROM sqlite_master WHERE name = 'spare'"
    in_store(h, "CREATE TABLE spare (x)", "PRAGMA writable_schema = ON", forget)


def on_nfs(h):
    table = (
        f"/dev/sda / ext4 rw 0 0\nnas:/home {h.world.home} nfs4 rw 0 0\nx {h.world.home}/.sofa xfs rw 0 0\n"
    )
    h.monkeypatch.setattr(store, "MOUNTS", str(h.world.write(h.world.home / "mounts", table)))


def switch_off(h, accept):
    replace(h.config, "a18: true", "a18: false")
    if accept:
        accepted.accept(h.services, accepted.standing(h.services), "operator")


def forge(h):
    h.history.write([h.records[0], {**h.records[1], "exitCode": 2}, h.records[2]])


def supplier(old, new):
    return lambda h: replace(h.supplier, old, new)


def settings(text):
    return lambda h: h.world.settings(text)


def think(text):
    return lambda h: h.think.write_text(h.think.read_text() + text)


SAFE = True
# fmt: off
FAULTS = [
    # The check, its status, what it says, how to plant it, and whether a safe fix mends it.
    ("gate.claude", "warn", "settings.json: not connected", lambda h: h.claude.write_text("{}")),
    ("gate.claude", "warn", "settings.json:1: ", lambda h: h.claude.write_text("{")),
    ("gate.claude", "fail", "settings.json:", lambda h: h.claude.write_text(h.claude.read_text()[:-9])),
    ("gate.claude", "fail", "which is missing",
     lambda h: replace(h.claude, h.world.command[0], "/gone/sofagent-tui"), SAFE),
    ("gate.claude", "fail", "did not answer a test call (exit 2): No module", broken_program, SAFE),
    ("gate.claude", "fail", "would run if", lambda h: edit_claude(h, lambda s, k: k.pop("onFailure")), SAFE),
    ("gate.claude", "fail", "time-out", lambda h: edit_claude(h, lambda s, k: k.update(timeout=60)), SAFE),
    ("gate.claude", "warn", "no hook for Stop",
     lambda h: edit_claude(h, lambda s, k: s["hooks"].pop("Stop")), SAFE),
    ("gate.claude", "fail", "settings.local.json: 'disableAllHooks'",
     lambda h: h.world.write(".claude/settings.local.json", '{"disableAllHooks": true}')),
    ("gate.claude", "warn", "not this panel's", lambda h: replace(h.claude, ".sofagent-tui", ".other")),
    ("gate.codex", "fail", "until you trust", lambda h: connect.connect(h.services, "codex")),
    ("gate.codex", "warn", "not connected", lambda h: (h.world.home / ".codex").mkdir()),
    ("gate.gemini", "fail", "hooksConfig.enabled",
     lambda h: replace(h.connect("gemini"), '"hooks": {', '"hooksConfig": {"enabled": false}, "hooks": {')),
    ("gate.cursor", "fail", "would run if", lambda h: replace(h.connect("cursor"), "true", "false"), SAFE),
    ("gate.copilot", "fail", "would run if",
     lambda h: replace(h.connect("copilot"), "exit 2", "exit 0"), SAFE),
    ("gate.opencode", "fail", "sofagent-tui.js: the plugin's file is missing",
     lambda h: h.connect("opencode").with_suffix(".js").unlink(), SAFE),
    ("gate.qwen", "fail", "would run if", lambda h: replace(h.connect("qwen"), "BASH_ENV", "OTHER"), SAFE),
    ("gate.openclaw", "fail", "index.js: the plugin's file is missing",
     lambda h: (h.connect("openclaw").parent / "extensions/sofagent-tui/index.js").unlink(), SAFE),
    ("git.repository", "warn", "not a git repository", lambda h: shutil.rmtree(h.world.repo / ".git")),
    ("git.repository", "warn", "cannot run git", lambda h: (h.bin / "git").unlink()),
    ("git.hook", "warn", "commit-msg: no hook", lambda h: git_hook.disconnect(h.services)),
    ("git.hook", "warn", "no hook", lambda h: h.hook.write_text("#!/bin/sh\n# sofagent-audit\n")),
    ("git.hook", "warn", "elsewhere/commit-msg",
     lambda h: h.world.git("config", "core.hooksPath", "elsewhere")),
    ("git.hook", "warn", "runs no hooks", lambda h: h.world.git("config", "core.hooksPath", "/dev/null")),
    ("git.hook", "fail", "not executable", lambda h: h.hook.chmod(0o644), SAFE),
    ("git.hook", "fail", "/gone/tui, which is",
     lambda h: replace(h.hook, h.world.command[0], "/gone/tui"), SAFE),
    ("git.commits", "warn", "Slip past", commit_unseen),
    ("data.folders", "warn", "and so does .sofagent",
     lambda h: h.world.write(".sofagent/task/logs/2026-12/2026-12-25.md", "")),
    ("data.files", "warn", "latest: a link to nothing", lambda h: (h.data / "latest").symlink_to("gone")),
    ("data.files", "warn", "fde.md: not a regular file", lambda h: os.mkfifo(h.data / "fde.md")),
    ("data.files", "warn", "a.json:1: not valid JSON", lambda h: h.write("hitl/pending/a.json", "{")),
    ("data.locks", "warn", "which is gone", lambda h: h.lock("audit/history.jsonl.lock", dead_pid()), SAFE),
    ("data.locks", "warn", "which is gone", lambda h: h.lock("checkpoint/locks/a.lock", dead_pid()), SAFE),
    ("data.locks", "warn", "still runs", lambda h: h.lock("audit/history.jsonl.lock", os.getpid())),
    ("data.locks", "warn", "think.md.lock: over 30 s", lambda h: h.lock("think.md.lock", "nobody")),
    ("data.keys", "fail", ".sofagent-key: open to other users", lambda h: h.history.key.chmod(0o644), SAFE),
    ("data.keys", "fail", "ledger.key", lambda h: os.chmod(h.world.own.path("ledger.key"), 0o640), SAFE),
    ("store.privacy", "warn", "store.db: open", lambda h: os.chmod(h.world.store.path, 0o644), SAFE),
    ("store.privacy", "warn", "(mode 755)", lambda h: os.chmod(h.world.own.folder, 0o755), SAFE),
    ("store.privacy", "warn", "(mode 777)", lambda h: os.chmod(h.world.own.folder, 0o1777)),
    ("store.integrity", "fail", "store.db: damaged", lose_pages),
    ("store.integrity", "fail", "damaged: sessions is missing",
     lambda h: in_store(h, "DROP TABLE sessions")),
    ("store.integrity", "fail", "sessions.last_seen is missing",
     lambda h: in_store(h, "ALTER TABLE sessions RENAME COLUMN last_seen TO seen")),
    ("store.checkpoints", "warn", "of 1 MB", too_many_checkpoints),
    ("store.filesystem", "warn", "on nfs4", on_nfs),
    ("config.file", "warn", "config.yml:5: unknown key 'strcit'; did you mean 'strict'?",
     lambda h: h.config.write_text(CONFIG + "  strcit: true\n")),
    ("config.file", "warn", "config.yml:5: 'strict' has no effect here",
     lambda h: h.config.write_text(CONFIG + "strict: true\n")),
    ("config.rules", "warn", "config.yml:4: A18", lambda h: switch_off(h, accept=True)),
    ("config.accepted", "warn", "config.yml:4: awaits", lambda h: switch_off(h, accept=False)),
    ("config.settings", "fail", ":1: 'theme'", settings("theme: neon")),
    ("config.settings", "fail", "did you mean 'doctor.fix'", settings("keys: {doctor.fux: x}")),
    ("config.settings", "fail", ":2: 'action'", settings("rules:\n- {action: allow, tool: Bash}")),
    ("config.settings", "fail", "'repeats'", settings("guards: {repeats: often}")),
    ("config.settings", "fail", "'unattended'", settings("unattended: pass")),
    ("config.settings", "fail", "'keep_passed_days'", settings("keep_passed_days: 0")),
    ("config.settings", "fail", "'token_budget'", settings("think: {token_budget: -1}")),
    ("config.settings", "fail", "a source is", settings("hub: {sources: [here]}")),
    ("config.settings", "fail", "did you mean 'audit_command'", settings("sofagent: {audit_comand: x}")),
    ("config.settings", "fail", "No closing quotation", settings('sofagent: {audit_command: "\'"}')),
    ("config.settings", "fail", "command is empty", settings('sofagent: {resume_command: ""}')),
    ("config.webhook", "fail", "must be an http",
     lambda h: h.monkeypatch.setenv("SOFAGENT_TUI_WEBHOOK_URL", "x")),
    ("evidence.chains", "fail", "history.jsonl: record 1", forge),
    ("evidence.chains", "warn", "history.jsonl", lambda h: h.history.key.unlink()),
    ("evidence.chains", "fail", "store.db", lambda h: in_store(h, "UPDATE ledger SET who = 'agent'")),
    ("daemon.node", "fail", "daemon-health.json: dead", lambda h: h.node_daemon(pid=dead_pid())),
    ("daemon.node", "fail", "crashed",
     lambda h: h.node_daemon("stopped", stoppedReason="uncaught-exception")),
    ("daemon.node", "warn", "no heartbeat since", lambda h: h.node_daemon(beat=3600)),
    ("daemon.node", "warn", "disk full", lambda h: h.node_daemon("degraded", lastError="disk full")),
    ("daemon.node", "unknown", "daemon-health.json:1", lambda h: h.health.write_text("{")),
    ("daemon.shell", "fail", "daemon.json: dead", lambda h: h.shell_daemon(dead_pid())),
    ("knowledge.entities", "warn", "acme.md:1: the first line", supplier("---\ntitle", "title")),
    ("knowledge.entities", "warn", "acme.md:1: no '---' closes", supplier("---\nSee", "See")),
    ("knowledge.entities", "warn", "acme.md:2: not valid YAML", supplier("Acme", "Acme: Ltd")),
    ("knowledge.entities", "warn", "acme.md:3: unknown key 'relation'", supplier("relations", "relation")),
    ("knowledge.entities", "warn", "acme.md:4: unknown key 'has-many'; did you mean 'has_many'?",
     supplier("has_many", "has-many")),
    ("knowledge.entities", "warn", "acme.md:4: 'has_many' must be a list",
     supplier("[Invoice 7]", "Invoice 7")),
    ("knowledge.entities", "warn", "invoice.md:2: 'Invoice 7' is also the name of acme.md",
     supplier("Acme", "Invoice 7")),
    ("knowledge.entities", "warn", "acme.md:4: links to 'Invoice 8'", supplier("7", "8")),
    ("knowledge.entities", "warn", "acme.md:6: links to 'later'", supplier("|TODO", "")),
    ("think.size", "warn", "think.md: about",
     think("".join(entry(f"Mind part {n} well") for n in range(300)))),
    ("think.stale", "warn", "think.md:7: not seen for 200 days: Pin it", think(entry("Pin it", 200))),
    ("think.secrets", "warn", "think.md:9: text that looks like a secret", think(entry(f"Use {SECRET}"))),
    ("hub.workflows", "fail", "returns/workflow.yml",
     lambda h: replace(h.hub.target / "workflow.yml", "nodes", "x")),
    ("hub.workflows", "warn", "unknown key 'excludes'; did you mean 'exclude'",
     lambda h: [replace(folder / "workflow.yml", "exclude", "excludes")
                for folder in (h.hub.target, h.data / "orchestrator/workflows")]),
    ("hub.workflows", "warn", "not active",
     lambda h: (h.data / "orchestrator/workflows/workflow.yml").unlink()),
    ("hub.workflows", "fail", "orchestrator",
     lambda h: h.write("orchestrator/workflows/workflow.yml", "nodes: [")),
    ("config.watch", "warn", "did you mean 'paths'", lambda h: replace(h.watch, "paths", "path")),
    ("daemon.schedules", "warn", "2 runs missed", lambda h: h.inspected(60 * 3600)),
    ("skillopt.command", "warn", "daemon-notice.md: a notice of", lambda h: h.skillopt.unlink()),
]
# fmt: on


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault[0]}-{fault[2]}")
def test_exactly_that_check_turns(healthy, fault):
    check, status, words, plant, *safe = fault
    (looked_at,) = (each for each in checks() if each.id == check)
    before = looked_at.stamp(healthy.services)
    plant(healthy)
    found = results(healthy.world)
    assert trouble(found) == {check: status}, [found[key].message for key in trouble(found)]
    assert words in found[check].message and found[check].fix
    assert SECRET not in json.dumps([result.as_json() for result in found.values()])
    # The environment and the mounts are read again only on request.
    if words not in ("cannot run git", "on nfs4", "must be an http"):
        assert looked_at.stamp(healthy.services) != before, "an open panel would not notice"
    repairs = repairs_of(found.values())
    assert bool(repairs) == bool(safe)
    if safe:
        assert repair(healthy.services, repairs) == {}
        assert trouble(results(healthy.world)) == {}


def test_every_check_has_a_fault_planted():
    assert {fault[0] for fault in FAULTS} == {check.id for check in checks()}


def test_in_the_healthy_workspace_every_check_looks_at_something_and_passes(healthy):
    for vendor in connect.VENDORS:
        healthy.connect(vendor)
    found = results(healthy.world)
    assert {key: r.message for key, r in found.items() if r.status != "ok" or not r.used} == {}
    for vendor in connect.VENDORS:
        gaps = connect.inspect(healthy.services, vendor).gaps
        assert gaps and list(found[f"gate.{vendor}"].notes)[-len(gaps) :] == gaps


def test_not_using_something_is_no_fault(world, monkeypatch):
    own_path(world, monkeypatch)
    assert trouble(results(world)) == {"git.hook": "warn"}
    git_hook.connect(world.services)
    assert trouble(results(world)) == {}
    shutil.rmtree(world.repo / ".git")
    assert trouble(results(world)) == {"git.repository": "warn"}


def test_what_only_looks_like_a_fault_is_none(healthy):
    healthy.node_daemon("stopped", pid=dead_pid(), stoppedReason="sigterm", lastExitCode=0)
    (healthy.data / "daemon.pid").unlink()
    healthy.lock("audit/history.jsonl.lock", dead_pid(), age=5)
    healthy.lock("checkpoint/locks/run.lock", os.getpid())
    healthy.write("daemon-notice.md", "[2026-01-01 10:11:00] SkillOpt: 未安装\n")
    healthy.skillopt.unlink()
    healthy.hook.write_text("#!/bin/sh\nexec sofagent-audit --diff --cached\n")
    assert trouble(results(healthy.world)) == {"git.hook": "fail"}
    healthy.world.write(healthy.bin / "sofagent-audit", "#!/bin/sh\n").chmod(0o755)
    assert trouble(results(healthy.world)) == {}


def test_the_real_sample_is_healthy(world, monkeypatch):
    own_path(world, monkeypatch)
    world.use_sample_home()
    git_hook.connect(world.services)
    found = results(world)
    assert trouble(found) == {} and "records" in found["evidence.chains"].message


def garbage_store(h):
    h.world.store.close()
    h.world.write(h.world.store.path, b"no database " * 100)


@pytest.mark.parametrize(
    ("plant", "failed", "unknown"),
    [
        (lambda h: h.config.write_text("audit: ["), {"config.file"}, {"config.rules", "config.accepted"}),
        (settings("webhook: {format: fax}"), {"config.settings"}, {"config.webhook"}),
        (settings("language: fr"), {"config.settings"}, {"config.webhook"}),
        (settings("thme: dark"), {"config.settings"}, {"config.webhook"}),
        (lambda h: os.truncate(h.think, 1 << 30), {"think.size"}, {"think.stale", "think.secrets"}),
        (
            garbage_store,
            {"store.integrity", "gate.claude"},
            {"config.rules", "config.accepted", "hub.workflows", "skillopt.command", "store.checkpoints"},
        ),
    ],
)
def test_a_check_that_needs_a_broken_file_is_unknown_with_the_cause(healthy, plant, failed, unknown):
    plant(healthy)
    found = results(healthy.world)
    assert {key for key, result in found.items() if result.status == "fail"} == failed
    assert {key for key, result in found.items() if result.status == "unknown"} == unknown
    assert all(found[key].faults[0].file and "not checked: " in found[key].message for key in unknown)
    assert len(found[min(failed)].faults) == 1
