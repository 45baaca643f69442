"""A program in a tmux server of its own, seen as a person sees it."""

import contextlib
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.needs import program
from tests.support.world import wait_for


class Terminal:
    def __init__(self, argv, *, env, cwd, size=(120, 40), held=False):
        """A `held` program starts only at `release()`, so that its start can be timed exactly."""
        # A socket's path must be short, so this is not the test's own folder.
        self.folder = Path(tempfile.mkdtemp(prefix="tmux-"))
        self._tmux = [program("tmux"), "-u", "-S", str(self.folder / "socket"), "-f", "/dev/null"]
        self._env = {"HOME": env["HOME"], "PATH": env["PATH"], "LANG": "C.UTF-8", "SHELL": "/bin/sh"}
        self.output_file, self._gate = self.folder / "output", self.folder / "gate"
        self.output_file.touch()
        subprocess.run(["mkfifo", self._gate], check=True)
        variables = [f"{name}={value}" for name, value in {"TERM": "xterm-256color", **env}.items()]
        command = shlex.join(["env", "-i", *variables, *map(str, argv)])
        script = f"read x < {self._gate}; exec {command}"
        width, height = map(str, size)
        self.tmux("new-session", "-d", "-x", width, "-y", height, "-c", str(cwd), "sh", "-c", script)
        self.tmux("set", "-g", "remain-on-exit", "on", ";", "pipe-pane", f"cat >> {self.output_file}")
        self.pid = int(self.tmux("display", "-p", "#{pane_pid}"))
        if not held:
            self.release()

    def release(self):
        self._gate.write_text("\n")

    def tmux(self, *words):
        done = subprocess.run([*self._tmux, *words], env=self._env, capture_output=True)
        return done.stdout.decode(errors="replace")

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p")

    @property
    def output(self):
        """Every byte that the program has sent to the terminal."""
        return self.output_file.read_bytes()

    def press(self, *keys):
        """By tmux's names: `a`, `Enter`, `Escape`, `C-p`."""
        self.tmux("send-keys", *keys)

    def type(self, text):
        self.tmux("send-keys", "-l", "--", text)

    def confirm(self):
        """Presses Enter after the quiet moment, and again if a busy machine made it come too early."""
        for _try in range(5):
            time.sleep(0.45)
            self.press("Enter")
            time.sleep(0.15)
            if not any(text in self.screen for text in ("press Enter again", "再按一次 Enter")):
                return

    def resize(self, width, height):
        self.tmux("resize-window", "-x", str(width), "-y", str(height))

    def see(self, *texts):
        wait_for(lambda: all(text in self.screen for text in texts), lambda: f"{texts} on:\n{self.screen}")

    def gone(self, text):
        wait_for(lambda: text not in self.screen, lambda: f"{text!r} to go from:\n{self.screen}")

    def exit_code(self):
        """Waits for the program to end. A signal gives its negative number."""
        return int(wait_for(self._ending, lambda: f"the end:\n{self.screen}"))

    def _ending(self):
        ended = "#{?pane_dead_signal,-#{pane_dead_signal},#{pane_dead_status}}"
        if code := self.tmux("display", "-p", ended).strip():
            return code
        # tmux 3.3 sometimes misses the end of its child, which then stays a zombie with its status.
        with contextlib.suppress(OSError):
            fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
            state, threads, status = fields[0], fields[17], fields[49]
            if (state, threads) == ("Z", "1"):
                return str(os.waitstatus_to_exitcode(int(status)))
        return None

    def close(self):
        if self.tmux("display", "-p", "#{pane_dead}").strip() == "0":
            subprocess.run(["kill", "-KILL", str(self.pid)], capture_output=True)
        self.tmux("kill-server")
        shutil.rmtree(self.folder, ignore_errors=True)
