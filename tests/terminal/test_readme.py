"""The README's commands, run as a newcomer would: in a fresh clone, with nothing set up."""

import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.needs import ROOT, pip_environment, program
from tests.support.world import wait_for

SETTING_UP = 500


def command_blocks(name):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / name).read_text(), re.DOTALL)
    return [[shlex.split(line, comments=True) for line in block.splitlines()] for block in blocks]


def test_both_readmes_give_the_same_commands():
    assert command_blocks("README.md") == command_blocks("README.zh.md")


@pytest.mark.timeout(2 * SETTING_UP)
def test_the_readmes_commands(world, terminal):
    (run, test), using = command_blocks("README.md")
    program("make")
    left_out = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "node_modules")
    shutil.copytree(ROOT, world.repo, ignore=left_out, dirs_exist_ok=True)
    env = {**pip_environment(world.env), "PYTHON": sys._base_executable}
    # Compiling every module of every dependency takes long, and few of them are ever imported.
    env["PIP_COMPILE"] = "0"

    panel = terminal(argv=run, env=env)
    wait_for(lambda: "Needs you" in panel.screen or "***" in panel.screen, lambda: panel.screen, SETTING_UP)
    panel.see("Found on this machine")
    panel.press("q")
    assert panel.exit_code() == 0

    # One file of tests, as all of them would include this one.
    options = {"cwd": world.repo, "capture_output": True, "text": True}
    tested = subprocess.run([*test, "ARGS=tests/test_translations.py"], env=env, **options)
    assert tested.returncode == 0 and " passed" in tested.stdout, tested.stdout + tested.stderr

    env = {**world.env, "PATH": f"{world.repo}/.venv/bin:{world.env['PATH']}"}
    (world.home / ".claude").mkdir()
    for command, shown in zip(using, ("gate on", "[x] Claude Code"), strict=True):
        panel = terminal(argv=command, env=env)
        panel.see(shown)
        panel.close()
