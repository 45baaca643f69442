"""Choosing a profile: what each one means to the operator, and saving the choice."""

from __future__ import annotations

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.policy.choices import PROFILES, Profile
from sofagent_tui.core.policy.saving import set_value
from sofagent_tui.core.store.services import Services

SUMMARIES: dict[Profile, str] = {
    "balanced": say("asks about what leaves the machine or cannot be taken back"),
    "strict": say("asks about all but reading and editing in the workspace"),
    "watch": say("records and refuses, and asks about nothing"),
}
"""In the order in which they are offered."""
TRUSTS: dict[Profile, str] = {
    "balanced": say("It trusts the project's code: a test that the agent wrote can do whatever you can."),
    "strict": say("It trusts no code, so each test and build waits for you."),
    "watch": say("It trusts the agent: only refusals and the agent's own prompts stop a call."),
}


def chosen_profile(services: Services) -> Profile | None:
    """None if the operator has yet to choose. The gate is then `strict`."""
    settings = services.settings()
    return settings.choice("profile", PROFILES, "strict") if settings.data.get("profile") else None


def save_profile(services: Services, profile: Profile) -> bool:
    """Returns whether the settings had to be changed."""
    services.require_writable()
    return set_value(services.store, ("profile",), profile, operator(), services.clock())
