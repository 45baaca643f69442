"""A folder of templates in a scratch world, and the `hub` commands run in this process."""

import contextlib
import io
import json
import os
import stat
import subprocess

from sofagent_tui.core.sofagent.active_workflow import ACTIVE
from sofagent_tui.tui.commands.dispatch import dispatch

NAME = "retail/returns"
WORKFLOW = """\
meta: {name: Returns, industry: retail, version: "1.0", description: Take goods back}
nodes:
  - id: intake
    name: Intake
    prompt: Register the return
    actions: [register]
    knowledgeDomain: {include: [orders], exclude: [hr]}
    nextNodes: [refund]
  - id: refund
    name: Refund
    prompt: |
      Refund up to {{ limit }} for {{ shop }}.
    actions: [refund]
    knowledgeDomain: {include: [orders]}
"""
PARAMS = """\
version: 1
params:
  shop: {label: {en: Shop, zh: 门店}, default: Main Street}
  limit: {type: number, label: {en: Refund limit, zh: 退款上限}, default: 100, min: 1, max: 5000}
"""
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
FILES = {"workflow.yml": WORKFLOW, "params.yml": PARAMS, "README.md": "# Returns\n", "skills/a.md": "one\n"}


def contents(folder):
    """All that can be told of a folder: each entry's mode, and its bytes or where it leads."""
    found = {}
    for path in folder.rglob("*"):
        mode = path.lstat().st_mode
        data = os.readlink(path) if stat.S_ISLNK(mode) else path.read_bytes() if stat.S_ISREG(mode) else None
        found[str(path.relative_to(folder))] = mode, data
    return found


class Hub:
    def __init__(self, world):
        self.world = world
        self.source = world.home / ".sofagent" / "workflow-templates" / NAME
        self.target, self.active = world.data / "workflows" / NAME, world.data / ACTIVE
        self.publish(FILES)

    def publish(self, files):
        """Changes the template. None deletes a file."""
        for path, text in files.items():
            (self.source / path).unlink() if text is None else self.world.write(self.source / path, text)

    def run(self, *words, code=0):
        with (
            contextlib.redirect_stdout(io.StringIO()) as out,
            contextlib.redirect_stderr(io.StringIO()) as err,
        ):
            done = subprocess.CompletedProcess(words, dispatch(["hub", *map(str, words)]))
        done.stdout, done.stderr = out.getvalue(), err.getvalue()
        assert done.returncode == code and "internal error" not in done.stderr, (done.stdout, done.stderr)
        return done

    def json(self, *words, code=0):
        return json.loads(self.run(*words, "--json", code=code).stdout)

    def deploy(self, *flags, code=0):
        return self.run("deploy", NAME, "--yes", *flags, code=code)

    def rollback(self, code=0):
        return self.run("rollback", NAME, "--yes", code=code)

    def status(self):
        return next((state for state in self.json("status") if state["name"] == NAME), None)

    def decisions(self):
        return [row["kind"] for row in self.world.store.rows("SELECT kind FROM ledger ORDER BY seq")]
