"""What a parsed line is made of: commands, their words, and the pieces of a word.

In a piece of text, the characters that quoting has disarmed are kept as lone surrogates, which no real
command holds.
"""

from __future__ import annotations

from typing import Literal

QUOTE = "\ud902"
"""Stands where a quote or a backslash stood, so that `""` is still a word and `"a"=1` is no assignment."""
_DISARM = {ord(char): 0xD800 + ord(char) for char in "*?[]{},~.!^-="}
_RESTORE = {**{code: char for char, code in _DISARM.items()}, ord(QUOTE): None}


class Parameter:
    """`$name`, or `${…}`: a prefix, the name, an `[index]`, an operator and its operand."""

    def __init__(self, name: str, quoted: bool, braced: bool = False) -> None:
        self.name, self.quoted, self.braced = name, quoted, braced
        self.prefix = self.operator = ""
        self.index: Word | None = None
        self.operand: Word = []
        self.replacement: Word = []


class Substitution:
    """Commands inside a word. The opener is `$` for `$(…)` and backquotes, or else `<` or `>`."""

    def __init__(self, opener: str, commands: list[Command], quoted: bool) -> None:
        self.opener, self.commands, self.quoted = opener, commands, quoted


class Arithmetic:
    def __init__(self, expression: Word) -> None:
        self.expression = expression


class Array:
    """The `(a b)` of `name=(a b)`."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words


class Either:
    """Text that bash and zsh read differently."""

    def __init__(self, bash: str, zsh: str) -> None:
        self.bash, self.zsh = bash, zsh


Piece = str | Parameter | Substitution | Arithmetic | Array | Either
Word = list[Piece]
Kind = Literal["simple", "(", "{", "if", "while", "until", "for", "select", "case", "function", "[[", "(("]


class Redirect:
    def __init__(self, descriptor: str, operator: str, target: Word) -> None:
        self.descriptor, self.operator = descriptor, operator
        self.target = target
        """For a here-document, its text."""


class Command:
    def __init__(self, joined_by: str) -> None:
        self.joined_by = joined_by
        """The operator before it: `;`, `&&`, `||` or `|`."""
        self.kind: Kind = "simple"
        self.name = ""
        """That of a function, or of a loop's variable."""
        self.words: list[Word] = []
        self.bodies: list[list[Command]] = []
        """The lists of commands between its keywords."""
        self.redirects: list[Redirect] = []
        self.negated = self.background = False


class Script:
    """What was noticed while a line was parsed."""

    def __init__(self) -> None:
        self.flawed = False
        """It is no valid bash, or another shell would take it apart differently."""
        self.needs_bash = False
        """A plain `sh` would take it apart differently."""
        self.lists: list[list[Command]] = []
        """Each list of commands, however deep it stands."""
        self.pieces = 0


def disarmed(text: str) -> str:
    return text.translate(_DISARM)


def restored(text: str) -> str:
    return text.translate(_RESTORE)


def literal(word: Word) -> str:
    """The text of a word that holds no expansion, with its quoting. Empty for any other."""
    return word[0] if len(word) == 1 and isinstance(word[0], str) else ""


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()
