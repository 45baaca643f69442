"""What bash makes of a word: quotes, variables, substitutions, braces, `~` and globs.

While a word is worked on, characters that quoting has disarmed are kept as lone surrogates, which no real
command holds. A piece whose value is not known leaves a mark in the result.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import OUTPUT, VARIABLE, is_known
from sofagent_tui.core.policy.shell.globs import TooComplex, braces, matches
from sofagent_tui.core.policy.shell.syntax import Command, Source, Span

UNRESOLVED = say("the gate cannot tell what a variable or substitution stands for")
_EMPTY = "\ud902"
_SPECIAL = "*?[]{},~ \t\n.!^-"
_DISARM = {ord(char): 0xD800 + ord(char) for char in _SPECIAL}
_RESTORE = {**{code: char for char, code in _DISARM.items()}, ord(_EMPTY): None}
_DISARM_VALUE = {ord(char): _DISARM[ord(char)] for char in "{},~"}
_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

Run = Callable[[Source, list[Command]], str]
"""Judges the commands of a substitution, and returns what they print."""


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier()


class Expander:
    def __init__(self, source: Source, folder: str, variables: Mapping[str, str], run: Run) -> None:
        self._source, self._text = source, source.text
        self._folder, self._variables, self._run = folder, variables, run

    def words(self, span: Span) -> list[str]:
        whole, words = self._lex(*span), []
        try:
            for choice in braces(whole):
                for field in self._tilde(choice).replace("\t", " ").replace("\n", " ").split(" "):
                    found = matches(field, self._folder, _restored) if is_known(field) else []
                    words += found or ([_restored(field)] if field else [])
        except TooComplex:
            self._source.flawed = True
            words.append(_restored(self._tilde(whole)) + VARIABLE)
        return words

    def value(self, span: Span) -> str:
        """For an assignment or a here-string, which is neither split nor globbed."""
        return _restored(self._tilde(self._lex(*span)))

    def heredoc(self, delimiter: Span, body: Span) -> str:
        literal = self._text[delimiter[0]] in "'\"\\"
        return self._text[slice(*body)] if literal else _restored(self._quoted(*body, closer="")[0])

    def _lex(self, at: int, end: int) -> str:
        text, pieces, start = self._text, [], at
        while at < end:
            char = text[at]
            if char == "\\":
                self._source.flawed |= at + 1 == end
                piece, at = text[at + 1 : at + 2].strip("\n").translate(_DISARM), at + 2
            elif char == "'":
                close = self._closing("'", at + 1, end)
                piece, at = _EMPTY + text[at + 1 : close].translate(_DISARM), close + 1
            elif char == '"':
                piece, at = self._quoted(at + 1, end, '"')
            elif text.startswith("$'", at):
                piece, at = self._escapes(at + 2, end)
            elif char in "$`":
                piece, at = self._expansion(at, end, False)
                piece = piece.translate(_DISARM_VALUE)
            elif char in "<>" and (inner := self._source.substitution(at)):
                self._run(self._source, inner[0])
                self._source.flawed |= at != start or inner[1] != end
                piece, at = "/dev/stdin", inner[1]
            else:
                # To zsh, `=name` is the path of a program.
                program = char == "=" and at == start and text[at + 1 : end][:1].isalpha()
                self._source.flawed |= char in ";&|<>()\n\r" or char == "#" and at == start or program
                piece, at = char, at + 1
            pieces.append(piece)
        return "".join(pieces)

    def _quoted(self, at: int, end: int, closer: str) -> tuple[str, int]:
        text, pieces = self._text, [_EMPTY]
        while at < end and (char := text[at]) != closer:
            if char == "\\" and at + 1 < end and text[at + 1] in "$`\\\n" + closer:
                piece, at = text[at + 1].strip("\n"), at + 2
            elif char in "$`":
                piece, at = self._expansion(at, end, True)
            else:
                piece, at = char, at + 1
            pieces.append(piece)
        self._source.flawed |= bool(closer) and at >= end
        return "".join(pieces).translate(_DISARM), at + 1

    def _escapes(self, at: int, end: int) -> tuple[str, int]:
        """`$'…'`. Shells agree only on its plainest escapes, so the rest is a guess."""
        close = self._closing("'", at, end)
        body = self._text[at:close]
        self._source.flawed |= not re.fullmatch(r"(?:[^\\]|\\[ntr\\])*", body)
        body = re.sub(r"\\(x[2-7][0-9a-fA-F]|0[4-7][0-7]|1[0-7]{2}|.)", _unescaped, body)
        return _EMPTY + body.translate(_DISARM), close + 1

    def _expansion(self, at: int, end: int, quoted: bool) -> tuple[str, int]:
        """What starts with `$` or a backquote. Whatever is too clever is a flaw, and is read on for more."""
        text, source = self._text, self._source
        if text[at] == "`":
            close = self._closing("`", at + 1, end)
            source.flawed |= "\\" in text[at:close]
            nested = Source(text[at + 1 : close])
            printed = self._run(nested, nested.commands())
            source.flawed |= nested.flawed
            return printed, close + 1
        after = text[at + 1 : min(at + 2, end)]
        if after == "(" and text[at + 2 : at + 3] != "(" and (inner := source.substitution(at)):
            source.flawed |= inner[1] > end
            return self._run(source, inner[0]), inner[1]
        if after == "?":
            return "…" + OUTPUT, at + 2
        start = stop = at + 1 + (after == "{")
        while stop < end and text[stop] in _NAME:
            stop += 1
        name, following = text[start:stop], text[stop : min(stop + 1, end)]
        if is_name(name) and after == "{" and following == "}":
            return self._variable(name), stop + 1
        if is_name(name) and after != "{":
            # Braces and a joined line can lengthen the name; to zsh, `[` starts a subscript.
            source.flawed |= following == "[" or not quoted and following in ("{", ",", "}")
            source.flawed |= text.startswith("\\\n", stop)
            return self._variable(name), stop
        if not after or quoted and after not in _NAME + "({[@*#$!-\\~=^+":
            return "$", at + 1
        if quoted and after == "\\" and text[at + 2 : at + 3] != "\n":
            return "$", at + 1
        source.flawed = True
        if is_name(name):
            # `${HOME:-…}` is most likely the variable's value.
            close = text.find("}", stop, end)
            if close > 0 and not set(text[stop:close]) & set("(`"):
                return self._variable(name) + VARIABLE, close + 1
        return "…" + VARIABLE, at + 1

    def _variable(self, name: str) -> str:
        if name in self._variables:
            return self._variables[name]
        if name in ("HOME", "PWD"):
            return self._folder if name == "PWD" else os.path.expanduser("~")
        self._source.outside_variables.append(name)
        # The agent's shell need not have our environment, but a guess is enough to find what is refused.
        value = os.environ.get(name, "")
        return (value if value.startswith("/") or name in ("USER", "LOGNAME") else "…") + VARIABLE

    def _closing(self, quote: str, at: int, end: int) -> int:
        close = self._text.find(quote, at, end)
        self._source.flawed |= close < 0
        return end if close < 0 else close

    def _tilde(self, word: str) -> str:
        name, equals, value = word.partition("=")
        if equals and is_name(name) and "~" in value:
            return (
                name
                + "="
                + ":".join(self._tilde(each) if each[:1] == "~" else each for each in value.split(":"))
            )
        user, slash, rest = word.partition("/")
        if not user.startswith("~") or not user.isprintable():
            return word
        home = self._variable("HOME") if user == "~" else os.path.expanduser(user)
        return (home + VARIABLE if home == user else home).translate(_DISARM) + slash + rest


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) == 1:
        return {"n": "\n", "t": "\t", "r": "\r"}.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "x" else int(code, 8))


def _restored(word: str) -> str:
    return word.translate(_RESTORE)
