"""One call under the policy: its parts, and what stands against each. Waivers and guards come after."""

from __future__ import annotations

import os
from collections.abc import Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.knowledge import closed_pages
from sofagent_tui.core.policy.parts import Access, FileFilter, Part, Touch, touches
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.rules import Action, Rule
from sofagent_tui.core.policy.workspace import Workspace, is_secret
from sofagent_tui.core.vendors.call import Call, Effects

_MAX_PATHS = 200


class Case:
    def __init__(self, call: Call, effects: Effects, policy: Policy, own: Home) -> None:
        """Takes the call apart. Raises `ValueError` for a path that no file can have."""
        self.workspace = workspace = Workspace(call.cwd)
        self._protected = Protected(own, workspace)
        self._rules = [rule for rule in policy.rules if rule.applies(call, workspace.folder)]
        self._matchers = {id(rule): rule.matcher(workspace.folder) for rule in self._rules if rule.paths}
        self.parts = [more for part in self._parts(call, effects) for more in self._searched(part)]
        self._closed = closed_pages(
            workspace.folder, [touch for part in self.parts for touch in part.touches]
        )

    def refusal(self) -> str | None:
        """Why no approval can let this call run, if that is so."""
        for part in self.parts:
            if reason := part.refusal or next(filter(None, map(self._protected.refusal, part.touches)), None):
                return reason
        for part in self.parts:
            if rule := self._stopping("refuse", part):
                return _because(say("your rule on line {line} refuses it", line=rule.line), rule)
        return None

    def objection(self, part: Part) -> str | None:
        """Why a part does not pass."""
        if rule := self._stopping("park", part):
            return _because(say("your rule on line {line} parks it", line=rule.line), rule)
        if part.unwaivable:
            return part.park_reason
        if self.passing(part):
            return None
        return part.park_reason or next(filter(None, map(self._against, part.touches)), None)

    def passing(self, part: Part) -> Rule | None:
        """The operator's rule by which a part passes."""
        rules = [rule for rule in self._rules if rule.action == "pass"]
        for rule in rules:
            if not rule.commands and not rule.paths:
                return rule
            if rule.leads(part.words) and (not rule.paths or self._holds_all(rule, part)):
                return rule
        if part.park_reason:
            return None
        # A rule about paths alone takes them into the workspace. It says nothing of what runs on them.
        rules = [rule for rule in rules if not rule.commands]
        used = None
        for touch in part.touches:
            if holder := next((rule for rule in rules if self._holds(rule, touch)), None):
                used = holder
            elif self._against(touch):
                return None
        return used

    def paths(self, *hows: Access) -> tuple[str, ...]:
        """The real paths that the call touches in these ways."""
        found = (touch for part in self.parts for touch in part.touches if touch.how in hows)
        # Some of what a command might read is no file at all, such as a branch.
        real = (
            touch.path for touch in found if touch.how in ("write", "remove") or os.path.lexists(touch.path)
        )
        return tuple(dict.fromkeys(real))[:_MAX_PATHS]

    def _against(self, touch: Touch) -> str | None:
        return self.workspace.objection(touch) or self._closed.get(touch.path)

    def _stopping(self, action: Action, part: Part) -> Rule | None:
        for rule in self._rules:
            if (
                rule.action == action
                and (not rule.commands or any(map(rule.catches, part.layers)))
                and (not rule.paths or any(self._reaches(rule, touch) for touch in part.touches))
            ):
                return rule
        return None

    def _holds(self, rule: Rule, touch: Touch) -> bool:
        return self._matchers[id(rule)](touch.path + "/" if os.path.isdir(touch.path) else touch.path)

    def _reaches(self, rule: Rule, touch: Touch) -> bool:
        """The wider match of a rule that stops: also by a link's own name, and from a folder above."""
        # Folders in the workspace have been looked through instead.
        unseen = touch.how in ("search", "remove") and not self.workspace.holds(touch.path)
        as_spelt = touch._replace(path=touch.spelt)
        return (
            self._holds(rule, touch) or self._holds(rule, as_spelt) or unseen and rule.lies_below(touch.path)
        )

    def _holds_all(self, rule: Rule, part: Part) -> bool:
        return bool(part.touches) and all(self._holds(rule, touch) for touch in part.touches)

    def _parts(self, call: Call, effects: Effects) -> list[Part]:
        folder = os.path.join(call.cwd, os.path.expanduser(effects.folder or ""))
        named = tuple(_named(effects, folder))
        if effects.kind == "shell":
            from sofagent_tui.core.policy.shell.walk import parts_of

            parts = parts_of(effects.command, folder, self.workspace, self._protected)
            if effects.folder or self.workspace.lacking and not any(part.words for part in parts):
                return [Part((*named, *touches("list", folder, ""))), *parts]
            # With no workspace, even `pwd` runs outside it.
            here = touches("list", folder, "") if self.workspace.lacking else ()
            return [part._replace(touches=(*part.touches, *here)) if part.words else part for part in parts]
        for touch in named:
            if touch.how == "remove":
                return [
                    Part(
                        named,
                        say("it changes the whole folder {path}", path=self.workspace.short(touch.path)),
                    )
                ]
        if effects.kind == "inert" or effects.kind == "files" and named:
            return [Part(named)]
        return [Part(named, say("the gate cannot tell what {tool} does", tool=call.tool))]

    def _searched(self, part: Part) -> Iterator[Part]:
        """A part together with those files below its folders that would not pass if it named them."""
        stops = [self._matchers[id(rule)] for rule in self._rules if rule.paths and rule.action != "pass"]

        def matters(path: str, name: str) -> bool:
            return is_secret(name.lower()) or "/knowledge/" in path or any(stop(path) for stop in stops)

        found: list[Touch] = []
        for touch in part.touches:
            deep = touch.how == "search" or touch.how == "remove" and stops
            if deep and self.workspace.holds(touch.path) and os.path.isdir(touch.path):
                from sofagent_tui.core.policy.searches import TooMany, found_by

                try:
                    found += found_by(touch, self.workspace.folder, matters)
                except TooMany:
                    path = self.workspace.short(touch.path)
                    yield Part(park_reason=say("{path} holds too many files to check", path=path))
        yield part._replace(touches=(*part.touches, *found))


def _named(effects: Effects, folder: str) -> Iterator[Touch]:
    """The paths that a tool's arguments name."""
    # Claude Code takes several patterns in one text.
    globs = [
        each for glob in effects.globs for each in (glob if "{" in glob else glob.replace(",", " ")).split()
    ]
    file_filter = FileFilter(ignored=False, only=tuple(glob for glob in globs if not glob.startswith("!")))
    kinds: dict[Access, tuple[str, ...]] = {
        "read": effects.reads,
        "write": effects.writes,
        "search": effects.searches,
        "list": effects.lists,
    }
    for how, paths in kinds.items():
        for path in map(os.path.expanduser, paths):
            whole = how == "write" and os.path.isdir(os.path.join(folder, path))
            yield from touches("remove" if whole else how, path, folder, file_filter)
            for glob in effects.globs if how in ("search", "list") else ():
                yield from touches(how, _start_of(glob), os.path.join(folder, path), file_filter)


def _start_of(glob: str) -> str:
    """The folder below which a pattern's matches lie."""
    names = os.path.expanduser(glob).split("/")
    fixed = next((n for n, name in enumerate(names) if set(name) & set("*?[{")), len(names))
    rest = "/".join(names[fixed:])
    if "{/" in rest or ",/" in rest:
        return "/"
    start = "/".join(names[:fixed]) or ("/" if glob.startswith("/") else "")
    return os.path.join(start, *[".."] * rest.count(".."))


def _because(reason: str, rule: Rule) -> str:
    return say("{reason}: {why}", reason=reason, why=rule.reason) if rule.reason else reason
