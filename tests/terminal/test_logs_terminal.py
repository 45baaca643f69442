"""The Logs pane in a real terminal."""

import re
import time

import pytest

from tests.support.logs import DAY_FILE, LOG_FILE, append, flood_rate, numbered, stamped, task
from tests.support.world import wait_for


@pytest.fixture
def log(world):
    return world.write(LOG_FILE, numbered(0, 100))


def test_keys_answer_during_a_flood(terminal, log):
    """Log row 3 of the field reports."""
    panel, flood = terminal("--pane", "logs"), numbered(100, 100_100)
    panel.see("line 000099")
    append(log, flood)
    panel.see("line 100099")
    panel.press("F")
    panel.see("paused")
    for _again in range(5):
        append(log, flood)
    # The count ends in a plus while it is still at work.
    wait_for(lambda: re.search(r"\d\+ new", panel.screen), lambda: panel.screen)
    panel.press("q")
    assert panel.exit_code() == 0


@pytest.mark.parametrize("size", [(120, 40), (240, 60)])
def test_a_flood_sends_at_most_100_kb_a_second(world, terminal, log, size):
    """A slower machine only sends less."""
    panel = terminal("--pane", "logs", size=size, env={**world.env, "COLORTERM": "truecolor"})
    panel.see("line 000099")
    rate = flood_rate(panel, log, 3)
    append(log, stamped("the last word"))
    panel.see("the last word")
    assert rate <= 100_000


def test_without_colour_it_is_readable_and_at_rest_it_is_silent(world, terminal, log):
    """Log rows 9 and 10 of the field reports."""
    world.write(DAY_FILE, task("23:00:00", "broke", "失败"))
    panel = terminal("--pane", "logs", env={**world.env, "NO_COLOR": "1"})
    panel.see("✗ broke")
    panel.press("[", "Enter")
    panel.see("As written", "▌")
    assert not re.search(rb"\x1b\[[\d;]*[34]8;[25];", panel.output)

    def silent():
        sent = len(panel.output)
        # Longer than the slowest timer at which the pane looks at its files.
        time.sleep(3.5)
        return len(panel.output) == sent

    wait_for(silent, "silence")
