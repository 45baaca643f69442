"""The setting `hosts`: the other machines whose agents this one's panel and commands supervise."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import NAME
from sofagent_tui.core.env.settings import Section

CONNECT_SECONDS = 10
# The host gets nothing that leads back here: no agent, display or port. Nor may this link become the master
# of the user's other sessions, which would end with it. It does use a master that is already there.
_SSH_OPTIONS = (
    *(
        "-T",
        "-a",
        "-x",
        "-oBatchMode=yes",
        f"-oConnectTimeout={CONNECT_SECONDS}",
        "-oClearAllForwardings=yes",
    ),
    *("-oControlMaster=no", "-oRemoteCommand=none", "-oPermitLocalCommand=no"),
)


class Host(NamedTuple):
    name: str
    command: tuple[str, ...]
    """Runs `serve` there."""
    panel: tuple[str, ...] = ()
    """Opens its own panel in this terminal."""
    ssh: tuple[str, ...] = ()
    """The user's arguments for ssh, if that is how it is reached."""


class HostState(NamedTuple):
    name: str
    up: bool = False
    version: str | None = None
    error: str | None = None
    """Why it is down. None before the first attempt has ended."""
    read_only: bool = False
    problem: str | None = None
    """It is up, but cannot give something that the panel shows."""

    @property
    def down(self) -> bool:
        return self.error is not None

    @property
    def why_not(self) -> str | None:
        """Why it can be asked nothing just now."""
        cause = self.error or say("connecting…")
        return None if self.up else say("{host} is down: {cause}", host=self.name, cause=cause)

    def as_json(self) -> dict[str, object]:
        state = "up" if self.up else "down"
        known = {"version": self.version, "error": self.error, "read_only": self.read_only}
        return {"name": self.name, "state": state, **known}


def read_hosts(settings: Section) -> dict[str, Host]:
    hosts = settings.section("hosts")
    for name in hosts.data:
        if not isinstance(name, str) or not re.fullmatch(r"\w[\w.@-]{0,62}", name):
            hosts.fail(
                str(name), say("a host's name is one word, such as build1; quote one that is only a number")
            )
    if "here" in hosts.data:
        hosts.fail("here", say("'here' stands for this machine: give the host another name"))
    return {name: _host(name, hosts) for name in hosts.data}


def _host(name: str, hosts: Section) -> Host:
    entry = hosts.section(name).only(("ssh", "program", "command", "panel"))
    ssh, command, panel = (_words(entry, key) for key in ("ssh", "command", "panel"))
    if bool(ssh) == bool(command):
        hosts.fail(name, say("a host needs either 'ssh' or 'command'"))
    if command:
        if entry.text("program"):
            entry.fail("program", say("'program' goes with 'ssh'; 'command' names the program itself"))
        return Host(name, command, panel)
    if ssh[-1].startswith("-") or ssh[0] == "ssh" and ssh[1:]:
        entry.fail("ssh", say("'ssh' takes ssh's options and then the host, such as: -p 2222 me@build1"))
    # The host's shell reads `program`, so that `~` is the home folder there.
    program = entry.text("program") or NAME
    own_panel = panel or ("ssh", "-t", "-oRemoteCommand=none", *ssh, program)
    return Host(name, ("ssh", *_SSH_OPTIONS, *ssh, program, "serve"), own_panel, ssh)


def _words(entry: Section, key: str) -> tuple[str, ...]:
    """A list of words, or a text that is split as a shell would."""
    if not isinstance(value := entry.data.get(key), list):
        return () if value is None else tuple(entry.command(key, ""))
    if not all(type(word) in (str, int) and "\0" not in str(word) for word in value):
        entry.fail(key, say("'{key}' must be {wanted}", key=key, wanted=say("text, or a list of texts")))
    words = [str(word) for word in value]
    return (*map(os.path.expanduser, words[:1]), *words[1:])
