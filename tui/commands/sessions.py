"""`sessions`, and its `say`, `answer`, `stop`, `resume` and `seen`. Its `show` is in `story`."""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Sequence

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.times import short_time
from sofagent_tui.core.node.sessions import Session
from sofagent_tui.core.node.values import on_host
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.nodes import gather, reach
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
    found = gather(services, args, lambda at: at.node.sessions(args.all, "all"))
    if args.json:
        found.rows = sorted(found.rows, key=lambda row: row[1].started_at - row[0].ahead)
        return found.print_json(Session.as_json)
    rows: list[Sequence[object]] = []
    for at, session in sorted(found.rows, key=lambda row: row[1].need):
        cells = _cells(session, at.now)
        rows += [cells, *([*[""] * (len(cells) - 1), line] for line in _lines_below(session))]
    headings = "ID", say("Agent"), say("State"), say("Last seen"), say("Project"), say("Cost"), say("Task")
    print_table(
        headings, rows, say("No session has been seen. To gate an agent: sofagent-tui connect claude")
    )
    return found.code


def _cells(session: Session, now: float) -> Sequence[object]:
    spent = session.spending and session.spending.spent
    unseen = session.state == "done" and session.unseen
    state = say("{state}, not seen", state=session.state_word) if unseen else session.state_word
    own = session.id, session.name, state, short_time(session.last_seen, now)
    place = on_host(session.host, session.place) or None
    return *own, place, spent and spent.cost_text, session.task and _line(session.task)


def _lines_below(session: Session) -> Iterator[str]:
    """What a session asks, its subagents and its queued messages."""
    for question in session.asks.questions if session.asks else ():
        yield f"? {_line(question.text)}"
        yield from (f"  {_line(choice)}" for choice in question.described())
        if question.several:
            yield "  " + _("You may choose several, such as 1,2.")
    yield from (f"└ {_line(each)}" for each in session.subagents)
    yield from (_("queued: {text}", text=_line(m.text)) for m in session.messages if not m.delivered_at)


def _line(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"


def _say(services: Services, args: argparse.Namespace) -> int:
    sent = reach(services, args).node.say(args.session, " ".join(args.words))
    if args.json:
        print_json(sent._asdict())
    else:
        tell(sent.outlook)
    return 0


def _answer(services: Services, args: argparse.Namespace) -> int:
    (node := reach(services, args).node).answer_question(args.session, args.answers)
    session = node.session(args.session)
    return _report(args, session, say("{name} has your answer.", name=session.name))


def _stop(services: Services, args: argparse.Namespace) -> int:
    denied = (node := reach(services, args).node).stop_session(args.session)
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
    resumed = (node := reach(services, args).node).resume_session(args.session)
    session = node.session(args.session)
    if not resumed:
        return _report(args, session, say("{name} was not stopped.", name=session.name))
    return _report(args, session, say("{name} may make calls again.", name=session.name))


def _seen(services: Services, args: argparse.Namespace) -> int:
    (node := reach(services, args).node).mark_seen(args.session)
    session = node.session(args.session)
    return _report(args, session, say("{name} is marked as seen.", name=session.name))


def _report(args: argparse.Namespace, session: Session, words: str) -> int:
    if args.json:
        print_json(session.as_json())
    else:
        tell(words)
    return 0
