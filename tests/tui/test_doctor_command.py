"""`doctor` and `doctor --fix`."""

import json
import os
import subprocess
import time

import pytest

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.doctor.result import repairs_of
from sofagent_tui.core.doctor.runner import repair
from tests.support.doctor import Healthy, dead_pid, doctor, own_path, replace, results
from tests.support.hub import contents


@pytest.fixture
def key(world, monkeypatch):
    own_path(world, monkeypatch)
    git_hook.connect(world.services)
    key = world.write(world.home / ".sofagent-key", "5f" * 32)
    key.chmod(0o644)
    return key


def test_exit_codes_and_json(world, key):
    done = world.run("doctor", "--json", "--lang", "zh")
    (found,) = (each for each in json.loads(done.stdout) if each["status"] != "ok")
    message, fix = "open to other users (mode 644)", "Run: chmod go= ~/.sofagent-key"
    assert done.returncode == 2 and found == {
        **{"id": "data.keys", "group": "Data", "title": "Secret keys", "status": "fail", "used": True},
        **{"message": f"~/.sofagent-key: {message}", "fix": fix, "fixable": True, "fixed": []},
        "problems": [{"level": "fail", "file": str(key), "line": None, "message": message, "fix": fix}],
        "notes": ["Any program that runs as you can read them."],
    }
    key.chmod(0o600)
    assert doctor().returncode == 0
    world.write(".sofagent/daemon-health.json", "{")
    assert doctor().returncode == 1
    assert doctor("--mend").returncode == 3


@pytest.mark.parametrize("name", ["my shop/it's $HOME; *", "../~ elsewhere"])
def test_a_path_in_a_suggested_command_is_one_word(world, name):
    path = os.path.normpath(world.home / name)
    line = f"printf %s. {world.services.places.for_shell(path)}"
    assert subprocess.check_output(["sh", "-c", line], env=world.env, text=True) == f"{path}."


def test_for_people_it_names_file_fix_and_gaps(world, key):
    (world.home / ".gemini").mkdir()
    said = doctor().stdout
    for words in (
        "~/.sofagent-key: open",
        "→ Run: chmod",
        "Gemini CLI cannot fail closed",
        "1 failure · 1 warning",
    ):
        assert words in said
    assert "1 项失败" in doctor("--lang", "zh").stdout


def test_without_fix_nothing_is_written(world, monkeypatch):
    healthy = Healthy(world, monkeypatch)
    healthy.history.key.chmod(0o644)
    healthy.lock("audit/history.jsonl.lock", dead_pid(), age=10**8)
    world.store.close()
    before = contents(world.home), os.stat(world.own.folder).st_mtime_ns
    assert world.run("doctor").returncode == 2
    refused = world.run("doctor", "--fix", "--read-only")
    assert refused.returncode == 3 and "Read-only" in refused.stderr
    assert (contents(world.home), os.stat(world.own.folder).st_mtime_ns) == before


def test_fix_says_what_it_will_do_and_checks_again(world, key):
    done = doctor("--fix")
    assert done.returncode == 0 and key.stat().st_mode & 0o777 == 0o600
    assert done.stdout.index("Close ~/.sofagent-key to other users.") < done.stdout.index("data.keys")
    assert "Nothing has a safe fix." in doctor("--fix").stdout


def test_fix_with_json_prints_one_value_and_leaves_decisions_alone(world, key):
    (world.home / ".claude").mkdir()
    config = world.write(".sofagent/config.yml", "audit: {rules: {a18: false}}\nsignature: abc\n")
    done = doctor("--fix", "--json")
    found = {each["id"]: each for each in json.loads(done.stdout)}
    assert (found["data.keys"]["status"], len(found["data.keys"]["fixed"])) == ("ok", 1)
    assert done.returncode == 1 and "Close ~/.sofagent-key" in done.stderr
    assert "--sign-config" in found["config.rules"]["fix"] and "a18: false" in config.read_text()
    assert not any((world.home / ".claude").iterdir())


def test_a_folder_that_is_named_but_missing_or_leaves_data_unread(world, key):
    world.write(".sofagent/think.md", "")
    done = doctor("--json", "--data", str(world.home / "typo"))
    (found,) = (each for each in json.loads(done.stdout) if each["id"] == "data.folders")
    messages = [problem["message"] for problem in found["problems"]]
    assert messages == ["no such folder", "holds data (think.md), and is not read"]


def test_what_changed_after_it_was_shown_is_left_alone_and_the_rest_is_fixed(world, monkeypatch):
    healthy = Healthy(world, monkeypatch)
    lock = healthy.lock("audit/history.jsonl.lock", dead_pid())
    healthy.history.key.chmod(0o644)
    replace(healthy.claude, '"block"', '"allow"')
    replace(healthy.hook, world.command[0], "/gone/sofagent-tui")
    shown = repairs_of(results(world).values())
    assert '+            "onFailure": "block"' in shown[0].diff and world.command[0] in shown[1].diff
    lock.write_text(f"{os.getpid()} {int(time.time() * 1000)} 1\n")
    healthy.claude.write_text("{}")
    healthy.hook.write_text("#!/bin/sh\n")
    failed = repair(world.services, shown)
    assert len(failed) == 3 and all("has changed" in why for why in failed.values())
    assert lock.exists() and (healthy.claude.read_text(), healthy.hook.read_text()) == ("{}", "#!/bin/sh\n")
    assert healthy.history.key.stat().st_mode & 0o777 == 0o600
