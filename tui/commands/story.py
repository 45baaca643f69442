"""`sessions show`: a session's story, for the terminal, as Markdown or as JSON."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from sofagent_tui.core.base.i18n import _
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.nodes import reach
from sofagent_tui.tui.commands.output import print_json, tell, warn


def add_show(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help=_("its id, ours or the vendor's"))
    parser.add_argument("--format", choices=("text", "md"), default="text", help=_("md is Markdown"))
    parser.add_argument("--find", default="", metavar="WORDS", help=_("only the steps that mention these"))
    parser.set_defaults(run=_show)


def _show(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.tui.story import markdown, plain_text, whole_story

    story, steps = whole_story(reach(services, args).node, args.session, args.find)
    if args.json:
        if story.problem:
            warn(story.problem)
        head = {"id": story.id, "name": story.name, "task": story.task, "problem": story.problem}
        print_json({**head, "steps": [step.as_json() for step in steps]})
        return 0
    pieces: Iterator[str] = (markdown if args.format == "md" else plain_text)(story, steps)
    for piece in pieces:
        tell(piece)
    return 0
