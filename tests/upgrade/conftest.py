"""The last release, taken from this repository's history, behind a command that a test can upgrade."""

import subprocess
import sys

import pytest

from tests.support.needs import ROOT, missing, program

RELEASE = "d9475f8"
PROGRAM = """#!{python}
import sys
{prelude}
from sofagent_tui.tui.cli import main
sys.exit(main())
"""
USE_RELEASE = """import types
sys.modules["sofagent_tui"] = package = types.ModuleType("sofagent_tui")
package.__path__ = [{folder!r}]
"""


@pytest.fixture(scope="session")
def release_source(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    words = [program("git"), "-c", "safe.directory=*", "archive", RELEASE, "core", "tui", "widgets", "themes"]
    archive = subprocess.run(words, cwd=ROOT, capture_output=True)
    if archive.returncode:
        missing(f"commit {RELEASE} is not in this clone: run 'git fetch --unshallow'")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture
def upgrade(world, release_source):
    """Installs the release as the world's command. Calling it puts this checkout at the same path."""
    command = world.home / "bin" / "sofagent-tui"
    world.command = [str(command)]

    def install(prelude=""):
        world.write(command, PROGRAM.format(python=sys.executable, prelude=prelude)).chmod(0o755)

    install(USE_RELEASE.format(folder=str(release_source)))
    return install
