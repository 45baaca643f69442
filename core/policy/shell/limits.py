"""How much of a line is worked out while an agent waits."""

MAX_LENGTH = 500_000
MAX_COMMANDS = 10_000
"""Each round of a loop counts."""
MAX_FOLDERS = 64
"""That the shell may be in at one point of the line."""
MAX_VALUES = 64
"""That one variable may have at one point of the line."""
MAX_WORDS = 10_000
"""From one pattern, or one pair of braces."""
_MAX_WORK = 400_000

LONGEST = 4_000_000
MAX_SKIMMED = 20_000
MAX_PIECES = 300_000


class TooComplex(Exception):
    """The line is beyond one of the first limits. It is only skimmed for what is refused."""


class Endless(Exception):
    """The line is beyond one of the last three limits, so it cannot even be skimmed. It is refused."""


class Budget:
    """The work that is left for all the expansions of a line. One unit is about one entry of a folder."""

    def __init__(self) -> None:
        self._left = _MAX_WORK

    def spend(self, units: int) -> None:
        self._left -= units
        if units and self._left < 0:
            raise TooComplex
