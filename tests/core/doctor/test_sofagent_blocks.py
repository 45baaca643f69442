"""The doctor fails exactly when the real sofagent blocks every commit."""

import os

import pytest

from sofagent_tui.core.audit import git_hook
from sofagent_tui.core.doctor.config import check_config
from sofagent_tui.core.doctor.repository import check_hook
from tests.support.sofagent import Sofagent


@pytest.fixture
def sofagent(world):
    world.commit("Start the shop", {"README.md": "x\n"})
    world.commit("Describe the shop", {"README.md": "y\n"})
    return Sofagent(world).init()


def failures(found):
    return [(fault.message, fault.fix) for fault in found.faults if fault.level == "fail"]


def test_a_config_that_was_edited_after_it_was_signed(world, sofagent):
    config = world.data / "config.yml"

    def fixes():
        found = failures(check_config(world.services))
        assert bool(found) == (sofagent.audit().get("error") == "CONFIG_SIGNATURE_ERROR")
        return [fix for _message, fix in found]

    config.write_text("# A comment is not signed.\n" + config.read_text().replace("\n", "\r\n"))
    assert fixes() == []
    config.write_text(
        config.read_text().replace("Threshold: 0.2", "Threshold: 1.0").replace("go test", "测试")
    )
    assert fixes() == ["If the change is yours, run: sofagent-audit --sign-config"]
    sofagent.run("--sign-config")
    assert fixes() == []
    # Here the two YAML readers differ, which must not look like an edit.
    config.write_text(config.read_text().replace("- pytest", "- 'x'\n  webhook: {retry: off}\n  more:"))
    sofagent.run("--sign-config")
    assert fixes() == [] and "not checked" in check_config(world.services).notes[0]
    (world.home / ".sofagent-key").unlink()
    assert fixes() == ["Put ~/.sofagent-key back, or remove the line with the signature."]


def test_a_hook_that_cannot_find_its_program(world, sofagent, monkeypatch):
    modules = sofagent.env.pop("NODE_PATH")
    (prefix := world.home / "global" / "lib").mkdir(parents=True)
    sofagent.env["npm_config_prefix"] = str(prefix.parent)
    for name in "PATH", "npm_config_prefix":
        monkeypatch.setenv(name, sofagent.env[name])

    def commits(number):
        passed = sofagent.commit(f"Add page number {number}", {f"page{number}.md": "x\n"}) is not None
        assert passed == (not failures(check_hook(world.services)))
        return passed

    # The program is on the PATH all along.
    assert not commits(1)
    git_hook.connect(world.services)
    assert not commits(2)
    assert "npm install -g @sofagent/audit" in failures(check_hook(world.services))[0][1]
    os.symlink(modules, prefix / "node_modules")
    assert commits(3)
