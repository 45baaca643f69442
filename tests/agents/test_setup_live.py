"""From `setup` in a real terminal to the real Claude Code's first approval."""

import os

from tests.support.agents import Claude
from tests.support.windows import in_dialog, open_window
from tests.support.world import wait_for


def go_on(panel, shown, following):
    """Confirms a step, and again if a busy machine drew it too late for that."""
    panel.see(shown)
    panel.confirm()
    wait_for(
        lambda: following in (screen := panel.screen) or "press Enter again" in screen and panel.confirm(),
        lambda: panel.screen,
    )


def test_from_setup_to_the_first_approval(world, terminal):
    claude, elsewhere = Claude(world), world.home / "elsewhere.git"
    world.commit("Start", {"README.md": "# Shop\n"})
    world.git("init", "--quiet", "--bare", str(elsewhere))
    world.git("remote", "add", "origin", str(elsewhere))

    panel = terminal("setup", size=(80, 24))
    go_on(panel, "[x] Claude Code", "Choose a profile")
    go_on(panel, "balanced", "The change")
    go_on(panel, "settings.json", "Setup 4/5")
    panel.press("Escape")
    go_on(panel, "Setup 5/5", "TestCall")
    panel.see("only a test")
    panel.press("a")
    go_on(panel, "Enter to approve", "What is left to do")
    panel.see("approved", "Restart Claude Code")
    panel.press("Escape")

    window = open_window(claude, [claude.shell("git push origin main")])
    in_dialog(claude, window, "git push origin main")
    panel.see("│ git push origin main", "publish")
    panel.press("a")
    go_on(panel, "Enter to approve", "pproved")
    wait_for(lambda: os.path.exists(elsewhere / "refs/heads/main"), lambda: window.screen)
