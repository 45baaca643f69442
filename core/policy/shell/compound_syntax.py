"""Parses the commands that hold other commands: groups, conditions, loops and functions."""

from __future__ import annotations

from sofagent_tui.core.policy.shell.lexer import Lexer
from sofagent_tui.core.policy.shell.tree import Arithmetic, Command, Parameter, Word, is_name, literal


def read_compound(parser: Lexer, command: Command, opener: str) -> None:
    """Fills in a command that starts with this keyword or bracket."""
    if parser.sees("((") and (expression := parser.arithmetic()) is not None:
        command.kind, command.words = "((", [[Arithmetic(expression)]]
        parser.script.needs_bash = True
        return
    parser.at += len(opener)
    if opener == "(":
        parser.flaw(parser.sees("\\\n("))
        command.kind, command.bodies = "(", [parser.until(")")[0]]
    elif opener == "{":
        parser.groups += 1
        command.kind, command.bodies = "{", [parser.until("}")[0]]
        parser.groups -= 1
    elif opener in ("while", "until"):
        command.kind = "while" if opener == "while" else "until"
        command.bodies = [parser.until("do")[0], parser.until("done")[0]]
    elif opener in ("for", "select"):
        command.kind = "for" if opener == "for" else "select"
        _for(parser, command)
    elif opener == "function":
        parser.blanks()
        read_function(parser, command, parser.word())
    else:
        {"if": _if, "case": _case, "[[": _test}[opener](parser, command)


def read_function(parser: Lexer, command: Command, name: Word) -> None:
    """Fills in a function's definition, whose name has been read."""
    parser.take(r"[ \t]*\( *\)")
    parser.blanks(lines=True)
    command.kind, command.name, command.bodies = "function", literal(name), [[parser.command(";")]]
    parser.script.lists += command.bodies
    parser.flaw(not command.name or command.bodies[0][0].kind == "simple")


def _if(parser: Lexer, command: Command) -> None:
    """Its bodies are conditions and branches in turn, and last the `else`, which may be empty."""
    command.kind, closer = "if", "elif"
    while closer == "elif":
        condition = parser.until("then")[0]
        branch, closer = parser.until("elif", "else", "fi")
        command.bodies += [condition, branch]
    command.bodies.append(parser.until("fi")[0] if closer == "else" else [])


def _for(parser: Lexer, command: Command) -> None:
    parser.blanks()
    if parser.sees("((") and (expression := parser.arithmetic()) is not None:
        # It is a `while` whose condition works out all three expressions.
        condition = Command(";")
        condition.kind, condition.words = "((", [[Arithmetic(expression)]]
        command.kind, command.bodies = "while", [[condition]]
    else:
        command.name = literal(parser.word())
        parser.flaw(not is_name(command.name))
        parser.blanks(lines=True)
        command.words = parser.words() if parser.accept("in") else [[Parameter("@", quoted=True)]]
    parser.accept(";")
    parser.blanks(lines=True)
    parser.flaw(not parser.accept("do"))
    command.bodies.append(parser.until("done")[0])


def _case(parser: Lexer, command: Command) -> None:
    """Its words are the subject and all the patterns."""
    parser.blanks()
    command.kind, command.words, closer = "case", [parser.word()], ";;"
    parser.blanks(lines=True)
    parser.flaw(not parser.accept("in"))
    while closer not in ("esac", ""):
        parser.blanks(lines=True)
        if parser.accept("esac"):
            return
        parser.accept("(")
        while True:
            command.words += (patterns := parser.words())
            parser.flaw(len(patterns) != 1)
            if not parser.accept("|"):
                break
        parser.flaw(not parser.accept(")"))
        body, closer = parser.until(";;", ";&", ";;&", "esac")
        command.bodies.append(body)


def _test(parser: Lexer, command: Command) -> None:
    """Inside `[[ … ]]` the operators are words."""
    command.kind = "[["
    while True:
        parser.blanks(lines=True)
        if parser.accept("]]"):
            return
        if command.words and literal(command.words[-1]) in ("=~", "==", "!=", "="):
            word = _pattern(parser)
        elif word := parser.word():
            parser.flaw(parser.sees("(") and literal(word) != "!")
        elif operator := parser.take(r"&&|\|\||[()<>]"):
            word, parser.script.needs_bash = [operator], True
        if not word:
            return parser.flaw()
        command.words.append(word)


def _pattern(parser: Lexer) -> Word:
    """The right side of a comparison, in which brackets and `|` are text."""
    word, depth = parser.word(), 0
    while text := parser.take(r"[()| ]" if depth else r"\(|\|(?!\|)"):
        depth += (text == "(") - (text == ")")
        # To zsh, `(#q…)` holds glob qualifiers, which can run a command.
        parser.flaw(parser.sees("#"))
        parser.script.needs_bash = True
        word += [text, *parser.word()]
    parser.flaw(depth)
    return word
