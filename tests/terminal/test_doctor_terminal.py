"""The doctor in a real terminal."""

from sofagent_tui.core.env.programs import alive
from tests.support.doctor import hanging_hook
from tests.support.world import wait_for


def test_a_hung_hook_holds_up_neither_the_other_checks_nor_quitting(world, terminal):
    started = hanging_hook(world)
    screen = terminal("--pane", "doctor")
    screen.see("no hook audits the commits here")
    hook = int(wait_for(lambda: started.exists() and started.read_text()))
    screen.press("q")
    assert screen.exit_code() == 0
    # Had the panel waited for the check, the time limit would have ended the hook.
    assert alive(hook)
