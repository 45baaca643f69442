"""An activated workflow is enforced: afterwards by the real sofagent-audit, and beforehand by the gate."""

import json

import pytest

from sofagent_tui.core.doctor.config import check_rules
from sofagent_tui.core.sofagent.active_workflow import ACTIVE, active_workflows
from tests.support.hub import NAME
from tests.support.sofagent import Sofagent
from tests.support.world import wait_for

EXTENDED = "audit:\n  extendedRulesEnabled: true\n"


@pytest.fixture
def sofagent(hub, monkeypatch):
    real = Sofagent(hub.world)
    monkeypatch.setenv("PATH", real.env["PATH"])
    hub.world.commit("Start the shop", {"a.js": "1\n"})
    hub.world.commit("Send the money", {"a.js": 'action: "wire_money"\n'})
    return real


def verdicts(sofagent, page):
    read = {"ts": "2026-12-25T06:00:00.000Z", "op": "read", "file": f"knowledge/{page}"}
    sofagent.world.write(sofagent.data / "task/logs/task.jsonl", json.dumps(read) + "\n")
    rules = {rule["name"].split()[0]: rule["status"] for rule in sofagent.audit()["rules"]}
    return rules.get("A14"), rules.get("A15")


def test_the_real_sofagent_enforces_what_is_activated_once_the_fix_is_followed(hub, sofagent):
    sofagent.init()
    config = hub.world.data / "config.yml"
    signed = config.read_text()
    assert "machine-wide" in hub.deploy("--activate").stdout
    state = hub.status()
    assert (state["active_file"], state["enforced"]) == (str(sofagent.data / ACTIVE), False)
    assert config.read_text() == signed and verdicts(sofagent, "entities/hr.md") == (None, None)
    others = "rules: {a16: false, a17: false, e1: false, e2: false, e3: false, e4: false}"
    assert state["fix"] == (
        f"set 'extendedRulesEnabled: true' and, for the workflow alone, '{others}' under 'audit:' in "
        ".sofagent/config.yml, then run: sofagent-audit --sign-config"
    )
    config.write_text(
        signed.replace("extendedRulesEnabled: false", f"extendedRulesEnabled: true\n  {others}")
    )
    assert hub.status()["fix"] == "run: sofagent-audit --sign-config"
    assert sofagent.run("--sign-config").returncode == 0
    assert hub.status()["enforced"] and verdicts(sofagent, "entities/hr.md") == ("WARN", "FAIL")
    assert not check_rules(hub.world.services).faults
    hub.rollback()
    assert verdicts(sofagent, "entities/hr.md") == ("PASS", "PASS")


@pytest.mark.parametrize(
    ("domain", "allowed"),
    [
        ("{include: [PLIER]}", True),
        ("{include: ['ties/*ier?']}", True),
        ("{exclude: [hr]}", True),
        ("{include: [s.ppliers, knowledge/entities]}", False),
        ("{include: [suppliers], exclude: [supp]}", False),
        ("{include: []}", False),
    ],
)
def test_we_read_a_domain_as_the_real_sofagent_does(hub, sofagent, domain, allowed):
    hub.world.write(".sofagent/config.yml", EXTENDED)
    hub.world.write(
        sofagent.data / ACTIVE, f"nodes: [{{id: a, actions: [wire_money], knowledgeDomain: {domain}}}]"
    )
    assert active_workflows(hub.world.places)[0].may_read("entities/suppliers.md") is allowed
    assert verdicts(sofagent, "entities/suppliers.md")[0] == ("PASS" if allowed else "WARN")


@pytest.mark.parametrize(
    ("version", "environ", "folder"),
    [
        ("1.1.5", {}, "shop/.sofagent"),
        ("1.4.8", {}, ".sofagent/data"),
        ("1.4.8", {"SOFAGENT_HOME": "~/other"}, ".sofagent/data"),
        ("1.4.8", {"SOFAGENT_REPO_LOCAL": "1"}, "shop/.sofagent"),
        ("1.4.8", {"SOFAGENT_DATA": "~/named"}, "named"),
    ],
)
def test_activating_writes_where_the_installed_generation_reads(hub, monkeypatch, version, environ, folder):
    hub.world.write("node_modules/@sofagent/audit/package.json", json.dumps({"version": version}))
    hub.world.write(".sofagent/config.yml", EXTENDED)
    for name, value in environ.items():
        monkeypatch.setenv(name, value)
    assert ("machine-wide" in hub.deploy("--activate").stdout) == (not folder.startswith("shop"))
    assert (hub.status()["active_file"], hub.status()["enforced"]) == (
        str(hub.world.home / folder / ACTIVE),
        True,
    )


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({".sofagent/config.yml": EXTENDED + "  rules: {a15: false}\n"}, "remove a15 from"),
        ({".sofagent/config.yml": "audit: ["}, "repair .sofagent/config.yml"),
        ({"node_modules/@sofagent/audit/package.json": '{"version": "1.4.8"}'}, f"hub activate {NAME}"),
    ],
)
def test_each_reason_for_not_being_enforced_has_its_fix(hub, files, words):
    hub.world.write(".sofagent/config.yml", EXTENDED)
    hub.deploy("--activate")
    assert hub.status()["enforced"]
    for path, text in files.items():
        hub.world.write(path, text)
    assert words in hub.status()["fix"] and "active, not enforced" in hub.run("status").stdout


def test_the_gate_parks_a_read_that_no_node_may_make(hub):
    world = hub.world

    def hook(page):
        file = world.write(f".sofagent/knowledge/entities/{page}.md", "text")
        payload = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(world.repo)}
        process = world.start("hook", "claude")
        process.stdin.write(
            json.dumps({**payload, "tool_name": "Read", "tool_input": {"file_path": str(file)}})
        )
        process.stdin.close()
        return process

    hub.deploy()
    assert hook("hr").wait() == 0
    hub.run("activate", NAME, "--yes")
    assert hook("orders").wait() == 0
    waiting = hook("hr")
    [call] = wait_for(lambda: world.json("calls"))
    assert "no node of the active workflow may read the knowledge page entities/hr.md" in call["reason"]
    world.run("deny", call["id"])
    waiting.wait()
    assert [call["state"] for call in world.json("calls", "--all")] == ["passed", "passed", "denied"]
