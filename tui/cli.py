"""The entry point. It imports only the command that was asked for."""

from __future__ import annotations

import gc
import os
import sys


def main(argv: list[str] | None = None) -> int:
    # Loading makes many objects and next to no garbage: Python's own pace of looking for it slows a start.
    # Old objects get their turn sooner, or a long run would keep their garbage for hours.
    gc.set_threshold(50_000, 2, 2)
    words = sys.argv[1:] if argv is None else argv
    if words[:1] == ["hook"] and not {"-h", "--help"}.intersection(words):
        # It runs before every tool call of every agent: no argument parser, and its own way to fail.
        from sofagent_tui.tui.commands.hook import main as hook

        code = hook(words[1:])
        if argv is None:
            # The reply is out and the store is closed. Taking the interpreter apart would add a tenth.
            os._exit(code)
        return code
    if words in (["status"], ["status", "--json"]):
        # A status bar runs it every few seconds.
        from sofagent_tui.tui.commands.status import quickly

        if quickly(as_json="--json" in words):
            return 0 if argv is not None else os._exit(0)
    from sofagent_tui.tui.commands.dispatch import dispatch

    return dispatch(words)


if __name__ == "__main__":
    sys.exit(main())
