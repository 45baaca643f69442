"""`profile`."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.effects import EFFECTS, effect_phrase
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.policy.choices import PROFILES, Profile
from sofagent_tui.core.policy.profiles import SUMMARIES, TRUSTS, save_profile
from sofagent_tui.core.policy.reading import read_policy
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell
from sofagent_tui.tui.commands.parser import Parser


def add_profile(parser: Parser) -> None:
    parser.add_argument("name", nargs="?", choices=PROFILES, help=_("save this profile in the settings"))
    parser.set_defaults(run=_profile)


def profile_words(profile: Profile) -> list[str]:
    summary = say("The profile is {profile}, which {summary}.", profile=profile, summary=SUMMARIES[profile])
    return [summary, TRUSTS[profile]]


def _profile(services: Services, args: argparse.Namespace) -> int:
    if args.name:
        save_profile(services, args.name)
    policy = read_policy(services.settings())
    actions = {effect: policy.action_for(effect) for effect in EFFECTS}
    if args.json:
        print_json({"profile": policy.profile, "effects": actions})
        return 0
    for line in *profile_words(policy.profile), "":
        tell(line)
    rows = [
        (
            effect,
            say("{action} (yours)", action=action) if effect in policy.actions else action,
            effect_phrase(effect),
        )
        for effect, action in actions.items()
    ]
    print_table((say("Effect"), say("Action"), say("A call that")), rows, "")
    return 0
