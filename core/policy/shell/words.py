"""What the shell makes of a word: its variables, substitutions, braces, `~` and globs.

A piece whose value is not known leaves a mark in the result. Words are expanded as bash does it. Where zsh
would do otherwise that is noted, and the walk then goes over the line again as zsh.
"""

from __future__ import annotations

import os
import re

from sofagent_tui.core.policy.marks import SOME_NUMBER, SOME_OUTPUT, VARIABLE, is_known, marks_of, unmarked
from sofagent_tui.core.policy.shell.limits import TooComplex
from sofagent_tui.core.policy.shell.reading import Scope
from sofagent_tui.core.policy.shell.tree import (
    QUOTE,
    Arithmetic,
    Array,
    Either,
    Parameter,
    Piece,
    Substitution,
    Word,
    disarmed,
    is_name,
    restored,
)

_SPLIT, _NO_ITEMS = "\ud903", "\ud904"
"""Where a word falls apart into two, and where an empty array stood."""
_DISARM_VALUE = {ord(char): disarmed(char) for char in "{},~="}


class Expander(Scope):
    """Expands the words of one command."""

    def words(self, word: Word) -> list[str]:
        whole = self._joined(word, splits=True)
        try:
            choices = [whole]
            if "{" in whole:
                from sofagent_tui.core.policy.shell.globs import braces

                choices = braces(whole, self.walk.budget)
                # Zsh keeps the empty word of `{,a}`.
                choices = [each or QUOTE * self.walk.as_zsh() for each in choices]
            fields = [field for choice in choices for field in choice.split(_SPLIT)]
            return [each for field in fields for each in self._paths(field)]
        except TooComplex:
            self.walk.give_up()
            return [_text(self._start(field)) + VARIABLE for field in whole.split(_SPLIT)]

    def value(self, word: Word) -> str:
        """A word that is neither split nor globbed, as in an assignment or a here-document."""
        return _text(":".join(map(self._start, self._joined(word, splits=False).split(":"))))

    def text(self, word: Word) -> str:
        """A word in which not even `~` is special."""
        return _text(self._joined(word, splits=False))

    def pattern(self, word: Word) -> str:
        """A word with its quoted pieces still disarmed."""
        return self._joined(word, splits=False).replace(QUOTE, "")

    def _joined(self, word: Word, splits: bool) -> str:
        texts, rest = [], word[::-1]
        while rest:
            piece = rest.pop()
            if isinstance(piece, str):
                texts.append(piece)
            elif isinstance(piece, Parameter):
                texts.append(self._items(self._parameter(piece, rest), piece, splits))
            elif isinstance(piece, Substitution) and piece.opener == "$":
                texts.append(self._items([self.walk.output(piece.commands, self.state)], piece, splits))
            else:
                texts.append(self._other(piece))
        return "".join(texts)

    def _other(self, piece: Piece) -> str:
        if isinstance(piece, Either):
            return piece.zsh if self.walk.as_zsh() else piece.bash
        if isinstance(piece, Substitution):
            self.walk.output(piece.commands, self.state)
            return "/dev/stdin"
        if isinstance(piece, Arithmetic):
            from sofagent_tui.core.policy.shell.arithmetic import work_out

            work_out(self.text(piece.expression), self)
            return SOME_NUMBER
        assert isinstance(piece, Array)
        self.walk.flawed = True
        return " ".join(map(self.value, piece.words)) + SOME_OUTPUT

    def _parameter(self, piece: Parameter, rest: Word) -> list[str]:
        """A parameter's items. `rest` is the rest of its word, backwards, from which zsh may take more."""
        after = rest[-1] if rest and isinstance(rest[-1], str) and not piece.braced else ""
        start = restored(after.partition(QUOTE)[0][:2])
        goes_on = start[:1] == "[" or start[:1] == ":" and start[1:].isalpha() or start[:1] > "\x7f"
        plain = not (goes_on or piece.prefix or piece.operator) and piece.index is None
        if plain and isinstance(value := self.variable(piece.name), str):
            return [value]
        from sofagent_tui.core.policy.shell.parameters import items_of

        items, after_it = items_of(piece, after if goes_on else "", self)
        if goes_on:
            rest[-1] = after_it
        return items

    def _items(self, items: list[str], piece: Parameter | Substitution, splits: bool) -> str:
        """What an expansion yields, as text of a word that is yet to be split and globbed."""
        if not splits:
            return disarmed(" ".join(items)) if piece.quoted else " ".join(items).translate(_DISARM_VALUE)
        if piece.quoted:
            return (QUOTE + _SPLIT + QUOTE).join(map(disarmed, items)) if items else _NO_ITEMS
        text, blanks = _SPLIT.join(items), self.state.value("IFS")
        blanks = unmarked(blanks) if isinstance(blanks, str) else " \t\n"
        split = text.translate(dict.fromkeys(map(ord, blanks), _SPLIT))
        globs = any(char in text for char in "*?[")
        # Zsh splits only what a command prints, and globs neither that nor a variable.
        if (globs or split != text) and self.walk.as_zsh():
            return disarmed(text if isinstance(piece, Parameter) else split)
        self.walk.flawed |= globs and "\\" in text and is_known(text)
        return split.translate(_DISARM_VALUE)

    def _paths(self, field: str) -> list[str]:
        """The words that one field becomes."""
        if not field or _NO_ITEMS in field and not _text(field):
            return []
        field = self._start(field)
        if ("*" in field or "?" in field or "[" in field and "]" in field) and "…" + marks_of(
            field
        ) not in field:
            from sofagent_tui.core.policy.shell.globs import matches

            pattern = unmarked(field).replace(_NO_ITEMS, "").partition("\0")[0]
            hidden = self.walk.globs_dots or "GLOBIGNORE" in self.state.variables
            if found := matches(pattern, self.state.folder, self.walk.budget, hidden):
                return [path + marks_of(field) for path in found]
        # A program sees no more of an argument than what stands before a NUL.
        return [_text(field).partition("\0")[0]]

    def _start(self, word: str) -> str:
        """A word with its leading `~` or, for zsh, its leading `=` expanded."""
        if "~" not in word and "=" not in word:
            return word
        name, equals, value = word.partition("=")
        if equals and is_name(name) and "~" in value:
            return (
                name
                + "="
                + ":".join(self._start(each) if each[:1] == "~" else each for each in value.split(":"))
            )
        bare = word.lstrip(QUOTE + _NO_ITEMS)
        if bare[:1] == "=" and re.match(r"[\w./]", _text(bare[1:])) and self.walk.as_zsh():
            from shutil import which

            program = _text(bare[1:])
            return disarmed(program if "/" in program else which(program) or "=" + program)
        user, slash, rest = bare.partition("/")
        # To bash any quote disarms it, and to zsh only one around the `~` itself.
        if not user.startswith("~") or (bare != word or not user.isprintable()) and not self.walk.as_zsh():
            return word
        return disarmed(self._home(_text(user[1:]))) + slash + rest

    def _home(self, user: str) -> str:
        if not user:
            return "".join(self.variable("HOME"))
        if is_known(user) and (home := os.path.expanduser("~" + user)) != "~" + user:
            return home
        # To zsh, a variable that holds a path is the name of that folder.
        named = "".join(self.variable({"+": "PWD", "0": "PWD", "-": "OLDPWD"}.get(user, user), shown=False))
        return (named if named.startswith("/") else "~" + user) + VARIABLE


def _text(field: str) -> str:
    return restored(field).replace(_NO_ITEMS, "")
