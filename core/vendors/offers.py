"""An agent's own permission rules, translated into rules of ours.

A translation never passes more than the original. Where it cannot be exact, an allow rule is left out, and an
ask or deny rule parks more.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.patterns import is_named
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.base.secrets import mask

Written = dict[str, Any]
"""A rule as our settings file has it."""
CHANGING = ["edit", "discard", "machine", "steer", "secret"]
"""The effects that changing a file can have."""


class Reach(NamedTuple):
    """The calls that a rule may be about: those of these tools, whose command starts with this text."""

    tools: Sequence[str] = ("*",)
    start: str = ""


class Offer(NamedTuple):
    """One of the vendor's rules, or a part of one."""

    file: str
    repository: bool
    """The file lies in the repository, so somebody else may have written it."""
    original: str
    rule: Written | None
    why_not: str | None = None
    """Why there is no `rule`."""
    lost: Reach | None = None
    """For an ask or deny rule that could not be translated: where no allow rule may be imported either."""


class Source(NamedTuple):
    """One of the vendor's files. It makes the offers for the rules in it."""

    vendor: str
    file: Path
    repo: Path | None = None
    """The repository that it lies in, and in which alone its rules hold."""
    ignored: str | None = None
    """Why the vendor does not follow it, so that it may stop calls but pass none."""

    def offer(self, original: str, action: str, **conditions: object) -> Offer:
        if action == "pass" and self.ignored:
            return self.skip(original, self.ignored)
        scope = {"workspace": str(self.repo)} if self.repo else {}
        given = {key: value for key, value in conditions.items() if value not in (None, False)}
        rule = {"action": action, "vendor": self.vendor, **given, **scope}
        return Offer(str(self.file), self.repo is not None, mask(original), rule)

    def skip(self, original: str, why_not: str, lost: Reach | None = None) -> Offer:
        return Offer(str(self.file), self.repo is not None, mask(original), None, why_not, lost)

    def inexact(self, original: str, action: str, why_not: str, reach: Reach) -> Offer:
        """For a rule that ours cannot spell. One that stops calls parks all with the same first words."""
        if action == "pass":
            return self.skip(original, why_not)
        if words := re.match(r"(?:[\w./-]+ )+", reach.start):
            return self.offer(original, "park", tool=one_or_all(reach.tools), command=words[0].strip())
        return self.skip(original, why_not, reach)

    def command(self, original: str, action: str, tools: Sequence[str], pattern: str, exact: bool) -> Offer:
        """For a pattern such as `git push *` or `git:*`. If `exact`, one without a star is no prefix."""
        command, tool = re.sub(r"[: ]\*$", "", pattern), one_or_all(tools)
        if action != "pass" and is_open_ended(pattern):
            return self.offer(original, action, tool=tool, command=pattern)
        unquoted = re.sub(r"'[^']*'|\"[^\"$`]*\"", "", command)
        # A star in quotes is a wildcard too, which matters only where matching less is not safe.
        if command and not re.search(r"[*$`<>|;&]", unquoted) and (action == "pass" or "*" not in command):
            return self.offer(
                original, action, tool=tool, command=command, exact=exact and command == pattern
            )
        why_not = say("it has a wildcard inside, or is more than one plain command")
        start = "".join(re.findall(r"^[\w./ -]+", command))
        offer = self.inexact(original, action, why_not, Reach(tools, start))
        return self.offer(original, action, tool=tool) if offer.lost and action == "park" else offer

    def domain(self, original: str, action: str, tool: str, host: str) -> Offer:
        if host == "*" and tool != "Bash":
            return self.offer(original, action, tool=tool)
        return self.offer(original, action, tool=tool, domain=host.rstrip(".") or host)

    def folder(self, original: str, folder: str, editable: bool, guarded: Sequence[str]) -> Iterator[Offer]:
        """For a folder that was added to the agent's workspace. The `guarded` ones in it stay closed."""
        if "$" in folder or not (folder.startswith(("/", "~")) or folder and self.repo):
            yield self.skip(original, say("which folder it means depends on how the agent is started"))
            return
        path = literal(os.path.normpath(os.path.join(self.repo or "", os.path.expanduser(folder))))
        yield self.offer(original, "pass", path=path, effect=None if editable else "read")
        if editable and not self.ignored:
            yield self.offer(original, "park", path=[f"{path}/{name}" for name in guarded], effect=CHANGING)

    def items(self, settings: dict[str, Any], key: str) -> list[Any]:
        """The list at a dotted key. Anything else there is an error, as it may have been meant to deny."""
        value: Any = settings
        for name in key.split("."):
            value = value.get(name) if isinstance(value, dict) else None if value is None else False
        if value is not None and not isinstance(value, list):
            raise FileError(self.file, say("'{key}' is not a list", key=key))
        return value or []

    def texts(self, settings: dict[str, Any], key: str) -> list[str]:
        if not all(isinstance(item, str) for item in self.items(settings, key)):
            raise FileError(self.file, say("'{key}' is not a list of texts", key=key))
        return self.items(settings, key)

    def files_in(self, folder: Path, suffix: str) -> list[Source]:
        """A source like this one for each file in a folder. A folder that cannot be listed is an error."""
        names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
        return [self._replace(file=folder / name) for name in names if name.endswith(suffix)]


def is_open_ended(pattern: str) -> bool:
    """Whether it is plain words, the last of which may go on: `git push*`. Our rules that stop take that."""
    return re.fullmatch(r"[\w./ -]*\w\*", pattern) is not None


def literal(path: object) -> str:
    """A path as a pattern that matches nothing else."""
    return re.sub(r"([*?[\\])", r"\\\1", str(path))


def one_or_all(names: Sequence[str]) -> str | list[str]:
    return names[0] if len(names) == 1 else list(names)


def overlap(one: Reach, other: Reach) -> bool:
    """Whether one call could be within both."""
    return (one.start.startswith(other.start) or other.start.startswith(one.start)) and any(
        is_named(a, b) or is_named(b, a) for a in one.tools for b in other.tools
    )
