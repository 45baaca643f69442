"""Parses a shell line into commands, by the grammar in bash's manual.

It never stops at a mistake: it notes a flaw and reads on, so that what follows is still judged. A spelling
that zsh would take apart differently is a flaw too.
"""

from __future__ import annotations

import re

from sofagent_tui.core.policy.shell.lexer import OPERATORS, Lexer
from sofagent_tui.core.policy.shell.tree import (
    QUOTE,
    Array,
    Command,
    Either,
    Redirect,
    Script,
    Word,
    literal,
    restored,
)

_CLOSING_WORDS = ("then", "elif", "else", "fi", "do", "done", "esac", "}")
_OPENING_WORDS = ("{", "if", "while", "until", "for", "select", "case", "function", "[[")
_JOINS = {";": ";", "&": ";", "&&": "&&", "||": "||", "|": "|", "|&": "|"}
_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">")


class Parser(Lexer):
    def __init__(self, text: str, script: Script) -> None:
        super().__init__(text, script)
        self._heredocs: list[Redirect] = []
        """Those whose text starts after the next line break."""
        self._enclosed = False

    def commands(self) -> list[Command]:
        found = self.until("")[0]
        self.flaw(self._heredocs)
        return found

    def enclosed_commands(self) -> list[Command]:
        outer, start = (self._heredocs, self._enclosed), self.at
        self._heredocs, self._enclosed = [], True
        found = self.until(")")[0]
        self.flaw(self._heredocs or outer[0] and "\n" in self.text[start : self.at])
        self._heredocs, self._enclosed = outer
        return found

    def until(self, *closers: str) -> tuple[list[Command], str]:
        """The commands up to one of the closers, and that closer. An empty one is the end of the text."""
        found: list[Command] = []
        self.script.lists.append(found)
        joined_by, ended = ";", True
        while True:
            ended |= self.blanks(lines=True)
            token = self.token()
            if self.at >= len(self.text) or token and token in closers:
                self.at += len(token)
                self.flaw(joined_by != ";" or token not in closers)
                return found, token
            if token in _CLOSING_WORDS or token in OPERATORS and token != "(":
                self.flaw()
                self.at += len(token)
                continue
            self.flaw(not ended)
            found.append(command := self.command(joined_by))
            self.blanks()
            token = self.token()
            joined_by, ended, command.background = _JOINS.get(token, ";"), token in _JOINS, token == "&"
            self.at += len(token) if ended else 0

    def blanks(self, lines: bool = False) -> bool:
        """Passes blanks and comments, and with `lines` line breaks too. Returns whether it passed one."""
        broke = False
        while True:
            if self.sees(" ", "\t"):
                self.at += 1
            elif self.sees("\\\n"):
                self.at += 2
            elif self.sees("#"):
                self.take(r"[^\n]*")
            elif lines and self.sees("\n"):
                self.at, broke = self.at + 1, True
                while self._heredocs:
                    self._heredoc(self._heredocs.pop(0))
            else:
                return broke

    def command(self, joined_by: str) -> Command:
        command = Command(joined_by)
        while True:
            if self.accept("!"):
                command.negated = not command.negated
            elif not (self.sees("time") and self.take(r"time(?: +-p)?[ \t]*(?=\(|(?:[{!]|for|while|if)\s)")):
                break
        if (token := self.token()) in _OPENING_WORDS or token == "(":
            from sofagent_tui.core.policy.shell.compound_syntax import read_compound

            read_compound(self, command, token)
        self._words_and_redirects(command)
        if len(command.words) == 1 and command.kind == "simple" and self.sees("(") and self.peek(r"\( *\)"):
            from sofagent_tui.core.policy.shell.compound_syntax import read_function

            read_function(self, command, command.words.pop())
        return command

    def _words_and_redirects(self, command: Command) -> None:
        while True:
            self.blanks()
            if self._redirect(command, ""):
                continue
            if command.kind != "simple" and not self.token()[:1].isdecimal() or not (word := self.word()):
                return
            text = literal(word)
            if text.isascii() and text.isdecimal() and not self.sees("&") and self._redirect(command, text):
                # To zsh, only one digit can be a descriptor.
                command.words += [[Either("", text)]] if len(text) > 1 and command.kind == "simple" else []
                continue
            if self.sees("(") and isinstance(word[-1], str) and re.fullmatch(r"\w+\+?=", text):
                self.at += 1
                word.append(Array(self.words(lines=True)))
                self.flaw(not self.accept(")") or self.peek(r"[^\s;&|)]"))
            # `{name}>file` sets a variable. To zsh a `}` closes a group wherever it stands.
            self.flaw(command.kind != "simple" or text[:1] == "{" and self.sees("<", ">"))
            self.flaw(self.groups and _closes_a_brace(word))
            # To a plain `sh`, `a &>f b` is two commands.
            self.script.needs_bash |= bool(command.redirects) and command.redirects[-1].operator[0] == "&"
            command.words.append(word)

    def _redirect(self, command: Command, descriptor: str) -> bool:
        """Reads a redirect, if one starts here."""
        if not self.sees("<", ">", "&>") or self.sees("<(", ">("):
            return False
        # To zsh `<1-9>` is a pattern, and `>!` is one operator.
        self.flaw(self.sees("<") and self.peek(r"<\d*-\d*>"))
        operator = next(each for each in _REDIRECTS if self.sees(each))
        self.at += len(operator)
        self.flaw(self.sees("\\\n") or ">" in operator and self.sees("!") and self.take("!"))
        self.blanks()
        command.redirects.append(redirect := Redirect(descriptor, operator, self.word()))
        self.flaw(not redirect.target or self.groups and _closes_a_brace(redirect.target))
        if operator in ("<<", "<<-"):
            self._heredocs.append(redirect)
        return True

    def _heredoc(self, redirect: Redirect) -> None:
        """Reads a here-document's text, and puts it in the place of its delimiter."""
        spelt, lines = literal(redirect.target), []
        delimiter, expands, continued = restored(spelt), QUOTE not in spelt, ""
        self.flaw(not spelt)
        while self.at < len(self.text):
            line = self.take(r"[^\n]*\n?").removesuffix("\n")
            line = line.lstrip("\t") if redirect.operator == "<<-" else line
            # Shells disagree on a delimiter in joined lines. Inside `$(`, bash also ends at `EOF)`.
            self.flaw(continued and delimiter in (line, (continued[:-1] + line).lstrip("\t")))
            if self._enclosed and line.startswith(delimiter) and ")" in line:
                self.flaw()
            if line == delimiter:
                break
            lines.append(line + "\n")
            joins = expands and (len(line) - len(line.rstrip("\\"))) % 2
            continued = (continued[:-1] + line)[-len(delimiter) - 200 :] if joins else ""
        else:
            self.flaw()
        text = "".join(lines)
        redirect.target = Parser(text, self.script).quoted() if expands else [QUOTE + text]


def _closes_a_brace(word: Word) -> bool:
    text = "".join(piece for piece in word if isinstance(piece, str))
    return text.count("}") > text.count("{")


def flattened(text: str) -> str:
    """A line with all that nests taken out, for one that is nested too deeply to be parsed."""
    return re.sub(
        r"""[$<>]?\(|[)`"]|\$[{[]|(?<![^\s;&|])(?:\{|if|while|until|for|select|case|function)\s""", ";", text
    )
