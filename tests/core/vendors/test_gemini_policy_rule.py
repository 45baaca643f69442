"""The policy rule that leaves Gemini's commands to the gate must not outrank the user's own."""

import pytest

from sofagent_tui.core.vendors.gemini.installer import POLICY_RULE


@pytest.mark.parametrize(("priority", "flagged"), [(0, False), (100, True)])
def test_the_doctor_flags_the_priority_that_the_first_release_advised(world, priority, flagged):
    rule = POLICY_RULE.replace("priority = 0", f"priority = {priority}")
    world.write(world.home / ".gemini/policies/any-name.toml", rule)
    assert world.run("connect", "gemini").returncode == 0
    report = world.run("doctor", "--json").stdout
    assert ("Set its priority to 0." in report, "any-name.toml" in report) == (flagged, flagged)
