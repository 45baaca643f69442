"""The server and all that it starts, as one process group that never outlives the proxy.

A server is often a wrapper, such as `npx` or `sh -c`, and a signal to the wrapper alone leaves the real one
running. In a group of its own, though, it would survive a client that kills the proxy's group. So a small
shell waits on a pipe from the proxy, and ends the group if that pipe closes.
"""

from __future__ import annotations

import os
import subprocess
from collections.abc import Mapping
from subprocess import DEVNULL, PIPE

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError

GRACE_SECONDS = 2.0
"""What a server gets to end by itself, and then again after SIGTERM."""
_WATCHDOG = f'read line; kill -s TERM -- "-$1" && sleep {GRACE_SECONDS:g} && kill -s KILL -- "-$1"'


class ServerGroup:
    def __init__(self, command: list[str], env: Mapping[str, str]) -> None:
        try:
            self.leader = subprocess.Popen(
                command, 0, stdin=PIPE, stdout=PIPE, env=env, start_new_session=True
            )
        except OSError as error:
            raise UserError(
                say("cannot run {program}: {cause}", program=command[0], cause=error.strerror)
            ) from None
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "sofagent-tui-watchdog", str(self.leader.pid)],
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            env={"PATH": os.defpath},
            start_new_session=True,
        )

    def signal(self, number: int) -> bool:
        """Sends a signal to every process of the group, and says whether there was any."""
        try:
            os.killpg(self.leader.pid, number)
        except (ProcessLookupError, PermissionError):
            return False
        return True

    def empty(self) -> bool:
        return not self.signal(0)

    def release(self) -> None:
        """Ends the watchdog, once the group has ended and its number may go to another."""
        self._watchdog.kill()
        self._watchdog.communicate()
