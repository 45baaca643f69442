"""Every test runs in a scratch home folder, with a cleared environment and a fixed time zone."""

import os
import tempfile
import time
from pathlib import Path

# Textual reads these as it is imported.
for _name in list(os.environ):
    if _name == "NO_COLOR" or (_name.startswith("TEXTUAL") and "SNAPSHOT" not in _name):
        del os.environ[_name]

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from pytest_textual_snapshot import SVGImageExtension  # noqa: E402

from sofagent_tui.core.base import i18n  # noqa: E402
from tests.support import quick  # noqa: E402
from tests.support.driver import Driver  # noqa: E402
from tests.support.terminal import Terminal  # noqa: E402
from tests.support.world import World, scratch_environment  # noqa: E402

SNAPSHOTS = Path(__file__).parent.parent / "snapshots"
SVGImageExtension.dirname = classmethod(lambda cls, *, test_location: str(SNAPSHOTS / test_location.basename))

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run only the quick tier")


def pytest_xdist_auto_num_workers():
    """One more than the cores, as the tests often wait for other programs."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(config, items):
    for item in items:
        if "snap_compare" in item.fixturenames:
            item.add_marker("snapshot")
    if config.getoption("--quick"):
        chosen = quick.choose(items)
        config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
        items[:] = chosen


@pytest.fixture(autouse=True)
def scratch_home(monkeypatch):
    # Paths are shown, cut and wrapped on screen, so this one has the same length in every run.
    folder = tempfile.TemporaryDirectory(prefix="home-", dir="/tmp", ignore_cleanup_errors=True)
    home = Path(folder.name).resolve()
    for name in [name for name in os.environ if not name.startswith(("PYTEST_", "TEXTUAL_SNAPSHOT"))]:
        monkeypatch.delenv(name)
    for name, value in scratch_environment(home).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(home)
    time.tzset()
    i18n.set_language("en")
    with folder:
        yield home


@pytest.fixture
def world(scratch_home, monkeypatch):
    with World(scratch_home) as world:
        monkeypatch.chdir(world.repo)
        yield world


@pytest.fixture
def terminal(world):
    """Starts a command in a private tmux: `terminal("--pane", "logs")` for ours, `argv=[...]` for any."""
    opened = []

    def start(*words, argv=None, **options):
        opened.append(
            Terminal(argv or [*world.command, *words], cwd=world.repo, **{"env": world.env, **options})
        )
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def same_screen(snap_compare, world):
    """Compares the panel with its picture, after `steps(driver)` if given."""

    def compare(pane, steps=None, *, size=(120, 32), lang="en", theme=None):
        i18n.set_language(lang)

        async def prepare(pilot):
            driver = Driver(pilot)
            await driver.settle()
            if steps:
                await steps(driver)
                await driver.settle()

        return snap_compare(world.app(pane, theme), terminal_size=size, run_before=prepare)

    return compare
