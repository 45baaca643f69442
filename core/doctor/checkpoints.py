"""The checkpoints: how much of the disk they take."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.checkpoints import records
from sofagent_tui.core.checkpoints.pruning import size_of
from sofagent_tui.core.checkpoints.shadow import FOLDER
from sofagent_tui.core.doctor.result import Fault, Found
from sofagent_tui.core.files import MB
from sofagent_tui.core.policy import load_policy
from sofagent_tui.core.store.services import Services


def check_checkpoints(services: Services) -> Found:
    policy, size = load_policy(services.store), size_of(services.home) / MB
    sizes = {"size": f"{size:,.1f}", "most": f"{policy.checkpoints_mb:,g}"}
    if not policy.checkpoints:
        return Found(say("switched off; the old ones take {size} MB", size=sizes["size"]))
    words = say("{n:,} kept, in {size} of {most} MB", n=len(records.oldest_first(services.store)), **sizes)
    # They are pruned once an hour, so a little more is no fault.
    if size > 1.5 * policy.checkpoints_mb:
        fix = say("Ignore the workspaces' large folders, or raise checkpoints.max_total_mb.")
        return Found(words, [Fault("warn", services.home.path(FOLDER), words, fix)])
    return Found(words)


def checkpoints_stamp(services: Services) -> object:
    """Measuring goes through every object, so it is repeated only every ten minutes."""
    return load_policy(services.store), services.clock() // 600
