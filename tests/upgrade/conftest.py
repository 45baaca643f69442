"""The last release, taken from this repository's history, in an installation that a test can upgrade."""

import subprocess
import sysconfig
import venv

import pytest

from tests.support.needs import ROOT, missing, program

RELEASE = "d9475f8"
PROGRAM = "#!{python}\nimport sys\nfrom sofagent_tui.tui.cli import main\nsys.exit(main())\n"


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
    """Installs the release as the world's command. Calling it puts this checkout in its place.

    It has an environment of its own, with our dependencies, as the program starts copies of itself.
    """
    folder = world.home / "installed"
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    command = world.write(folder / "bin/sofagent-tui", PROGRAM.format(python=folder / "bin/python"))
    command.chmod(0o755)
    world.command = [str(command)]

    def install(source=ROOT):
        (packages / "sofagent_tui").unlink(missing_ok=True)
        (packages / "sofagent_tui").symlink_to(source)

    install(release_source)
    return install
