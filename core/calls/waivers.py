"""Waivers: approvals that also cover calls like the one approved, until their time is up."""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.store import Store, storable

Scope = Literal["call", "branch", "command", "effect", "tool"]
SCOPES: tuple[Scope, ...] = get_args(Scope)
DEFAULT_SECONDS = 15 * 60
MAX_SECONDS = 24 * 3600


class Reach(NamedTuple):
    """How far a waiver or a saved rule reaches beyond its call's own workspace and vendor."""

    project: bool = False
    any_agent: bool = False


HERE = Reach()


class Waiver(NamedTuple):
    id: str
    tool: str
    scope: Scope
    vendor: str
    workspace: str
    covers: Any
    """For the scope `call` its fingerprint; for `command`, a list of commands, each a list of words; for
    `branch`, a list of pushes, each a remote and a branch."""
    summary: str
    shell: bool
    """The tool runs shell commands."""
    call_id: str
    created_by: str
    created_at: float
    expires_at: float
    revoked_at: float | None = None
    uses: int = 0
    """How many calls it has let through, beside the one that it was made from."""
    effects: tuple[Effect, ...] | None = None
    """Those of the call that it was made from. None for a waiver that an earlier release gave."""
    project: str | None = None
    """Set if it holds in every checkout of this project."""
    any_agent: bool = False
    host: str | None = None
    """None on this machine. It is not stored."""

    def widened(self, reach: Reach, project: str) -> Waiver:
        return self._replace(project=project if reach.project else None, any_agent=reach.any_agent)

    @property
    def commands(self) -> list[str]:
        import shlex

        return [shlex.join(words) for words in self.covers] if self.scope == "command" else []

    @property
    def label(self) -> str:
        if self.scope == "effect":
            return say("the effect {effects}", effects=", ".join(self.effects or ()))
        if self.scope == "branch":
            return say("pushing to {branches}", branches=", ".join("/".join(push) for push in self.covers))
        if self.scope == "tool":
            return say("every command") if self.shell else say("every call")
        return ", ".join(f"{command} …" for command in self.commands) or self.summary

    @property
    def sentence(self) -> str:
        """What it covers."""
        who = whom(None if self.any_agent else self.vendor, self.workspace, self.project)
        if self.scope == "effect":
            return say("Covers whatever has {what}, by any tool, from {who}.", what=self.label, who=who)
        if self.scope == "branch":
            return say("Covers {what}, without force, from {who}.", what=self.label, who=who)
        if self.scope == "call":
            return say("Covers only this exact {tool} call, from {who}.", tool=self.tool, who=who)
        if self.scope == "command":
            return say(
                "Covers {commands} with any arguments that make it no graver, from {who}, and nothing else "
                "that is chained, substituted or redirected onto it.",
                commands=", ".join(f"`{command}`" for command in self.commands),
                who=who,
            )
        if self.shell:
            return say(
                "Covers every command that {who} runs with {tool}, unless it is graver than this one.",
                tool=self.tool,
                who=who,
            )
        return say(
            "Covers every {tool} call from {who}, on any path, unless it is graver than this one.",
            tool=self.tool,
            who=who,
        )

    def as_json(self) -> dict[str, object]:
        from sofagent_tui.core.base.times import iso

        return {
            "id": self.id,
            "tool": self.tool,
            "scope": self.scope,
            "vendor": self.vendor,
            "workspace": self.workspace,
            "project": self.project,
            "any_agent": self.any_agent,
            "commands": self.commands,
            "effects": self.effects and list(self.effects),
            "covers": self.sentence,
            "call": self.call_id,
            "created_by": self.created_by,
            "created_at": iso(self.created_at),
            "expires_at": iso(self.expires_at),
            "revoked_at": iso(self.revoked_at),
            "uses": self.uses,
        }


def whom(vendor: str | None, workspace: str, project: str | None) -> str:
    """Whose calls a waiver or a rule covers, and where."""
    place = say("every checkout of {project}", project=project) if project else workspace
    return say("{vendor} in {workspace}", vendor=vendor or say("any agent"), workspace=place)


COLUMNS = ", ".join(name for name in Waiver._fields if name != "host")


def add(store: Store, waiver: Waiver) -> None:
    row = waiver._replace(covers=json.dumps(waiver.covers))._asdict()
    del row["host"]
    row["effects"] = waiver.effects and " ".join(waiver.effects)
    with store.writing() as db:
        db.execute(f"INSERT INTO waivers ({COLUMNS}) VALUES ({', '.join('?' * len(row))})", [*row.values()])


def in_force(store: Store, now: float) -> list[Waiver]:
    """The waivers that have neither expired nor been revoked, oldest first."""
    # A clock that was set back must not stretch a waiver beyond the longest that can be given.
    return _select(
        store, "expires_at > ? AND expires_at <= ? AND revoked_at IS NULL", now, now + MAX_SECONDS + 60
    )


def granted_between(store: Store, since: float, until: float) -> list[Waiver]:
    """The waivers that were granted in a period, oldest first, whether or not they still hold."""
    return _select(store, "created_at >= ? AND created_at < ?", since, until)


def _select(store: Store, where: str, *values: float) -> list[Waiver]:
    rows = store.rows(f"SELECT {COLUMNS} FROM waivers WHERE {where} ORDER BY rowid", values)
    return [
        Waiver(*row)._replace(
            covers=json.loads(row["covers"]),
            shell=bool(row["shell"]),
            any_agent=bool(row["any_agent"]),
            effects=None if row["effects"] is None else tuple(row["effects"].split()),
        )
        for row in rows
    ]


def count_use(store: Store, ids: Iterable[str]) -> None:
    with store.writing(durable=False) as db:
        db.executemany("UPDATE waivers SET uses = uses + 1 WHERE id = ?", [(each,) for each in ids])


def revoke(store: Store, waiver_id: str, who: str, now: float) -> Waiver:
    from sofagent_tui.core.store import ledger

    with store.writing() as db:
        waiver = next((each for each in in_force(store, now) if each.id == waiver_id), None)
        if waiver is None:
            raise UserError(say("no waiver with the id '{id}' is in force", id=waiver_id))
        db.execute("UPDATE waivers SET revoked_at = ? WHERE id = ?", (now, storable(waiver_id)))
        ledger.append(store, now, "waiver.revoked", waiver.id, who, {"uses": waiver.uses})
    return waiver._replace(revoked_at=now)
