"""The guided setup: agents, a profile, the change, their rules, a test call, and what is left to do."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from textual.widget import Widget

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.connect import guided
from sofagent_tui.core.connect.guided import Joining
from sofagent_tui.core.connect.survey import Survey, survey
from sofagent_tui.core.connect.trial import Progress, Trial
from sofagent_tui.core.policy import importing
from sofagent_tui.core.policy.choices import Profile
from sofagent_tui.core.policy.profiles import SUMMARIES, TRUSTS, chosen_profile
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.tui.dialogs.common import Choose, Confirm, Option, Show
from sofagent_tui.tui.live import if_different
from sofagent_tui.tui.requests import Request
from sofagent_tui.widgets.blocks import Block, Heading, Indented, fields, paragraphs
from sofagent_tui.widgets.diff import patch_blocks
from sofagent_tui.widgets.meters import marked
from sofagent_tui.widgets.records import Column, RecordList
from sofagent_tui.widgets.text import Line, Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_TONES = {"pass": "ok", "park": "warn", "refuse": "bad"}


def connect_dialog(panel: Panel) -> Dialog:
    """The first step. Each step opens the next."""
    panel.services.require_writable()
    return _Agents()


def _title(step: int, words: str) -> str:
    return say("Setup {step}/5 · {title}", step=step, title=words)


class _Agents(Show):
    """The agents that were found, each with a box that is ticked at first."""

    DEFAULT_CSS = "_Agents RecordList { height: auto; max-height: 10; }"

    def __init__(self) -> None:
        super().__init__(_title(1, say("Which agents?")), [Span(say("reading…"), "dim")], say("next"))
        self._connected: list[str] = []
        self._unticked: set[str] = set()
        self.list = RecordList[str](None, [Column(most=40), Column()], self._cells, str)

    def parts(self) -> Iterable[Widget]:
        return self.page, self.list

    def boxes(self) -> list[Widget]:
        return [self.list]

    def on_mount(self) -> None:
        places = self.panel.services.places
        self.panel.requests.read(lambda: survey(places), self._show)

    def _show(self, found: Survey) -> None:
        self._connected = found.connected
        self.list.show(found.installed)
        key = self.panel.actions["dialog.read_on"].key
        names = ", ".join(map(connect.title, connect.VENDORS))
        words: list[Block] = [
            say("Their tool calls will go through the gate. You see the change to their settings first."),
            Span(say("{key} ticks or unticks one.", key=key), "dim"),
        ]
        none: list[Block] = [
            say("No agent was found. For any other program, see 'ask' and 'mcp'."),
            Span(say("These were looked for: {names}.", names=names), "dim"),
        ]
        self.page.show([*words, ""] if found.installed else none)
        self.panel.redraw()

    def _cells(self, vendor: str) -> tuple[Line, Line]:
        box = "[ ] " if vendor in self._unticked else "[x] "
        state = say("connected already") if vendor in self._connected else ""
        return box + connect.title(vendor), Span(state, "dim")

    def offers(self, verb: str) -> bool:
        return bool(self.list.items) if verb == "confirm" else super().offers(verb)

    def why_not(self, verb: str) -> str | None:
        none_ticked = verb == "confirm" and self._unticked.issuperset(self.list.items)
        return say("Tick at least one agent.") if none_ticked else None

    def do_read_on(self) -> None:
        if vendor := self.list.selected:
            self._unticked ^= {vendor}
            self.list.show(list(self.list.items))

    def do_confirm(self) -> None:
        vendors = [vendor for vendor in self.list.items if vendor not in self._unticked]
        self.finish(_Setup(self.panel, vendors).choose_profile)


class _Setup:
    """The steps that follow the choice of agents. Nothing is written before the third is confirmed."""

    _profile: Profile

    def __init__(self, panel: Panel, vendors: list[str]) -> None:
        self._panel, self._services, self._vendors = panel, panel.services, vendors
        self._agents: list[Joining] = []

    def choose_profile(self) -> Request:
        """It starts at the profile that is set, or else at the first."""

        def offer(chosen: Profile | None) -> None:
            words = [
                say("The profile decides which calls wait for you. It holds for every agent."),
                "",
                *fields(*((profile, TRUSTS[profile]) for profile in SUMMARIES)),
                "",
            ]
            options = [Option(profile, profile, summary) for profile, summary in SUMMARIES.items()]
            title, start = _title(2, say("Choose a profile")), list(SUMMARIES).index(chosen or "balanced")
            self._panel.open(Choose(title, words, say("show the change"), options, self._plan, start=start))

        return self._panel.requests.read(lambda: chosen_profile(self._services), offer)

    def _plan(self, profile: Profile) -> Request:
        def job() -> tuple[list[Joining], list[Block]]:
            planned = guided.plan(self._services, self._vendors)
            return planned, [block for each in planned for block in _change_blocks(each)]

        self._profile = profile
        return self._panel.requests.read(job, lambda result: self._show_change(*result))

    def _show_change(self, planned: list[Joining], blocks: list[Block]) -> None:
        def carry_out() -> Request:
            return self._panel.requests.change(
                lambda: guided.carry_out(self._services, planned, self._profile), self._offer_rules
            )

        title, profile = _title(3, say("The change")), self._profile
        if all(each.failure for each in planned):
            return self._panel.open(Show(title, blocks))
        chosen = say("The profile will be {profile}. {trusts}", profile=profile, trusts=TRUSTS[profile])
        large = any(each.edits for each in planned)
        self._panel.open(Confirm(title, [chosen, "", *blocks], say("connect"), carry_out, large))

    def _offer_rules(self, agents: list[Joining]) -> None:
        self._agents, found = agents, [rule for each in agents for rule in each.rules]
        if not (n := len(importing.new_rules(found))):
            return self._offer_test()

        def save() -> Request:
            return self._panel.requests.change(
                lambda: importing.save(self._services, found),
                lambda added: self._offer_test(say("Added {n} {n:rule|rules}.", n=added)),
            )

        def decline() -> None:
            self._agents = [_with_import_note(each) for each in agents]
            self._offer_test()

        title = _title(4, say("Import {n} {n:rule|rules} of their own?", n=n))
        dialog = Confirm(title, _proposal_blocks(self._panel, found), say("import"), save, large=True)
        dialog.on_cancel = decline
        self._panel.open(dialog)

    def _offer_test(self, news: str = "") -> None:
        if not (vendor := next((each.vendor for each in self._agents if not each.failure), None)):
            return self._conclude()
        words = say(
            "A test call will go through the hook of {agent}, and wait for you in Approvals as a real one"
            " does. Whatever you answer, nothing runs.",
            agent=connect.title(vendor),
        )
        blocks: list[Block] = [marked("ok", news), "", words] if news else [words]
        dialog = Confirm(_title(5, say("A test call")), blocks, say("send"), lambda: self._test(vendor))
        dialog.on_cancel = self._conclude
        self._panel.open(dialog)

    def _test(self, vendor: str) -> None:
        panel, trial = self._panel, Trial(self._services, vendor)

        def show(progress: Progress) -> None:
            if progress.ending:
                panel.live.unfollow(follower)
                self._conclude(marked("ok" if progress.worked else "bad", progress.ending), "")
            elif progress.parked:
                keys = {
                    verb: panel.actions[f"approvals.{verb}"].key for verb in ("approve", "confirm", "deny")
                }
                panel.tell(
                    say(
                        "The test call is here. {approve} and {confirm} approves it, {deny} denies it.",
                        **keys,
                    )
                )

        panel.go("approvals", reveal=trial.call_id)
        follower = panel.live.follow(if_different(trial.progress), show, tick=0.25)

    def _conclude(self, *first: Block) -> None:
        blocks = [*first, *(block for each in self._agents for block in _ending_blocks(each))]
        if all(each.failure for each in self._agents):
            return self._panel.open(Show(say("No agent was connected"), blocks))
        if self._profile == "watch":
            blocks.append(
                say("Then give an agent a task. Its calls show in Sessions and Logs, and none waits.")
            )
        else:
            blocks.append(
                say(
                    "Then give an agent a task. When it wants to push or install, say, it waits in Approvals."
                )
            )
        blocks.append(Span(say("To take an agent off the gate: sofagent-tui disconnect NAME"), "dim"))
        self._panel.open(Show(say("What is left to do"), blocks))


def _with_import_note(agent: Joining) -> Joining:
    n = len(importing.new_rules(agent.rules))
    return agent.with_note(importing.how_to_import(agent.vendor, n)) if n else agent


def _change_blocks(agent: Joining) -> list[Block]:
    title = connect.title(agent.vendor)
    if agent.failure:
        return [Heading(title), marked("bad", say("It is left out: {cause}", cause=agent.failure)), ""]
    diff = [block for edit in agent.edits for block in patch_blocks(edit.diff())]
    return [Heading(title), *(diff or [say("{agent} is connected already.", agent=title)]), ""]


def _ending_blocks(agent: Joining) -> list[Block]:
    title = connect.title(agent.vendor)
    if agent.failure:
        return [Heading(title), marked("bad", agent.failure), ""]
    notes = agent.notes or [say("{agent} is connected already.", agent=title)]
    return [Heading(title), *(block for note in notes for block in paragraphs(note)), ""]


def _proposal_blocks(panel: Panel, found: Sequence[importing.Proposal]) -> list[Block]:
    blocks: list[Block] = []
    for (file, repository), group in groupby(found, lambda each: each.offer[:2]):
        origin = importing.origin(panel.services.places.short(file), repository)
        blocks.append(Span(origin, "warn bold" if repository else "bold"))
        for each in group:
            tone = _TONES[each.offer.rule["action"]] if each.offer.rule and each.status == "new" else "dim"
            blocks += [Indented(each.offer.original, "  "), Indented(Span(each.in_words(), tone), "    → ")]
        blocks.append("")
    return blocks
