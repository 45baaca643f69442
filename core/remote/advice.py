"""Says why a host's command has ended, and what to do about it."""

from __future__ import annotations

import re
import shlex

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.env.hosts import Host

_SSH_FAILED, _NOT_FOUND, _COULD_NOT_RUN = 255, 127, 3
LOGIN_REFUSED = "Permission denied ("
"""OpenSSH's words, which it never translates."""


def why_it_ended(host: Host, code: int | None, complaint: str) -> str:
    said = mask(complaint.strip().rpartition("\n")[2].strip())[:300]
    login = shlex.join(["ssh", *host.ssh]) if host.ssh else "ssh"
    if code == _SSH_FAILED and re.search(r"[Hh]ost key for \S+ has changed", complaint):
        return say(
            "its host key has changed, so it may not be the same machine. Check it with: {command}",
            command=login,
        )
    if code == _SSH_FAILED and "Host key verification failed" in complaint:
        return say("its host key is not accepted yet. Check it with: {command}", command=login)
    if code == _SSH_FAILED and LOGIN_REFUSED in said and re.search("password|keyboard-interactive", said):
        return say(
            "{cause} No password can be typed here: use a key (ssh-copy-id, ssh-add), or open a ControlMaster"
            " connection first. Try: {command}",
            cause=said,
            command=login,
        )
    if code == _SSH_FAILED and LOGIN_REFUSED in complaint:
        return say(
            "{cause} No password or passphrase can be typed here: use ssh-add, and then try: {command}",
            cause=said,
            command=login,
        )
    if code == _COULD_NOT_RUN and re.search(r"sofagent-tui: .*\bserve\b.*--help", said):
        return say("its sofagent-tui is too old to be served: upgrade it there")
    if code == _NOT_FOUND or re.search(r"sofagent-tui.*not found", said):
        return say(
            "sofagent-tui was not found there. Install it, or give its whole path in the host's '{key}'",
            key="program" if host.ssh else "command",
        )
    return said or say("the link has closed")
