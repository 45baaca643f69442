"""How far to trust a lesson. sofagent computes no such figure: we derive it from the file."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.settings import Section
from sofagent_tui.core.think.wording import CONFIRMED, SELF_ASSESSED, VERIFIED

LessonState = Literal["fresh", "fading", "stale", "undated"]
BaseSource = Literal["sightings", "weight", "confirmed"]

STATES: dict[LessonState, str] = {
    "fresh": say("fresh"),
    "fading": say("fading"),
    "stale": say("stale"),
    "undated": say("undated"),
}


class Scale(NamedTuple):
    """The `think` section of the settings."""

    seen_once: float = 0.3
    seen_twice: float = 0.5
    seen_often: float = 0.7
    confirmed: float = 0.7
    self_assessed: float = 0.3
    decay: float = 0.3
    fresh_days: int = 30
    stale_days: int = 60
    token_budget: int = 2000

    def decay_at(self, idle_days: int | None) -> float:
        """The factor by which confidence has fallen after so many idle days."""
        late = max(0, (idle_days or 0) - self.fresh_days)
        return float(self.decay ** (late / (self.stale_days - self.fresh_days)))

    def state_at(self, idle_days: int | None) -> LessonState:
        if idle_days is None:
            return "undated"
        return (
            "fresh" if idle_days <= self.fresh_days else "fading" if idle_days <= self.stale_days else "stale"
        )


def read_scale(settings: Section) -> Scale:
    section = settings.section("think").only(Scale._fields)

    def whole(key: str) -> int:
        value = section.number(key, Scale._field_defaults[key], 1 if key == "token_budget" else 0, 1e6)
        if value != int(value):
            section.fail(key, say("'{key}' must be {wanted}", key=key, wanted=say("a whole number")))
        return int(value)

    defaults = Scale._field_defaults.items()
    scale = Scale._make(whole(k) if isinstance(v, int) else section.number(k, v, 0, 1) for k, v in defaults)
    if scale.stale_days <= scale.fresh_days:
        section.fail("stale_days", say("'stale_days' must be more than 'fresh_days'"))
    return scale


class Figure(NamedTuple):
    """The terms of a lesson's confidence."""

    base: float
    source: BaseSource
    """What gave the base."""
    discount: float | None
    """The factor for a lesson that only the model vouches for."""
    decay: float

    @property
    def undecayed(self) -> float:
        return self.base if self.discount is None else self.base * self.discount

    @property
    def value(self) -> float:
        return self.undecayed * self.decay


@lru_cache(maxsize=4096)
def figure_of(
    scale: Scale, sightings: int, weight: float | None, tags: frozenset[str], idle_days: int | None
) -> Figure:
    """Works out a lesson's confidence, term by term."""
    ladder = scale.seen_once, scale.seen_twice, scale.seen_often
    source: BaseSource
    base, source = (ladder[min(sightings, 3) - 1], "sightings") if weight is None else (weight, "weight")
    if CONFIRMED in tags and base < scale.confirmed:
        base, source = scale.confirmed, "confirmed"
    unproven = SELF_ASSESSED in tags and VERIFIED not in tags and CONFIRMED not in tags
    return Figure(base, source, scale.self_assessed if unproven else None, scale.decay_at(idle_days))
