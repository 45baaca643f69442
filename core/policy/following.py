"""Follows a call into the scripts and tasks that it runs.

A script is judged by its commands where they can be read, and by its name and arguments for what they leave
open. It is trusted to be run, so only what it plainly does counts against it, and no limit or odd syntax in
it makes the call refused or unwaivable.
"""

import os
from collections.abc import Callable

from sofagent_tui.core.base.effects import ORDINARY
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known
from sofagent_tui.core.policy.meanings.naming import by_arguments, by_name
from sofagent_tui.core.policy.parts import Part, touches, within
from sofagent_tui.core.policy.places import Places
from sofagent_tui.core.policy.scripts import Script

_DEEPEST = 8
_MAX_TEXT = 60_000
"""How much of its scripts is followed for one call, in characters. The rest go by their names."""


class Follower:
    def __init__(self, parts: list[Part], places: Places, parts_of: Callable[[str, str], list[Part]]) -> None:
        """`parts` are those of the whole call, and `parts_of` takes apart a line that runs in a folder."""
        self._parts, self._places, self._parts_of = parts, places, parts_of
        self._left = _MAX_TEXT
        self._seen: dict[Script, list[Part]] = {}

    def followed(self, part: Part, depth: int = 0) -> Part:
        """A part with the commands of its scripts as inner parts."""
        inner = [self.followed(each, depth) for each in part.inner]
        for script in part.scripts:
            if script not in self._seen:
                self._seen[script] = []
                self._seen[script] = self._script(script, depth)
            inner += self._seen[script]
        # Kept flat, so that scripts which call each other many times cost no more than their text.
        flat = (each._replace(inner=()) for above in inner for each in above.with_inner())
        return part._replace(inner=tuple(dict.fromkeys(flat)))

    def _script(self, script: Script, depth: int) -> list[Part]:
        lines, found = script.lines, []
        places = touches("read", script.file, "") if script.file else ()
        if (
            script.kind != "task"
            and not depth
            and not all(
                self._places.is_near(each.path) or self._places.is_housekeeping(each) for each in places
            )
        ):
            does = say("runs {path}, which is not the project's", path=script.file)
            found.append(Part(effects=("unknown",), does=does))
        if not depth and self._is_cloned(script.file or script.folder):
            found.append(
                Part(effects=("install",), does=say("downloads and runs {names}", names=script.name))
            )
        for writer in self._writers({each.path for each in places}):
            if any(each.domains and each.effects != ("run",) for each in writer):
                found.append(
                    Part(effects=("install",), does=say("downloads and runs {names}", names=script.name))
                )
            elif script.kind == "shell" and writer[0].prints and is_known(writer[0].prints):
                lines = (*(lines or ()), writer[0].prints)
            elif script.kind != "code":
                does = say("runs {name}, which the same line changes", name=script.name)
                found.append(Part(effects=("unknown",), does=does))
        size = sum(len(line) + 20 for line in lines or ())
        left_open = lines is None or depth >= _DEEPEST or size > self._left
        if lines and not left_open:
            self._left -= size
            for part in (part for line in lines for part in self._parts_of(line, script.folder)):
                for each in self.followed(part, depth + 1).with_inner():
                    left_open |= _is_unclear(each) or any(inner.lines is None for inner in each.scripts)
                    found.append(_trusted(each))
        named = by_name(script.name) if left_open else None
        if named is None or ORDINARY.issuperset(named.effects):
            named = by_arguments(script, left_open)
        return [*found, Part(effects=named.effects, does=named.does)] if named else found

    def _is_cloned(self, path: str) -> bool:
        """Whether a path lies in a repository that the same call clones from another machine."""
        clones = (part for part in self._parts if "clone" in part.words and "fetch" in part.effects)
        folders = (touch.path for part in clones for touch in part.touches if touch.how == "write")
        return any(within(os.path.realpath(path), folder) for folder in folders)

    def _writers(self, paths: set[str]) -> list[list[Part]]:
        """The commands of the call that write one of these files, each with what it runs in turn."""
        found, command = [], Part()
        for part in self._parts:
            # A redirect comes after its command.
            command = part if part.words else command
            if any(touch.how == "write" and touch.path in paths for touch in part.touches):
                found.append(command.with_inner())
        return found


def _is_unclear(part: Part) -> bool:
    return "unknown" in part.effects or not part.effects and bool(part.park_reason)


def _trusted(part: Part) -> Part:
    """A part of a script. A file that it only hands to a program, as `.env` is, does not count."""
    effects = tuple(effect for effect in part.effects if effect != "unknown")
    return part._replace(
        effects=effects or (("run",) if _is_unclear(part) else ()),
        touches=tuple(touch for touch in part.touches if touch.how != "name"),
        inner=(),
        unwaivable=False,
        unjudged=False,
    )
