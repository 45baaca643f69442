"""The text of a message: a line for each event, where no outside name is a mention, a link or markup."""

from __future__ import annotations

import re

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.base.times import span
from sofagent_tui.core.notify.announcements import Event

MAX_BYTES = 2048
"""WeCom's limit, which is the lowest."""
_LONGEST_NAME = 64


def text_of(events: list[Event], host: str, now: float) -> str:
    calls = sum(event["kind"] == "call_parked" for event in events)
    # A robot that is secured by a keyword can rely on our name being there.
    lines = [f"sofagent-tui · {_plain(host)}"]
    if calls:
        lines[0] += " · " + _("{n} {n:call waits|calls wait} for an answer", n=calls)
    for shown, event in enumerate(events):
        line = _line(event, now)
        if len("\n".join((*lines, line)).encode()) > MAX_BYTES - 64:
            lines.append(_("… and {n} more", n=len(events) - shown))
            break
        lines.append(line)
    return "\n".join(lines)


def _line(event: Event, now: float) -> str:
    workspace = _plain(event["workspace"]) if event["workspace"] else _("an unknown workspace")
    if event["kind"] == "daemon_died":
        return _("sofagent's daemon has died (seen by the panel in {workspace})", workspace=workspace)
    if event["kind"] == "audit_failed":
        rules = " ".join(map(_plain, event["rules"][:8])) or "-"
        return _("An audit failed in {workspace} (rules: {rules})", workspace=workspace, rules=rules)
    if event["kind"].startswith("session_"):
        return _session_line(event, _plain(event["name"]), workspace)
    return _(
        "{vendor} wants {tool} in {workspace} (call {id}, expires in {left})",
        vendor=_plain(event["vendor"]),
        tool=_plain(event["tool"]),
        workspace=workspace,
        id=event["id"],
        left=span(event["expires_at"] - now),
    )


def _session_line(event: Event, name: str, workspace: str) -> str:
    if event.get("ending") == "failed":
        return _("{name} has stopped on an error in {workspace}", name=name, workspace=workspace)
    if event["kind"] == "session_done":
        return _("{name} has finished its turn in {workspace}", name=name, workspace=workspace)
    if event["asks"] == "plan":
        return _("{name} has a plan for you to approve in {workspace}", name=name, workspace=workspace)
    return _("{name} asks you something in {workspace}", name=name, workspace=workspace)


def _plain(name: str) -> str:
    """Each service has its own markup, so only letters, digits, `_`, `-` and spaces go through."""
    plain = re.sub(r"[^\w -]", "·", visible(name[:_LONGEST_NAME]))
    return plain[:_LONGEST_NAME] + "…" if max(len(name), len(plain)) > _LONGEST_NAME else plain
