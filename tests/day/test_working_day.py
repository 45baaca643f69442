"""Plays every step twice, in a seeded order: once with a panel open, and once without."""

from tests.day.day import Day, all_steps

SEED = 14
STEPS_BETWEEN_STOPS = 6


def play(day):
    steps = all_steps()
    day.chance.shuffle(steps)
    for number, step in enumerate(steps, 1):
        print(f"{step.__module__}.{step.__name__}")
        step(day)
        day.require_no_secret()
        if number % STEPS_BETWEEN_STOPS == 0 or number == len(steps):
            day.stop()


def test_a_working_day(world, terminal):
    day = Day(world, SEED)
    day.do("think", "add", "Round the totals last")
    play(day)
    # Wide enough to show a command and its token on one line.
    day.panel = terminal("--pane", "approvals", size=(200, 40))
    day.panel.see("gate on")
    play(day)
    day.panel.press("q")
    assert day.panel.exit_code() == 0
    day.stop()
