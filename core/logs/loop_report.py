"""sofagent's loop of inspecting, noting failures and improving skills, for the panel and the command."""

from __future__ import annotations

from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import full_time, iso
from sofagent_tui.core.logs.skills import Promotion, Skill, read_promotions, read_skills
from sofagent_tui.core.sofagent.failure_ledger import Failure, read_failures
from sofagent_tui.core.sofagent.schedules import Schedule, read_schedules
from sofagent_tui.core.store.services import Services

FEW = 5
"""Fewer samples than this are said to be few."""


class Item(NamedTuple):
    name: str
    facts: list[str]
    warns: bool = False


class Part(NamedTuple):
    title: str
    items: list[Item]
    empty: str
    """What would fill it."""


class LoopReport(NamedTuple):
    schedules: list[Schedule]
    failures: list[Failure]
    skills: list[Skill]
    promotions: list[Promotion]
    problems: list[Problem]

    def as_json(self) -> dict[str, object]:
        return {
            "schedules": [
                {**each._asdict(), "last_success": iso(each.last_success), "due": iso(each.due)}
                for each in self.schedules
            ],
            "failures": [{**each._asdict(), "last": iso(each.last)} for each in self.failures],
            "skills": [each._asdict() for each in self.skills],
            "promotions": [{**each._asdict(), "time": iso(each.time)} for each in self.promotions],
        }

    def parts(self) -> list[Part]:
        """The report in words."""
        return [
            Part(
                say("Schedules"),
                list(map(_schedule, self.schedules)),
                say("None. They appear once sofagent's daemon has run."),
            ),
            Part(
                say("Failure ledger"),
                list(map(_failure, self.failures)),
                say("Empty. sofagent's loop notes here what was wrong with an agent's output."),
            ),
            Part(say("Skill scores"), list(map(_skill, self.skills)), say("No task log names a skill.")),
            Part(
                say("A/B results"), list(map(_promotion, self.promotions)), say("No skill has been promoted.")
            ),
        ]


def read_loop(services: Services) -> LoopReport:
    schedules, of_schedules = read_schedules(services.places, services.clock())
    failures, of_failures = read_failures(services.places)
    skills, of_skills = read_skills(services)
    problems = [*of_schedules, *of_failures, *of_skills]
    return LoopReport(schedules, failures, skills, read_promotions(services), problems)


def schedule_state(schedule: Schedule) -> str:
    last, due = full_time(schedule.last_success), full_time(schedule.due)
    if schedule.missed is None:
        return say("no file records a run")
    if schedule.missed:
        return say("{n:,} {n:run|runs} missed since {time}", n=schedule.missed, time=last)
    return say("ran {last}, next by {due}", last=last, due=due)


def _schedule(schedule: Schedule) -> Item:
    state = say("{place}: {message}", place=schedule.every, message=schedule_state(schedule))
    return Item(schedule.name, [state], bool(schedule.missed))


def _failure(failure: Failure) -> Item:
    counts = say(
        "{n:,} {n:time|times} in {skills:,} {skills:skill or run|skills or runs}, last {time}",
        n=failure.records,
        skills=failure.skills,
        time=full_time(failure.last),
    )
    advice = [say("Advice: {text}", text=failure.advice)] if failure.advice else []
    return Item(failure.mode, [counts, *filter(None, failure.reason.split("\n")), *advice])


def _sampled(text: str, size: int) -> str:
    return say("{text} (few samples)", text=text) if size < FEW else text


def _skill(skill: Skill) -> Item:
    facts = []
    if skill.score is not None:
        mean = say(
            "mean self-score {score} from {n:,} {n:score|scores}", score=f"{skill.score:g}", n=skill.scores
        )
        facts.append(_sampled(mean, skill.scores))
    if skill.tasks:
        share = say("{ok:,} of {n:,} {n:task|tasks} succeeded", ok=skill.succeeded, n=skill.tasks)
        facts.append(_sampled(share, skill.tasks))
    return Item(skill.name, facts)


def _promotion(promotion: Promotion) -> Item:
    replaced = say("replaced {name}, {time}", name=promotion.replaced or "?", time=full_time(promotion.time))
    wins: str = say("sample size unknown")
    if promotion.wins is not None:
        wins = _sampled(say("{n:,} {n:win|wins} in a row", n=promotion.wins), promotion.wins)
    return Item(promotion.candidate or "?", [replaced, wins])
