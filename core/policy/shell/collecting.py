"""The parts that have been found in a line so far, and the plain ways to add one."""

from __future__ import annotations

import os

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import unmarked
from sofagent_tui.core.policy.parts import (
    EVERYTHING,
    MAX_PATH,
    Access,
    FileFilter,
    Part,
    Touch,
    touches,
)
from sofagent_tui.core.policy.protected import Protected
from sofagent_tui.core.policy.workspace import Workspace

_STREAMS = ("/dev/null", "/dev/stdin", "/dev/stdout", "/dev/stderr", "")


class Collected:
    def __init__(self, workspace: Workspace, protected: Protected) -> None:
        self.workspace, self._protected = workspace, protected
        self.parts: list[Part] = []

    def park(self, reason: str, *effects: Effect) -> None:
        """Adds a part that `strict` parks.

        With no `effects` it is unknown, so that `balanced` parks it too.
        """
        self.parts.append(Part(park_reason=reason, effects=effects))

    def unclear(self, reason: str, text: str, *effects: Effect) -> None:
        """Parks a piece that we cannot follow, which may therefore hide something that is refused."""
        self.check_mentions(text)
        self.park(reason, *effects)

    def touches(
        self, how: Access, word: str, folder: str, file_filter: FileFilter = EVERYTHING
    ) -> tuple[Touch, ...]:
        guess = unmarked(word)
        if len(guess) > MAX_PATH:
            if how != "name":
                self.unclear(say("it names a path that cannot be resolved"), guess)
            return ()
        # Most bare words that a strange program gets are no paths.
        bare = how == "name" and "/" not in guess and not os.path.lexists(os.path.join(folder, guess))
        return () if guess in _STREAMS or bare else touches(how, guess, folder, file_filter)

    def protected_only(self, word: str, folder: str) -> tuple[Touch, ...]:
        return tuple(touch for touch in self.touches("name", word, folder) if self._protected.refusal(touch))

    def is_stock(self, program: str, folder: str) -> bool:
        """Whether a name means the system's program, and not one that the agent could have written."""
        for entry in os.environ.get("PATH", "/bin").split(":"):
            path = os.path.join(folder, entry, program)
            if os.path.lexists(path) and self.workspace.holds(os.path.realpath(os.path.dirname(path))):
                return False
        return "/" not in program

    def check_mentions(self, text: str) -> None:
        """Makes the line unwaivable if text that we cannot follow names something protected."""
        if name := self._protected.mention(text):
            reason = say("it mentions {name}, and the gate cannot tell what it does with it", name=name)
            self.parts.append(Part(park_reason=reason, unwaivable=True))
