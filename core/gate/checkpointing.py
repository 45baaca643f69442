"""Takes a checkpoint at the moments that the hook sees.

One that fails is a notice, and never stops the agent.
"""

import contextlib
import os

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.calls.journal import workspace_of
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.shadow import opened
from sofagent_tui.core.checkpoints.snapshots import snapshot
from sofagent_tui.core.files import MB
from sofagent_tui.core.policy import Policy, load_policy
from sofagent_tui.core.policy.parts import within
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.facts import read_fact, set_fact
from sofagent_tui.core.store.notices import add_notice
from sofagent_tui.core.vendors.call import Event

SECONDS = 10
"""How long an agent may be kept waiting for a checkpoint."""
_HOUR, _DAY = 3600, 86400


def take(store: Store, event: Event, kind: records.Kind, now: float, about: str = "") -> None:
    """Takes a checkpoint of the event's workspace. `about` is the call that is about to discard work."""
    policy = load_policy(store)
    if not (policy.checkpoints and os.path.isabs(event.cwd) and os.path.isdir(event.cwd)):
        return
    workspace = workspace_of(event.cwd)
    labels = {
        "start": say("turn starts"),
        "end": say("turn ends"),
        "discard": say("before {call}", call=about),
    }
    try:
        if within(os.path.realpath(os.path.expanduser("~")), workspace):
            raise UserError(say("{folder} is too wide to be a workspace", folder=workspace))
        with opened(store.home, workspace, SECONDS) as shadow:
            files = snapshot(shadow, store.home, policy.largest_file_mb * MB)
            records.add(store, workspace, files, kind, labels[kind], (event.vendor, event.session), now)
        if kind == "end":
            _prune(store, policy, now)
    except (*EXPECTED, ValueError) as error:
        text = say("No checkpoint of {workspace} was taken: {cause}", workspace=workspace, cause=cause(error))
        with contextlib.suppress(*EXPECTED):
            add_notice(store, now, "warn", "checkpoints", text, f"checkpoint {workspace} {now // _HOUR}")


def _prune(store: Store, policy: Policy, now: float) -> None:
    if abs(now - float(read_fact(store, "checkpoints pruned") or 0)) >= _HOUR:
        from sofagent_tui.core.checkpoints.pruning import prune

        set_fact(store, "checkpoints pruned", str(now), durable=False)
        prune(store, now - policy.checkpoint_days * _DAY, policy.checkpoints_mb * MB, SECONDS / 2)
