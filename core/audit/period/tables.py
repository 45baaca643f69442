"""Sets a period out as tables. Every format is written from these, and all their text is cleaned here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sofagent_tui.core.audit.chains.result import status_word
from sofagent_tui.core.audit.period.gathering import Made, Period, Standing
from sofagent_tui.core.audit.reports.catalog import CATALOG, rule_name
from sofagent_tui.core.audit.reports.report import Report, verdict_word
from sofagent_tui.core.base.effects import effect_phrase
from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.calls.periods import GraveCall
from sofagent_tui.core.calls.records import GATE, MAY_RUN, VENDOR, state_word
from sofagent_tui.core.calls.waivers import Waiver
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.sessions.names import name_of
from sofagent_tui.core.sessions.usage import UsageReport

TONES = {
    **dict.fromkeys(("pass", "intact", "approved"), "ok"),
    **dict.fromkeys(("warn", "doubtful", "waived", "passed", "parked"), "warn"),
    **dict.fromkeys(("fail", "tampered", "denied", "refused"), "bad"),
}
_MOST_FLAWS = 20


class State(NamedTuple):
    """A verdict or a decision: a word, and a tone for the formats that have colour."""

    word: str
    tone: str

    def __str__(self) -> str:
        return self.word


class Dollars(NamedTuple):
    amount: float | None
    """None unless it is the whole cost."""
    text: str

    def __str__(self) -> str:
        return self.text


Cell = str | int | State | Dollars


class Table(NamedTuple):
    name: str
    """The same in every language."""
    title: str
    headings: Sequence[str]
    """Tables share their headings where they can, as the CSV has one column for each heading."""
    rows: list[list[Cell]]
    note: str


def clean(text: str) -> str:
    """Any text as the report holds it: translated, without secrets, and on one visible line."""
    return visible(" ".join(mask(local(text)).splitlines()))


def standing_word(standing: Standing) -> str:
    words = {"unaudited": say("unaudited"), "empty": say("no changes")}
    return local(words.get(standing) or verdict_word(standing))


def tables_of(period: Period, places: Places) -> list[Table]:
    time, commit, state, who, detail = _("Time"), _("Commit"), _("State"), _("Who"), _("Detail")
    title, agent, rule, place, ends = _("Title"), _("Session"), _("Rule"), _("Place"), _("Until")
    usage = _("Input"), _("Output"), _("Cache read"), _("Cache write"), _("Cost")
    unseen = [made for made in period.commits if made.standing == "unaudited"]
    of_commit = {made.judged.report.id: made for made in period.commits if made.judged.report}
    waived = [(report, f) for report in period.reports for f in report.findings if f.waived]
    return [
        _table(
            "findings",
            _("Findings and their fixes"),
            (state, commit, rule, place, detail, _("Fix")),
            _findings(period, of_commit),
        ),
        _table(
            "unaudited",
            _("Commits that no audit saw"),
            (time, commit, who, agent, title),
            ([*_commit_cells(made), made.judged.commit.title] for made in unseen),
            _("They were made with --no-verify, without the hook or elsewhere, or were rebased since."),
        ),
        _table(
            "unchecked",
            _("Rules that could not be checked"),
            (rule, _("Count"), detail),
            _unchecked(period.reports),
            _("The count is of the audits in which they did not run."),
        ),
        _table(
            "waived",
            _("Waived findings"),
            (commit, rule, place, who, ends, _("Reason")),
            (
                [
                    _subject(report, of_commit),
                    _rule(f.rule),
                    f.place,
                    w.who or "",
                    full_time(w.until),
                    w.reason,
                ]
                for report, f in waived
                if (w := f.waived)
            ),
        ),
        _table(
            "excuses",
            _("Waivers of findings in force in the period"),
            (time, rule, place, who, ends, _("Reason")),
            (
                [full_time(e.at), _rule(e.rule), e.path, e.who, full_time(e.ends_at), e.reason]
                for e in period.excuses
            ),
        ),
        _table(
            "calls",
            _("Grave calls, and who decided them"),
            (time, state, who, agent, _("Call"), detail, _("Reason")),
            map(_call_cells, period.calls),
            _("These do more than read, edit and run the project. Old calls that needed nobody are pruned."),
        ),
        _table(
            "waivers",
            _("Waivers of calls"),
            (time, who, ends, _("Call"), detail, _("Count")),
            map(_waiver_cells, period.waivers),
            _("The count is of the further calls that each one let through."),
        ),
        _table(
            "models",
            _("Cost by model"),
            (_("Model"), *usage),
            _usage(period.models),
            _("Costs are estimates at list price, in US dollars. A subscription is billed differently."),
        ),
        _table("days", _("Cost by day"), (time, *usage), _usage(period.days)),
        _table(
            "chains",
            _("Chains of evidence"),
            (title, state, _("Count"), place, detail),
            _chains(period, places),
            _("Each chain on this machine was checked whole, when the report was made."),
        ),
        _table(
            "commits",
            _("Commits and verdicts"),
            (state, time, commit, who, agent, title, rule),
            map(_judged_cells, period.commits),
        ),
        _table(
            "problems",
            _("What could not be read"),
            (detail,),
            ([problem._replace(file=places.short(problem.file)).text] for problem in period.problems),
        ),
    ]


def _table(
    name: str, title: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]], note: str = ""
) -> Table:
    cleaned = [[clean(cell) if isinstance(cell, str) else cell for cell in row] for row in rows]
    return Table(name, title, headings, cleaned, note)


def _state(name: str, word: str) -> State:
    return State(clean(word), TONES.get(name, "dim"))


def _rule(rule: str) -> str:
    return f"{rule} {local(rule_name(rule))}".strip()


def _commit_cells(made: Made) -> list[Cell]:
    commit, maker = made.judged.commit, made.maker
    session = maker.session_name if maker else ""
    if maker and maker.guess:
        session = _("{what} (a guess by time)", what=session)
    return [full_time(commit.time), commit.sha[:12], commit.author, session]


def _judged_cells(made: Made) -> list[Cell]:
    report, word = made.judged.report, standing_word(made.standing)
    if made.judged.in_range and made.standing != "empty":
        word = _("{verdict} (of a range)", verdict=word)
    fired = " ".join(report.fired) if report and made.standing != "empty" else ""
    return [_state(made.standing, word), *_commit_cells(made), made.judged.commit.title, fired]


def _subject(report: Report, of_commit: dict[str, Made]) -> str:
    """What an audit was of."""
    if made := of_commit.get(report.id):
        return (report.range or "") if made.judged.in_range else made.judged.commit.sha[:12]
    if report.trigger == "hook" and report.verdict == "fail":
        return _("stopped by the hook: {title}", title=report.title)
    return _("on no branch: {title}", title=f"{(report.commit or '')[:12]} {report.title}".strip())


def _findings(period: Period, of_commit: dict[str, Made]) -> Iterator[list[Cell]]:
    found = [(report, finding) for report in period.reports for finding in report.standing]
    for report, finding in sorted(found, key=lambda pair: pair[1].level != "fail"):
        fix = about.fix if (about := CATALOG.get(finding.rule)) else ""
        level = _state(finding.level, verdict_word(finding.level))
        yield [level, _subject(report, of_commit), _rule(finding.rule), finding.place, finding.message, fix]


def _unchecked(reports: list[Report]) -> Iterator[list[Cell]]:
    counts = Counter((entry.rule, local(entry.why)) for report in reports for entry in report.unchecked)
    alike: dict[tuple[int, str], list[str]] = {}
    for (rule, why), count in counts.most_common():
        alike.setdefault((count, why), []).append(rule)
    return ([" · ".join(map(_rule, rules)), count, why] for (count, why), rules in alike.items())


def _call_cells(call: GraveCall) -> list[Cell]:
    deciders = {GATE: _("the gate"), VENDOR: _("its user, in the agent's own window")}
    who = deciders.get(call.decided_by or GATE) or call.decided_by or ""
    word = local(state_word(call.state))
    if call.state not in MAY_RUN and call.outcome in ("ok", "failed", "ran"):
        word = _("{state}, yet it ran", state=word)
    return [
        full_time(call.asked_at),
        _state(call.state, word),
        "" if call.state in ("parked", "expired", "abandoned") else who,
        name_of(call.vendor, call.session),
        f"{call.tool} {call.summary}",
        "; ".join(local(effect_phrase(effect)) for effect in call.effects),
        call.why,
    ]


def _waiver_cells(waiver: Waiver) -> list[Cell]:
    start, end = full_time(waiver.created_at), full_time(waiver.revoked_at or waiver.expires_at)
    covers = _("only this call") if waiver.scope == "call" else waiver.label
    return [start, waiver.created_by, end, f"{waiver.tool} {waiver.summary}", covers, waiver.uses]


def _usage(usage: UsageReport) -> Iterator[list[Cell]]:
    for key, spent, _vendor, _task in usage.groups:
        yield [
            key or say("unknown"),
            *spent.tokens,
            Dollars(None if spent.unpriced else spent.cost, local(spent.cost_text)),
        ]


def _chains(period: Period, places: Places) -> Iterator[list[Cell]]:
    for chain in period.chains.chains:
        remarks = [flaw.text for flaw in chain.problems[:_MOST_FLAWS]] + ([chain.note] if chain.note else [])
        if (more := len(chain.problems) - _MOST_FLAWS) > 0:
            remarks.append(say("and {n:,} more", n=more))
        state = _state(chain.status, status_word(chain.status))
        yield [chain.name, state, chain.records, places.short(chain.file), "; ".join(map(local, remarks))]
