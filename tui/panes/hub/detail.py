"""What the Hub shows of one template or deployment."""

from __future__ import annotations

from collections.abc import Iterable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.hub.check import failures
from sofagent_tui.core.hub.filling import text_in
from sofagent_tui.core.hub.preview import source_label, values_text
from sofagent_tui.core.hub.status import Listed, State
from sofagent_tui.core.hub.template import README
from sofagent_tui.core.sofagent.workflow import Node, Workflow
from sofagent_tui.widgets.blocks import Block, Heading, Indented, fields, paragraphs
from sofagent_tui.widgets.graph import Vertex, graph_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.text import Line, Span, joined

MAX_PROBLEMS = 100
MAX_README = 100_000


def marked_line(tone: str, text: str) -> Block:
    return Indented(text, [*marked(tone), " "])


def problem_blocks(problems: Iterable[Problem]) -> list[Block]:
    blocks = [marked_line("bad" if problem.level == "fail" else "warn", problem.text) for problem in problems]
    more = [Span(say("and {n:,} more", n=len(blocks) - MAX_PROBLEMS), "dim")]
    return [*blocks[:MAX_PROBLEMS], *more] if len(blocks) > MAX_PROBLEMS else blocks


def state_line(item: Listed) -> Line:
    words = list(item.state.words) if item.state else []
    words += [("bad", say("broken template"))] if failures(item.checked.problems) else []
    return joined((marked(tone, word) for tone, word in words), "  ")


def graph_page(places: Places, item: Listed) -> list[Block]:
    found, state = item.found, item.state
    # What is deployed is what agents run, so that is what is drawn.
    workflow = (state and state.workflow) or item.checked.workflow
    about = joined([item.about("name"), item.about("version")])
    blocks: list[Block] = [[Span(span.text, "bold") for span in about]] if about else []
    blocks += [*paragraphs(item.about("description")), ""] if item.about("description") else []
    state_fields = _state_fields(places, state) if state else []
    source = source_label(places, found.source, found.commit) if found else Span(say("not at hand"), "dim")
    blocks += fields((say("Source"), source), *state_fields)
    invalid = (
        [problem._replace(file=places.short(problem.file)) for problem in state.invalid] if state else []
    )
    problems = [*invalid, *item.checked.problems]
    parts = [
        (say("Problems"), problem_blocks(problems)),
        (say("Nodes as deployed") if state and state.workflow else say("Nodes"), _graph(workflow)),
    ]
    for title, part in parts if failures(problems) else reversed(parts):
        blocks += ["", Heading(title), *part] if part else []
    return blocks


def _state_fields(places: Places, state: State) -> list[tuple[str, Line | None]]:
    origin, unenforced, deployed = state.origin, state.unenforced, None
    if origin:
        deployed = joined([origin.version, full_time(origin.at), origin.who, (origin.commit or "")[:10]])
    return [
        (say("State"), joined((marked(tone, word) for tone, word in state.words), "  ")),
        (say("Deployed"), deployed),
        (say("Folder"), places.short(state.folder)),
        (say("Changed here"), ", ".join(state.drifted) or None),
        (say("Active workflow"), places.short(state.active) if state.active else None),
        (say("Not enforced"), Span(unenforced.why, "warn") if unenforced else None),
        (say("Fix"), unenforced.fix if unenforced else None),
        (say("Values"), (values_text(origin) or None) if origin else None),
    ]


def _graph(workflow: Workflow | None) -> list[Block]:
    if not workflow:
        return []
    ends: dict[str, list[str]] = {}
    for link in workflow.links:
        ends.setdefault(link.start, []).append(link.end)
    return graph_blocks([_vertex(node, ends.get(node.id, [])) for node in workflow.nodes])


def _vertex(node: Node, ends: list[str]) -> Vertex:
    title = [Span(node.name or node.id, "bold"), Span(f"  {node.id}" if node.name else "", "dim")]
    reads = Span(say("every page"), "warn") if node.include is None else ", ".join(node.include)
    details: list[tuple[str, Line]] = [
        (say("does"), ", ".join(node.actions) or Span(say("no actions"), "warn")),
        (say("reads"), reads or Span(say("no page"), "dim")),
    ]
    details += [(say("except"), ", ".join(node.exclude))] if node.exclude else []
    return Vertex(node.id, title, details, ends)


def readme_page(item: Listed, width: int) -> list[Block]:
    # The Markdown parser is slow to import, and the first screen does not need it.
    from sofagent_tui.widgets.markdown import markdown_blocks

    entry = item.template.files.get(README) if item.template else None
    if not (text := text_in(entry) if entry else None):
        return [Span(say("There is no README to show."), "dim")]
    cut = [marked_line("warn", say("The rest is too long to show."))] if len(text) > MAX_README else []
    return [*markdown_blocks(text[:MAX_README], width), *cut]
