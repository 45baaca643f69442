"""What the hook and those who install or test it must agree on."""

from sofagent_tui.core.vendors.call import Answer

DEFAULT_WAIT = 540.0
"""Seconds for which a parked call waits for its answer."""
GRACE = 20
"""Seconds beyond the wait after which the hook denies, whatever it is stuck on. The vendor waits longer."""
FAILED = "Denied because the sofagent-tui gate failed: "
PROBE = "sofagent_tui_probe"
"""A payload with this key only tests the hook. Its call is judged, not recorded, and always denied."""


def probe_answer(token: object) -> Answer:
    return Answer("deny", f"Only a test of the sofagent-tui gate: {token}")
