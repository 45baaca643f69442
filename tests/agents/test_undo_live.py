"""The real agents delete and rewrite files through their shells, and the operator gets them back."""

import pytest

from tests.support.agents import Claude, Codex
from tests.support.turns import files_in, run, undo
from tests.support.windows import connected, in_dialog, open_window, send_prompt
from tests.support.world import wait_for

HAVOC = "rm -r src draft.md && sed -i s/one/broken/ cart.py && chmod 644 run.sh && echo junk > new.txt"


@pytest.fixture
def before(world):
    world.settings("profile: balanced\n")
    world.commit("Start", {"cart.py": "one\r\n", "src/pay.py": "pay\n", ".gitattributes": "* text=auto\n"})
    world.write("draft.md", "never committed\n")
    world.write("run.sh", "#!/bin/sh\n").chmod(0o755)
    return files_in(world.repo)


def checkpoints():
    return run("checkpoints", "--json").json


def undo_by_keyboard(terminal, offer, *keys):
    panel = terminal("--pane", "sessions")
    panel.see("Changes", "draft.md")
    if keys:
        panel.press(keys[0])
        panel.see("Turn 1")
    panel.press(*keys[1:], "U" if keys else "u")
    panel.see(offer)
    panel.confirm()
    panel.see("can be undone too")


def test_claude_with_a_call_that_is_answered_in_its_own_dialog(world, before, terminal):
    claude = connected(Claude(world))
    window = open_window(
        claude, [claude.shell(HAVOC), claude.shell("git clean -f")], "--permission-mode", "manual"
    )
    in_dialog(claude, window, "git clean -f")
    window.press("Enter")
    wait_for(lambda: checkpoints()[-1]["kind"] == "end", checkpoints)
    _start, cleaning, _end = checkpoints()
    assert sorted(files_in(world.repo)) == [".gitattributes", "cart.py"]
    assert undo(cleaning["id"]).json["restored"] == ["new.txt", "run.sh"]

    undo_by_keyboard(terminal, "Put 5 files back", "c", "G")
    assert files_in(world.repo) == before
    assert "has undone" not in claude.heard
    send_prompt(window, "carry on")
    wait_for(lambda: "carry on" in claude.heard, lambda: window.screen)
    assert "has undone" in claude.heard and "src/pay.py" in claude.heard


def test_codex(world, before, terminal):
    codex = connected(Codex(world))
    codex.run(codex.shell(HAVOC))
    assert not (world.repo / "src").exists(), codex.account()
    undo_by_keyboard(terminal, "Put 5 files back")
    assert files_in(world.repo) == before
