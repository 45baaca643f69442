"""What a command's redirects touch, and what they feed to it."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import LOST, OUTPUT, SOME_OUTPUT, UNRESOLVED, VARIABLE, is_known
from sofagent_tui.core.policy.parts import Access, Part
from sofagent_tui.core.policy.shell.reading import Scope
from sofagent_tui.core.policy.shell.tree import Redirect, Substitution


def redirected(redirects: list[Redirect], expander: Scope, piped: str) -> tuple[str, list[Part]]:
    """The text that a command is fed, and the parts that its redirects are."""
    inputs, parts = [piped] if piped else [], []
    for redirect in redirects:
        first = redirect.target[0] if redirect.target else ""
        if redirect.operator.startswith("<<"):
            text = (expander.value if redirect.operator == "<<<" else expander.text)(redirect.target)
            if VARIABLE in text:
                parts.append(Part(park_reason=UNRESOLVED, effects=("read",)))
            # On another descriptor it may not be what the command reads.
            inputs.append(text if redirect.descriptor in ("", "0") else text + OUTPUT)
        elif redirect.operator == "<" and isinstance(first, Substitution) and first.opener == "<":
            expander.walk.flawed |= len(redirect.target) > 1
            inputs.append(expander.walk.output(first.commands, expander.state) + OUTPUT)
        else:
            parts += _files(redirect, expander)
            inputs += [SOME_OUTPUT] if redirect.operator.startswith("<") else []
    # Bash feeds a command its last input, and zsh all of them.
    return "\n".join(inputs if inputs[1:] and expander.walk.as_zsh() else inputs[-1:]), parts


def _files(redirect: Redirect, expander: Scope) -> list[Part]:
    collector, parts = expander.walk.collector, []
    hows: tuple[Access, ...] = ("read",) if redirect.operator.startswith("<") else ("write",)
    hows = ("read", "write") if redirect.operator == "<>" else hows
    for word in expander.words(redirect.target):
        if redirect.operator.endswith("&") and (word == "-" or len(word) == 1 and word.isdecimal()):
            if word not in "012-":
                collector.park(UNRESOLVED, "read")
            continue
        if LOST in word:
            expander.walk.give_up()
        for how in hows:
            found = collector.touches(how, word, expander.state.folder)
            if not is_known(word):
                blind = how == "write" and word.startswith("…")
                parts.append(Part(found, UNRESOLVED, effects=("unknown" if blind else "read",)))
            elif found:
                path = collector.workspace.short(found[0].path)
                reason = say("it writes to {path}", path=path) if how == "write" else None
                parts.append(Part(found, reason, effects=("read",)))
    return parts
