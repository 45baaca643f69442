"""A scratch machine: a home folder, a git repository in it, our store, and a clock that stands still."""

import contextlib
import json
import shutil
import subprocess
import sys
import time
from datetime import datetime
from pathlib import Path

from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services
from tests.support.needs import sample, system_path

NOW = datetime.fromisoformat("2026-12-25T14:00:00+08:00").timestamp()
TIME_ZONE = "CST-8"
COMMAND = str(Path(sys.executable).with_name("sofagent-tui"))
PATH = system_path()
PATIENCE = 40
"""How long a test waits for what must happen. It is no speed target."""


def scratch_environment(home):
    return {
        "HOME": str(home),
        "PATH": PATH,
        "LANG": "C.UTF-8",
        "TZ": TIME_ZONE,
        "SOFAGENT_TUI_HOME": str(home / ".sofagent-tui"),
        "GIT_CONFIG_NOSYSTEM": "1",
        **{f"GIT_{role}_NAME": "Operator" for role in ("AUTHOR", "COMMITTER")},
        **{f"GIT_{role}_EMAIL": "operator@example.com" for role in ("AUTHOR", "COMMITTER")},
    }


def wait_for(condition, what="the condition", patience=PATIENCE):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + patience
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.02)
    return value


class World(contextlib.ExitStack):
    def __init__(self, home):
        super().__init__()
        self.home, self.repo, self.data = home, home / "shop", home / "shop" / ".sofagent"
        self.env = scratch_environment(home)
        self.command = [COMMAND]
        self.now = NOW
        own = home / ".sofagent-tui"
        self.own = Home(str(own), str(own / "config.yml"))
        self.places = Places(self.repo, home, home / ".sofagent")
        self.store = Store(self.own)
        self.callback(self.store.close)
        self.services = Services(self.places, self.store, lambda: self.now)
        self.repo.mkdir()
        self.git("init", "--quiet", "--initial-branch=main", "--template=")

    def write(self, path, content):
        """Writes a file, by default in the repository, and makes the folders above it."""
        path = self.repo / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def settings(self, text):
        self.own.make()
        self.write(self.own.settings, text).chmod(0o600)

    def use_sample_home(self):
        """Fills the home folder with what the real sofagent 1.4.8 wrote."""
        source = sample("sofagent-1.4", "home")
        for file in (path for path in source.rglob("*") if path.is_file()):
            target = self.home / file.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, target)
        (self.home / ".sofagent-key").chmod(0o600)

    def git(self, *words, cwd=None):
        done = subprocess.run(
            ["git", *words], cwd=cwd or self.repo, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message, files):
        """Commits `{path: content}`, where None deletes, and returns the commit's SHA."""
        for path, content in files.items():
            (self.repo / path).unlink() if content is None else self.write(path, content)
        self.git("add", "--force", "--", *map(str, files))
        self.git("commit", "--quiet", "--allow-empty", "--allow-empty-message", "--message", message)
        return self.git("rev-parse", "HEAD")

    def start(self, *words, env=None, **options):
        """Starts one of our commands with text pipes. It is ended with the test."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        options = {"cwd": self.repo, "text": True, **pipes, **options}
        process = subprocess.Popen(
            [*self.command, *map(str, words)], env={**self.env, **(env or {})}, **options
        )
        self.callback(_end, process)
        return process

    def run(self, *words, stdin="", **options):
        """Runs one of our commands to its end, on the real clock."""
        process = self.start(*words, **options)
        stdout, stderr = process.communicate(stdin, PATIENCE)
        assert "Traceback" not in stderr and "internal error" not in stderr, stderr
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def json(self, *words, **options):
        done = self.run(*words, "--json", **options)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def app(self, pane=None, theme=None, read_only=False):
        from sofagent_tui.tui.app import Panel

        services = Services(self.places, Store(self.own, read_only), self.services.clock)
        return Panel(services, pane, theme)

    @contextlib.asynccontextmanager
    async def panel(self, pane=None, size=(120, 32), read_only=False):
        """The panel in this process, on the still clock: `async with world.panel("logs") as ui`."""
        from tests.support.driver import Driver

        async with self.app(pane, read_only=read_only).run_test(size=size) as pilot:
            driver = Driver(pilot)
            await driver.settle()
            yield driver


def _end(process):
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
        with contextlib.suppress(OSError):
            pipe.close()
