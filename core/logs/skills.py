"""How sofagent's skills have done: scores and outcomes from the task logs, and A/B promotions."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from statistics import fmean
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.logs.entries import Query, TaskOutcome
from sofagent_tui.core.logs.latest import latest_promotions, latest_records
from sofagent_tui.core.store.services import Services

MOST_TASKS, MOST_PROMOTIONS = 2000, 50
_SCORE_LINE = re.compile(r"(?im)^[ \t*|-]*skill ?评分\**[ \t]*[:|]\**(.*)")
_SCORE = re.compile(
    r"[ ,;、。|]*(?P<name>[^,;、|]{1,80}?)[ :]*(?:复盘总分|总分|(?<=[ :]))[ :]*"
    r"(?P<score>\d{1,3}(?:\.\d{1,3})?)"
    r"(?: ?/ ?(?P<scale>\d{1,3}))? ?分? *(?=$|[;、。|]|,(?!\d))"
)


class Skill(NamedTuple):
    name: str
    score: float | None
    """The mean of the scores that agents gave themselves."""
    scores: int
    succeeded: int
    tasks: int
    """The tasks that used it and whose outcome is known."""


class Promotion(NamedTuple):
    time: float | None
    candidate: str | None
    replaced: str | None
    wins: int | None
    """Wins in a row. sofagent records no other sample size."""


def read_skills(services: Services) -> tuple[list[Skill], list[Problem]]:
    """Each skill in the newest task records that name one, the best known first."""
    records, problems = latest_records(services, ["tasks"], Query(("skill",), tasks=True), MOST_TASKS)
    scores: dict[str, list[float]] = defaultdict(list)
    outcomes: dict[str, Counter[TaskOutcome]] = defaultdict(Counter)
    unread: dict[str, Problem] = {}
    for entry, gist in records:
        used = set(gist.task.skills if gist.task else ())
        for line in _SCORE_LINE.findall(unicodedata.normalize("NFKC", entry.text)):
            if (scored := _scores_in(line)) is None:
                message = say("'{text}' gives no skill with a score", text=line.strip()[:60])
                unread.setdefault(entry.source, Problem(entry.source, message))
            for name, score in scored or ():
                scores[name].append(score)
                used.add(name)
        if gist.task and gist.task.kind == "task" and gist.task.outcome:
            for name in used:
                outcomes[name][gist.task.outcome] += 1
    skills = [
        Skill(
            name,
            round(fmean(scores[name]), 2) if scores[name] else None,
            len(scores[name]),
            outcomes[name]["ok"],
            outcomes[name].total(),
        )
        for name in {*scores, *outcomes}
    ]
    skills.sort(key=lambda skill: (-max(skill.scores, skill.tasks), skill.name))
    return skills, [*problems, *unread.values()]


def _scores_in(line: str) -> list[tuple[str, float]] | None:
    """The skills and scores in `Skill A 复盘总分 3.8(各维评分:…)`, or None if it cannot be read."""
    line, found = re.sub(r"\([^()]*\)|\*", "", line).strip(" |"), []
    while line.strip(" ,;、。|-?") not in ("", "无", "未记录", "未评分"):
        if not (match := _SCORE.match(line)) or match["name"].strip() in ("", "复盘", "总分", "复盘总分"):
            return None
        # sofagent's own scale is 5. Scores on another are kept apart, as their mean would say nothing.
        scale = f" (/{match['scale']})" if match["scale"] not in (None, "5") else ""
        found.append((match["name"].strip() + scale, float(match["score"])))
        line = line[match.end() :]
    return found


def read_promotions(services: Services) -> list[Promotion]:
    """The newest A/B promotions, the latest first."""
    promotions = []
    for notice in reversed(latest_promotions(services, MOST_PROMOTIONS)):
        parts = (part.partition(": ") for part in notice.text.split(" · ")[1:])
        facts = {label.replace(" ", "").lower(): value.strip("`") for label, _colon, value in parts}
        wins = re.fullmatch(r"(\d{1,9}) ?次?", facts.get("连续胜出次数", ""))
        promotions.append(
            Promotion(
                notice.time, facts.get("候选skill"), facts.get("原skill"), int(wins[1]) if wins else None
            )
        )
    return promotions
