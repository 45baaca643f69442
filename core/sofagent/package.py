"""Whether sofagent's commit-msg hook would find its program. If not, it blocks every commit."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env import programs

PACKAGE = "@sofagent/audit"
PROGRAM = "sofagent-audit"


def is_found(repository: Path) -> bool:
    """Looks where the hook of 1.4 does. The PATH is not among those places."""
    return bool(shutil.which("node")) and any(
        os.path.isfile(os.path.join(folder, PACKAGE, "package.json"))
        for folder in _module_folders(repository)
    )


def _module_folders(repository: Path) -> Iterator[str]:
    """Where Node looks for a package, and then npm's global folder."""
    yield from (str(folder / "node_modules") for folder in (repository, *repository.parents))
    yield from filter(None, os.environ.get("NODE_PATH", "").split(os.pathsep))
    yield str(Path(os.path.realpath(shutil.which("node") or "")).parent.parent / "lib" / "node_modules")
    # npm would otherwise write a log, and look for a newer version of itself.
    quiet = {
        "npm_config_logs_max": "0",
        "npm_config_update_notifier": "false",
        "npm_config_cache": os.devnull,
    }
    try:
        yield programs.run(["npm", "root", "--global"], timeout=8, cwd=repository, env=quiet).text.strip()
    except UserError:
        return
