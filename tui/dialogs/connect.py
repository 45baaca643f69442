"""Connecting an agent from the panel: choose it and a profile, confirm the change, and import its rules."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.connect.survey import survey
from sofagent_tui.core.policy import importing
from sofagent_tui.core.policy.choices import Profile
from sofagent_tui.core.policy.profiles import SUMMARIES, TRUSTS, chosen_profile, save_profile
from sofagent_tui.tui.dialogs.base import Dialog
from sofagent_tui.tui.dialogs.common import Choose, Confirm, Option, Show
from sofagent_tui.widgets.blocks import Block, Indented, fields, paragraphs
from sofagent_tui.widgets.diff import patch_blocks
from sofagent_tui.widgets.text import Span

if TYPE_CHECKING:
    from sofagent_tui.tui.app import Panel

_TONES = {"pass": "ok", "park": "warn", "refuse": "bad"}


def connect_dialog(panel: Panel) -> Dialog:
    found = survey(panel.services.places)
    if not found.unconnected:
        every = say("Every agent that was found is connected.")
        raise UserError(
            every
            if found.installed
            else say("No agent was found. For any other program, see 'ask' and 'mcp'.")
        )
    options = [Option(vendor, connect.title(vendor)) for vendor in found.unconnected]
    words = [say("Its tool calls will go through the gate. You see the change to its settings first."), ""]
    return Choose(
        say("Connect an agent"), words, say("next"), options, lambda v: panel.open(_profile_dialog(panel, v))
    )


def _profile_dialog(panel: Panel, vendor: str) -> Dialog:
    """It starts at the profile that is set, or else at the first."""
    options = [Option(profile, profile, summary) for profile, summary in SUMMARIES.items()]
    words = [
        say("The profile decides which calls wait for you. It holds for every agent."),
        "",
        *fields(*((profile, TRUSTS[profile]) for profile in SUMMARIES)),
        "",
    ]
    return Choose(
        say("Choose a profile"),
        words,
        say("show the change"),
        options,
        lambda profile: _preview(panel, vendor, profile),
        start=list(SUMMARIES).index(chosen_profile(panel.services) or "balanced"),
    )


def _preview(panel: Panel, vendor: str, profile: Profile) -> None:
    def apply() -> None:
        save_profile(panel.services, profile)
        done = connect.connect(panel.services, vendor)
        panel.live.wake()
        _offer_import(panel, vendor, done.notes)

    edits = connect.connect(panel.services, vendor, dry_run=True).edits
    diff = [block for edit in edits for block in patch_blocks(edit.diff())]
    chosen = say("The profile will be {profile}. {trusts}", profile=profile, trusts=TRUSTS[profile])
    title = say("Connect {agent}?", agent=connect.title(vendor))
    panel.open(Confirm(title, [chosen, "", *diff], say("connect"), apply, large=True))


def _offer_import(panel: Panel, vendor: str, notes: list[str]) -> None:
    """Whatever the answer, the last dialog follows, with the `notes` on what is left to do."""
    agent, services = connect.title(vendor), panel.services

    def conclude(*first: str) -> None:
        blocks: list[Block] = [block for note in (*first, *notes) for block in (*paragraphs(note), "")]
        undo = say("To undo it: sofagent-tui disconnect {vendor}", vendor=vendor)
        panel.open(Show(say("{agent} is connected", agent=agent), [*blocks, undo]))

    try:
        found = importing.proposals(services, vendor) if vendor in importing.IMPORTABLE else []
    except EXPECTED as error:
        return conclude(say("Its own rules cannot be imported: {cause}", cause=cause(error)))
    if not (n := len(importing.new_rules(found))):
        return conclude()
    dialog = Confirm(
        say("Import {n} {n:rule|rules} from {agent}?", n=n, agent=agent),
        _proposal_blocks(panel, found),
        say("import"),
        lambda: conclude(say("Added {n} {n:rule|rules}.", n=importing.save(services, found))),
        large=True,
    )
    dialog.on_cancel = lambda: conclude(importing.how_to_import(vendor, n))
    panel.open(dialog)


def _proposal_blocks(panel: Panel, found: list[importing.Proposal]) -> list[Block]:
    blocks: list[Block] = []
    for (file, repository), group in groupby(found, lambda each: each.offer[:2]):
        origin = importing.origin(panel.services.places.short(file), repository)
        blocks.append(Span(origin, "warn bold" if repository else "bold"))
        for each in group:
            tone = _TONES[each.offer.rule["action"]] if each.offer.rule and each.status == "new" else "dim"
            blocks += [Indented(each.offer.original, "  "), Indented(Span(each.in_words(), tone), "    → ")]
        blocks.append("")
    return blocks
