"""The entry point. It imports only the command that was asked for."""

from __future__ import annotations

import sys


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["hook"] and not {"-h", "--help"}.intersection(words):
        # It runs before every tool call of every agent: no argument parser, and its own way to fail.
        from sofagent_tui.tui.commands.hook import main as hook

        return hook(words[1:])
    from sofagent_tui.tui.commands.dispatch import dispatch

    return dispatch(words)


if __name__ == "__main__":
    sys.exit(main())
