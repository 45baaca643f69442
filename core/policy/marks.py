"""The marks that a word of a command carries where the line does not spell it out."""

from sofagent_tui.core.base.i18n import say

VARIABLE, OUTPUT = "\ud900", "\ud901"
"""The value of a variable that the line does not set, and what a command prints."""
SOME_VALUE, SOME_OUTPUT, SOME_NUMBER = "…" + VARIABLE, "…" + OUTPUT, "0" + OUTPUT
"""Pieces of a word at which there is no guessing."""
_LOST = "\ud905"
LOST = "…" + _LOST + VARIABLE
"""The value of a variable that may have too many values to follow."""
UNRESOLVED = say("the gate cannot tell what a variable or substitution stands for")


def is_known(word: str) -> bool:
    return VARIABLE not in word and OUTPUT not in word


def unmarked(word: str) -> str:
    """The best guess at a word."""
    return word.replace(VARIABLE, "").replace(OUTPUT, "").replace(_LOST, "")


def marks_of(word: str) -> str:
    """The marks that a word carries, to be put on what is made from it."""
    return "".join(mark for mark in (_LOST, VARIABLE, OUTPUT) if mark in word)
