"""The marks that a word of a command carries where the line does not spell it out."""

VARIABLE, OUTPUT = "\ud900", "\ud901"
"""The value of a variable that the line does not set, and what a command prints."""


def is_known(word: str) -> bool:
    return VARIABLE not in word and OUTPUT not in word


def unmarked(word: str) -> str:
    """The best guess at a word."""
    return word.replace(VARIABLE, "").replace(OUTPUT, "")
