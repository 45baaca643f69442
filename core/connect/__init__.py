"""Putting our hook into each agent's own settings, taking it out again, and checking that it holds."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.connect.inspection import Inspection, inspect_target, probe
from sofagent_tui.core.connect.installing import Done, install, uninstall
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.installing.document import Document
from sofagent_tui.core.vendors.installing.target import Fault, Target
from sofagent_tui.core.vendors.table import VENDORS, vendor_module

__all__ = ["Done", "Fault", "Inspection", "probe"]
__all__ += ["VENDORS", "connect", "connected", "disconnect", "inspect", "installed", "title", "watched"]

_TARGETS: dict[str, type[Target]] = {name: vendor_module(name, "installer").INSTALLER for name in VENDORS}


def title(vendor: str) -> str:
    return VENDORS[vendor].title


def installed(places: Places) -> list[str]:
    """The agents whose program is on PATH, or whose settings folder exists."""
    targets = (kind(places) for kind in _TARGETS.values())
    return [
        each.name
        for each in targets
        if os.path.isdir(each.folder) or any(map(shutil.which, each.vendor.programs))
    ]


def connected(places: Places) -> list[str]:
    """The agents whose settings hold our hook. Whether they would run it is for `inspect` to say."""
    found = []
    for target in (kind(places) for kind in _TARGETS.values()):
        with contextlib.suppress(*EXPECTED):
            if "call" in target.commands(Document(target.file)):
                found.append(target.name)
    return found


def watched(places: Places) -> list[Path]:
    """The files on which `connected` depends."""
    return [kind(places).file for kind in _TARGETS.values()]


def inspect(services: Services, vendor: str) -> Inspection:
    return inspect_target(_TARGETS[vendor](services.places), services.home)


def connect(
    services: Services,
    vendor: str,
    brief: bool | None = None,
    wait: float | None = None,
    dry_run: bool = False,
) -> Done:
    """A choice that is not given stays as it was at the last connection."""
    return install(services, _TARGETS[vendor](services.places), brief, wait, dry_run)


def disconnect(services: Services, vendor: str) -> Done:
    return uninstall(services, _TARGETS[vendor](services.places))
