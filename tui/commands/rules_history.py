"""`rules suggest`, `rules accept` and `rules replay`: what the operator's own history says about the
rules."""

from __future__ import annotations

import argparse

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.base.times import parse_duration
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.node.local import LocalNode
from sofagent_tui.core.node.values import state_word
from sofagent_tui.core.policy.choices import PROFILES
from sofagent_tui.core.policy.describing import subject
from sofagent_tui.core.policy.reading import read_policy
from sofagent_tui.core.policy.replaying import replay
from sofagent_tui.core.policy.saving import add_rules, as_rule
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.explain import require_named_settings
from sofagent_tui.tui.commands.output import print_json, print_table, tell
from sofagent_tui.tui.commands.parser import Parser

_SHOWN_CHANGES = 20


def add_history_commands(commands: argparse._SubParsersAction[Parser]) -> None:
    suggest = commands.add_parser("suggest", help=_("show rules that would have saved prompts"))
    suggest.set_defaults(run=_suggest)
    accept = commands.add_parser("accept", help=_("save suggested rules"))
    accept.add_argument("ids", nargs="+", metavar="ID")
    accept.set_defaults(run=_accept)
    again = commands.add_parser("replay", help=_("judge the stored calls again under today's settings"))
    again.add_argument("--profile", choices=PROFILES, help=_("judge under this profile"))
    again.set_defaults(run=_replay)
    for parser in suggest, again:
        parser.add_argument("--since", default="7d", metavar="TIME", help=_("how far back; 7d by default"))


def _suggest(services: Services, args: argparse.Namespace) -> int:
    found = LocalNode(services).suggestions(services.clock() - parse_duration(args.since))
    if args.json:
        print_json([each._asdict() for each in found])
        return 0
    rows = [
        (
            each.id,
            each.prompts,
            services.places.short(each.rule["project"]),
            each.rule.get("tool", "*"),
            subject(as_rule(each.rule)),
        )
        for each in found
    ]
    headings = "ID", say("Approved"), say("Project"), say("Tool"), say("Would pass")
    print_table(
        headings, rows, say("Nothing was approved twice and never denied, so there is no rule to suggest.")
    )
    if found:
        tell(say("'sofagent-tui rules accept ID' saves one. Its command then passes with any arguments."))
    return 0


def _accept(services: Services, args: argparse.Namespace) -> int:
    services.require_writable()
    offered = {each.id: each for each in LocalNode(services).suggestions(0)}
    for unknown in set(args.ids) - offered.keys():
        raise UserError(say("no rule with the id '{id}' is suggested", id=unknown))
    chosen = [offered[each] for each in dict.fromkeys(args.ids)]
    added = add_rules(services.store, [each.rule for each in chosen], operator(), services.clock())
    if args.json:
        print_json([each._asdict() for each in chosen])
    else:
        tell(say("Added {n} {n:rule|rules}.", n=len(added)))
    return 0


def _replay(services: Services, args: argparse.Namespace) -> int:
    require_named_settings(services, args)
    policy = read_policy(services.settings())
    policy = policy._replace(profile=args.profile or policy.profile)
    found = replay(services.store, policy, services.clock() - parse_duration(args.since))
    if args.json:
        changes = [each._replace(reason=mask(each.reason))._asdict() for each in found.changes]
        print_json({**found._asdict(), "changes": changes})
        return 0
    tell(
        say(
            "{calls} {calls:call|calls} cost {before} {before:prompt|prompts}. Under {profile} with today's"
            " rules: {after}. {changed} would go differently.",
            calls=found.calls,
            before=found.prompts_before,
            profile=policy.profile,
            after=found.prompts_after,
            changed=found.changed,
        )
    )
    rows = [
        (c.id, state_word(c.before), state_word(c.after), c.summary) for c in found.changes[:_SHOWN_CHANGES]
    ]
    if rows:
        print_table((say("Id"), say("Was"), say("Would be"), say("Call")), rows, "")
    return 0
