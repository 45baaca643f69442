"""Reads the words of a shell line: their quotes, and the expansions inside them."""

from __future__ import annotations

import re
from itertools import groupby

from sofagent_tui.core.policy.shell.limits import MAX_PIECES, Endless
from sofagent_tui.core.policy.shell.tree import (
    QUOTE,
    Arithmetic,
    Command,
    Either,
    Parameter,
    Piece,
    Script,
    Substitution,
    Word,
    disarmed,
)

OPERATORS = (";;&", ";;", ";&", ";|", "&&", "||", "|&", ";", "&", "|", "(", ")")
_BARE = re.compile(r"[^ \t\n;&|<>()]{1,9}")
_DEEPEST_SUM = 100
_PLAIN = re.compile(r"""[^ \t\n;&|<>()\\'"$`]+""")


class Lexer:
    """The half of the parser that reads words. `syntax.Parser` adds the commands."""

    def __init__(self, text: str, script: Script) -> None:
        self.text, self.script, self.at = text, script, 0
        self.groups = 0
        """How many `{` are open."""

    def enclosed_commands(self) -> list[Command]:
        """The commands from here up to a `)`."""
        raise NotImplementedError

    def commands(self) -> list[Command]:
        """The commands of the whole text."""
        raise NotImplementedError

    def until(self, *closers: str) -> tuple[list[Command], str]:
        """The commands up to one of the closers, and that closer."""
        raise NotImplementedError

    def command(self, joined_by: str) -> Command:
        raise NotImplementedError

    def blanks(self, lines: bool = False) -> bool:
        """Passes what stands between words."""
        raise NotImplementedError

    def flaw(self, found: object = True) -> None:
        self.script.flawed |= bool(found)

    def sees(self, *starts: str) -> bool:
        return self.text.startswith(starts, self.at)

    def peek(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern, re.DOTALL).match(self.text, self.at)

    def take(self, pattern: str) -> str:
        """The text here that a pattern matches, which is then passed. Empty if there is none."""
        if not (found := self.peek(pattern)):
            return ""
        self.at = found.end()
        return found[0]

    def token(self) -> str:
        """The operator here or else the start of the word, which is enough to tell a keyword."""
        if bare := _BARE.match(self.text, self.at):
            return bare[0]
        return "" if self.sees("&>") else next((each for each in OPERATORS if self.sees(each)), "")

    def accept(self, token: str) -> bool:
        """Passes a token, if it is the next."""
        self.blanks()
        if found := self.token() == token:
            self.at += len(token)
        return found

    def words(self, lines: bool = False) -> list[Word]:
        """The words up to the next operator."""
        found: list[Word] = []
        while True:
            self.blanks(lines)
            if not (word := self.word()):
                return found
            found.append(word)

    def word(self) -> Word:
        """The word that starts here. Empty at a blank or an operator."""
        pieces: Word = []
        while True:
            if plain := _PLAIN.match(self.text, self.at):
                self.at = plain.end()
                pieces.append(plain[0])
            elif self.sees("<(", ">("):
                self.flaw(pieces and not str(pieces[-1]).endswith("="))
                self.at += 2
                pieces.append(Substitution(self.text[self.at - 2], self.enclosed_commands(), True))
            elif self.sees("\\", "'", '"', "$", "`"):
                pieces += self._special()
            else:
                return self._whole(pieces)

    def quoted(self, closer: str = "") -> Word:
        """What stands in double quotes or, with no closer, in a here-document."""
        pieces: Word = [QUOTE]
        while self.at < len(self.text):
            if closer and self.sees(closer):
                self.at += 1
                return self._whole([*pieces, QUOTE])
            if self.sees("$", "`"):
                pieces += self._expansion(True, closer)
            elif self.sees("\\$", "\\`", "\\\\", "\\\n", "\\" + (closer or "$")):
                self.at += 2
                pieces.append(QUOTE + self.text[self.at - 1].strip("\n"))
            else:
                pieces.append(disarmed(self.take(r'.[^"\\$`]*')))
        self.flaw(closer)
        return self._whole(pieces)

    def arithmetic(self) -> Word | None:
        """The expression of the `((…))` that starts here. None if these are two subshells."""
        depth, start = 0, self.at + 2
        for token in re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*+"|[()]""").finditer(self.text, start):
            self._count(1)
            depth += (token[0] == "(") - (token[0] == ")")
            if depth > _DEEPEST_SUM:
                raise RecursionError
            if depth < 0:
                if not self.text.startswith("))", token.start()):
                    return None
                self.at = token.start() + 2
                return self._expression(self.text[start : token.start()])
        return None

    def _expression(self, text: str) -> Word:
        word = type(self)(text, self.script).quoted()
        # What looks more like commands than like a sum may be run as commands.
        self.flaw(any(re.search(r"['\\]|\w\s+\w|\s#", piece) for piece in word if isinstance(piece, str)))
        return word

    def _count(self, pieces: int) -> None:
        self.script.pieces += pieces
        if self.script.pieces > MAX_PIECES:
            raise Endless

    def _whole(self, pieces: Word) -> Word:
        """A word with its neighbouring pieces of text joined."""
        self._count(len(pieces))
        if len(pieces) < 2:
            return pieces
        word: Word = []
        for is_text, run in groupby(pieces, lambda piece: isinstance(piece, str)):
            alike = list(run)
            word += ["".join(map(str, alike))] if is_text else alike
        return word

    def _special(self) -> Word:
        """What a quote, a backslash, a `$` or a backquote starts, outside double quotes."""
        if self.sees("$'"):
            from sofagent_tui.core.policy.shell.escapes import unescaped

            body = self.take(r"\$'(?:[^'\\]|\\.)*+")[2:]
            self.flaw(not self.take("'"))
            self.script.needs_bash |= "\\'" in body
            bash, zsh = (QUOTE + disarmed(text) + QUOTE for text in unescaped(body))
            return [bash if bash == zsh else Either(bash, zsh)]
        if self.sees("$", "`"):
            return self._expansion(False, "")
        char, self.at = self.text[self.at], self.at + 1
        if char == '"':
            return self.quoted('"')
        if char == "'":
            body = self.take("[^']*")
            self.flaw(not self.take("'"))
            return [QUOTE + disarmed(body) + QUOTE]
        self.flaw(not (escaped := self.take(".")))
        return [] if escaped == "\n" else [QUOTE + disarmed(escaped)]

    def _expansion(self, quoted: bool, closer: str) -> Word:
        if self.sees("`"):
            body = self.take(r"`(?:[^`\\]|\\.)*+")[1:]
            self.flaw(not self.take("`"))
            inner = type(self)(re.sub(rf"\\([$`\\{closer}])", r"\1", body), self.script)
            return [Substitution("$", inner.commands(), quoted)]
        self.at += 1
        if self.sees("((") and (expression := self.arithmetic()) is not None:
            return [Arithmetic(expression)]
        if self.take(r"\("):
            return [Substitution("$", self.enclosed_commands(), quoted)]
        if self.take(r"\{"):
            return [self._braced(quoted)]
        if old_style := self.take(r"\[[^][]*\]"):
            self.script.needs_bash = True
            return [Arithmetic(self._expression(old_style[1:-1]))]
        # These are zsh's `$=name`, `$~name`, `$#name` and their like. A joined line can hide any expansion.
        self.flaw(self.peek(r"[=~^+#]+[\w{@*$]|\[|\w*\\\n"))
        if name := self.take(r"[A-Za-z_][A-Za-z_0-9]*|[0-9@*#?$!-]"):
            # Bash expands braces first, and they can lengthen the name.
            self.flaw(not quoted and self.peek(r"\{|(?:,[^\s{}]*)?\}[\w{]"))
            return [Parameter(name, quoted)]
        if not quoted and self.sees('"'):
            return [Either("", "$")]
        # To zsh, any letter can be part of a name.
        return [Either("$" + name, "")] if (name := self.take(r"\w+")) else ["$"]

    def _braced(self, quoted: bool) -> Piece:
        """What follows `${`."""
        prefix = self.take(r"[#!](?=[\w@*])")
        found = Parameter(self.take(r"[A-Za-z_][A-Za-z_0-9]*|[0-9]+|[@*#?$!-]"), quoted, braced=True)
        found.prefix = prefix
        if self.take(r"\["):
            found.index = self._operand("]}", quoted, False)
            self.flaw(not self.take(r"\]"))
        found.operator = self.take(r":?[-=+?]|##?|%%?|/[/#%]?|\^\^?|,,?|[@*]|:(?![#|*^/]|:=)")
        # Anything else is an error to bash, and to zsh a flag such as `${(e)name}`, which runs the value.
        self.flaw(not found.name or not (found.operator or self.sees("}")))
        is_pattern = found.operator[:1] in ("#", "%", "/")
        found.operand = self._operand("/}" if found.operator[:1] == "/" else "}", quoted, is_pattern)
        if self.take("/"):
            found.replacement = self._operand("}", quoted, True)
        self.flaw(not self.take(r"\}"))
        return found

    def _operand(self, closers: str, quoted: bool, is_pattern: bool) -> Word:
        """A word inside `${…}`, in which blanks and operators are only text."""
        pieces: Word = []
        while self.at < len(self.text) and not self.sees(*closers):
            if quoted and self.sees("'", "$'"):
                # Shells disagree on whether these quote here, which matters unless the text is plain.
                plain = self.peek(r"""\$?'(?:[^}'"$`\\]|\\[a-z])*'""")
                self.flaw(not plain)
                pieces += (
                    self._special() if plain and is_pattern else [self.take(plain and "[$]?'[^']*'" or ".")]
                )
            elif self.sees("$", "`"):
                pieces += self._expansion(quoted, "")
            elif self.sees("\\", "'", '"'):
                pieces += self._special()
            else:
                # Zsh pairs braces, where bash stops at the first. Outside quotes, `(` may start commands.
                self.flaw(self.sees("{") and not self.peek(r"\{[\w :,]*\}\}"))
                self.flaw(self.sees("(") and not quoted and not is_pattern)
                self.flaw(self.sees("<(", ">(", "=(") and not quoted)
                pieces.append(self.take(r".\w*"))
        return self._whole(pieces)
