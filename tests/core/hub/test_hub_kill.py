"""A process that is killed before any one of its writes loses neither the old deployment nor the new."""

import itertools
import os
import shutil
import signal
import sys

import pytest

from sofagent_tui.core.hub import apply
from tests.support.hub import NAME, contents

WRITES = {"mkdir", "rename", "replace", "fsync", "commit", "unlink", "rmdir"}


def killed_at(count, hub, words):
    """Whether the command was killed, as opposed to finishing with fewer writes than `count`."""
    hub.world.store.close()
    if pid := os.fork():
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        assert code in (0, -signal.SIGKILL)
        return code != 0
    writes = itertools.count()

    def watch(_frame, event, function):
        if event == "c_call" and function.__name__ in WRITES and next(writes) == count:
            os.kill(os.getpid(), signal.SIGKILL)

    real = apply._require_current
    apply._require_current = lambda *values: (real(*values), sys.setprofile(watch))
    try:
        hub.run(*words)
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    ("command", "earlier"), [("deploy", 0), ("deploy", 1), ("rollback", 1), ("rollback", 2)]
)
def test_a_kill_at_any_write(hub, tmp_path, command, earlier):
    hub.publish({"README.md": None, "skills/a.md": None, "b.md": "{{ limit }}"})
    for limit in range(earlier):
        hub.deploy("--set", f"limit={limit + 1}", "--activate")
    words = [command, NAME, "--yes", *(["--set", "limit=9", "--activate"] if command == "deploy" else [])]
    folders = hub.world.data, hub.world.home / ".sofagent-tui"

    def look():
        state = hub.status()
        return contents(hub.target), state and state["values"]

    old = look()
    for folder in filter(os.path.exists, folders):
        shutil.copytree(folder, tmp_path / folder.name)
    hub.run(*words)
    new, finished, seen = look(), contents(hub.world.data), []
    decision = "workflow.deployed" if command == "deploy" else "workflow.rolled_back"
    decisions, stopped = hub.decisions().count(decision), 0
    for count in itertools.count():
        hub.world.store.close()
        for folder in folders:
            shutil.rmtree(folder, ignore_errors=True)
            if (tmp_path / folder.name).exists():
                shutil.copytree(tmp_path / folder.name, folder)
        if not killed_at(count, hub, words):
            break
        seen.append(look())
        if seen[-1] != new or command == "deploy":
            hub.run(*words)
            left = {path: entry for path, entry in contents(hub.world.data).items() if path[-4:] != ".tmp"}
            assert left == finished and look() == new
            assert hub.decisions().count(decision) == decisions
        elif hub.decisions().count(decision) < decisions:
            assert "cut short, and is now complete" in hub.run(*words, code=3).stderr
            assert look() == new and hub.decisions().count(decision) == decisions
            stopped += 1
    between = [state for state in seen if state not in (old, new)]
    assert old in seen and new in seen and (stopped or command == "deploy")
    replaces_a_folder = old[0] and new[0]
    assert between == ([({}, old[1])] if replaces_a_folder else [])


def cut_short(hub, monkeypatch):
    """Leaves a second deployment in place with its step still open. Returns the old files and the drafts."""
    hub.publish({"b.md": "{{ limit }}"})
    hub.deploy("--set", "limit=1")
    (hub.target / "mine.md").write_text("my own")
    old = contents(hub.target)
    with monkeypatch.context() as patch:
        patch.setattr(apply, "_settle", lambda services: None)
        hub.deploy("--set", "limit=9")
    return old, hub.target.parents[2] / ".hub-draft"


def test_a_kill_between_the_renames_gets_the_old_folder_back(hub, monkeypatch):
    old, drafts = cut_short(hub, monkeypatch)
    hub.target.rename(drafts / "new")
    hub.run("activate", NAME, "--yes")
    assert contents(hub.target) == old and hub.status()["values"]["limit"] == 1 and not drafts.exists()


def test_the_old_folder_is_saved_if_its_place_has_been_taken(hub, monkeypatch):
    old, drafts = cut_short(hub, monkeypatch)
    hub.target.rename(drafts / "new")
    shutil.copytree(drafts / "new", hub.target)
    hub.run("activate", NAME, "--yes")
    (saved,) = hub.world.home.glob(".sofagent-tui/hub/discarded/*/files")
    assert contents(saved) == old


def test_a_step_that_release_1_0_left_after_its_swap_is_finished(hub, monkeypatch):
    _old, drafts = cut_short(hub, monkeypatch)
    # That release exchanged the two folders, which left the old one under the draft's name.
    (drafts / "old").rename(drafts / "new")
    hub.run("activate", NAME, "--yes")
    assert (hub.target / "b.md").read_text() == "9" and not drafts.exists()
    assert hub.decisions().count("workflow.deployed") == 2
