"""`sessions`, and its `say`, `answer`, `stop`, `resume` and `seen`. Its `show` is in `story`."""

from __future__ import annotations

import argparse
from collections.abc import Sequence

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell
from sofagent_tui.tui.commands.parser import Parser
from sofagent_tui.tui.commands.story import add_show

_SHOWN = 70


def add_sessions(parser: Parser) -> None:
    parser.add_argument("--all", action="store_true", help=_("also those that are older than a day"))
    parser.set_defaults(run=_list)
    commands = parser.add_subparsers(metavar="COMMAND")
    story = _("show its story: prompts, replies, calls and decisions")
    add_show(commands.add_parser("show", help=story, description=story))
    parsers = {}
    for name, run, purpose in (
        ("say", _say, _("send the agent a message")),
        ("answer", _answer, _("answer the agent's question")),
        ("stop", _stop, _("deny this session's calls until it is resumed")),
        ("resume", _resume, _("let a stopped session go on")),
        ("seen", _seen, _("mark its finished turn as seen")),
    ):
        parsers[name] = commands.add_parser(name, help=purpose, description=purpose)
        parsers[name].add_argument("session", metavar="SESSION", help=_("its id, ours or the vendor's"))
        parsers[name].set_defaults(run=run)
    parsers["say"].add_argument("words", metavar="TEXT", nargs="+")
    parsers["answer"].add_argument(
        "answers",
        metavar="ANSWER",
        nargs="+",
        help=_("one for each question: any text, or a choice's number"),
    )


def _list(services: Services, args: argparse.Namespace) -> int:
    found, now = LocalNode(services).sessions(args.all, "all"), services.clock()
    if args.json:
        print_json([each.as_json() for each in sorted(found, key=lambda each: each.started_at)])
        return 0
    print_table(
        ("ID", say("Agent"), say("State"), say("Last seen"), say("Project"), say("Cost"), say("Task")),
        [row for each in found for row in _rows(each, now)],
        say("No session has been seen. To gate an agent: sofagent-tui connect claude"),
    )
    return 0


def _rows(session: Session, now: float) -> list[Sequence[object]]:
    """A session's row, and below it what it asks, its subagents and its queued messages."""
    below = []
    for question in session.asks.questions if session.asks else ():
        below.append(f"? {_line(question.text)}")
        below += (f"  {n}. {_line(choice)}" for n, choice in enumerate(question.choices, 1))
    below += (f"└ {_line(each)}" for each in session.subagents)
    below += (_("queued: {text}", text=_line(m.text)) for m in session.messages if not m.delivered_at)
    own = [session.id, session.name, session.state_word, short_time(session.last_seen, now)]
    spent = session.spending and session.spending.spent
    cells = [*own, session.place or None, spent and spent.cost_text]
    return [[*cells, session.task and _line(session.task)], *([*[""] * len(cells), each] for each in below)]


def _line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"


def _say(services: Services, args: argparse.Namespace) -> int:
    sent = LocalNode(services).say(args.session, " ".join(args.words))
    if args.json:
        print_json(sent._asdict())
    else:
        tell(sent.outlook)
    return 0


def _answer(services: Services, args: argparse.Namespace) -> int:
    (node := LocalNode(services)).answer_question(args.session, args.answers)
    session = node.session(args.session)
    return _report(args, session, say("{name} has your answer.", name=session.name))


def _stop(services: Services, args: argparse.Namespace) -> int:
    denied = (node := LocalNode(services)).stop_session(args.session)
    session = node.session(args.session)
    words = say(
        "{name} is stopped, and {n} parked {n:call was|calls were} denied. To let it go on:"
        " sofagent-tui sessions resume {id}",
        name=session.name,
        n=denied,
        id=session.id,
    )
    return _report(args, session, words)


def _resume(services: Services, args: argparse.Namespace) -> int:
    resumed = (node := LocalNode(services)).resume_session(args.session)
    session = node.session(args.session)
    if not resumed:
        return _report(args, session, say("{name} was not stopped.", name=session.name))
    return _report(args, session, say("{name} may make calls again.", name=session.name))


def _seen(services: Services, args: argparse.Namespace) -> int:
    (node := LocalNode(services)).mark_seen(args.session)
    session = node.session(args.session)
    return _report(args, session, say("{name} is marked as seen.", name=session.name))


def _report(args: argparse.Namespace, session: Session, words: str) -> int:
    if args.json:
        print_json(session.as_json())
    else:
        tell(words)
    return 0
