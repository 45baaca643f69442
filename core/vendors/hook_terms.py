"""What the hook and those who install or test it must agree on."""

from sofagent_tui.core.vendors.call import Answer

DEFAULT_WAIT = 540.0
"""Seconds for which a parked call waits for its answer."""
GRACE = 20
"""Seconds beyond the wait after which the hook denies, whatever it is stuck on. The vendor waits longer."""
FAILED = "Denied because the sofagent-tui gate failed: "
PROBE = "sofagent_tui_probe"
"""A payload with this key only tests the hook. Its call is judged, not recorded, and always denied."""
TRIAL = "sofagent_tui_trial"
"""A probe that also has this key first parks a test call for a person to answer. The value is its id."""
TRIAL_VENDOR = "test"
"""The vendor of such a call. It is no agent's work, so figures, reports and evidence leave it out."""
NO_CALL = "--no-call"
"""The flag of a hook whose events are never calls. If it fails, it must not print a denial."""
WAKE = "--wake"
"""The flag of a hook that waits in the background of an idle agent, until there is a message for it."""
WAKE_CODE = 2


def probe_answer(token: object) -> Answer:
    return Answer("deny", f"Only a test of the sofagent-tui gate: {token}")
