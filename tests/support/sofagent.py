"""The real `sofagent-audit`, as a black box in a scratch world: its HOME, and no other environment."""

import json
import os
import subprocess

from tests.support.needs import tool
from tests.support.world import PATIENCE


class Sofagent:
    def __init__(self, world):
        self.world, self.program = world, tool("sofagent", "sofagent-audit")
        programs = os.path.dirname(self.program)
        # Its commit-msg hook looks for the package as Node does, and its other hooks on the PATH.
        self.env = {
            **world.env,
            "PATH": f"{programs}:{world.env['PATH']}",
            "NODE_PATH": os.path.dirname(programs),
        }
        self.data = world.home / ".sofagent" / "data"
        self.history = self.data / "audit" / "history.jsonl"

    def run(self, *words, cwd=None, env=None):
        return self._run([self.program, *words], cwd, env)

    def init(self):
        """Makes the key, config.yml and watch.yml, and installs sofagent's git hooks."""
        done = self.run("--init")
        assert (self.world.home / ".sofagent-key").exists(), done
        return self

    def audit(self, target="HEAD~1..HEAD", *flags, cwd=None, env=None):
        """Its JSON for a range, or for `--cached`. The audit is added to the history."""
        done = self.run("--diff", target, "--json", "--no-session", *flags, cwd=cwd, env=env)
        assert done.stdout.startswith("{"), done
        return json.loads(done.stdout)

    def commit(self, message, files, *flags):
        """Commits through sofagent's hooks. Returns the SHA, or None if it was blocked and undone."""
        for path, content in files.items():
            self.world.write(path, content)
        self.world.git("add", "--force", "--", *files)
        if self._run(["git", "commit", "--quiet", "--message", message, *flags]).returncode == 0:
            return self.world.git("rev-parse", "HEAD")
        self.world.git("rm", "--quiet", "--force", "--", *files)
        return None

    def verify_chain(self, cwd=None):
        """`ok`, `unverifiable` (or too short to tell) or `tampered`."""
        return ("ok", "unverifiable", "tampered")[self.run("--verify-chain", cwd=cwd).returncode]

    def _run(self, argv, cwd=None, env=None):
        return subprocess.run(
            argv,
            cwd=cwd or self.world.repo,
            env={**self.env, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=5 * PATIENCE,
        )
