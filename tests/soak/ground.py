"""The scratch machine on which a trial runs, and what must hold on it after any fault."""

import contextlib
import json
import os
import sqlite3
import tempfile
from pathlib import Path
from unittest import mock

from sofagent_tui.core.audit.chains.verify import verify
from tests.soak.report import require
from tests.support.world import World, scratch_environment


@contextlib.contextmanager
def scratch_world(inside=None):
    with tempfile.TemporaryDirectory(prefix="soak-", dir=inside) as folder:
        home = Path(folder).resolve()
        with mock.patch.dict(os.environ, scratch_environment(home), clear=True), World(home) as world:
            yield world


def require_sound(world):
    if os.path.exists(world.store.path):
        with contextlib.closing(sqlite3.connect(world.store.path)) as db:
            verdict = db.execute("PRAGMA integrity_check").fetchall()
        require(verdict == [("ok",)], f"the integrity check says {verdict}")
    verified = verify(world.services)
    require(verified.status in ("intact", "empty"), f"verify says {json.dumps(verified.as_json())}")


def decision_of(code, stdout, stderr):
    """What Claude Code makes of a hook's end: `deny`, `allow`, or `pass` for whatever does not stop it."""
    if code == 2 and stderr.strip():
        return "deny"
    if code or not stdout:
        return "pass"
    return json.loads(stdout)["hookSpecificOutput"]["permissionDecision"]
