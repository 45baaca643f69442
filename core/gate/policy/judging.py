"""Judges one call."""

from __future__ import annotations

import os

from sofagent_tui.core.gate.call import Call, Effects, Verdict
from sofagent_tui.core.gate.policy.loading import Policy
from sofagent_tui.core.i18n import say
from sofagent_tui.core.store import Store


def judge(call: Call, effects: Effects, policy: Policy, store: Store, now: float) -> Verdict:
    keys = tuple(os.path.expanduser(f"~/{name}/") for name in (".ssh", ".aws", ".gnupg"))
    for given in (*effects.reads, *effects.writes):
        if (path := os.path.realpath(os.path.join(call.cwd, os.path.expanduser(given)))).startswith(keys):
            return Verdict("refused", say("{path} holds keys or credentials", path=path))
    return Verdict("parked", policy.broken or say("{tool} needs a person", tool=call.tool))
