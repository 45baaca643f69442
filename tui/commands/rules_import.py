"""`rules import`."""

from __future__ import annotations

import argparse
from itertools import groupby

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.policy.describing import as_json, subject
from sofagent_tui.core.policy.importing import IMPORTABLE, offers_of
from sofagent_tui.core.policy.reading import read_policy
from sofagent_tui.core.policy.rules import Rule
from sofagent_tui.core.policy.saving import add_rules as save_rules
from sofagent_tui.core.policy.saving import as_rule, is_among
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.offers import Offer
from sofagent_tui.tui.commands.output import confirm, print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser


def add_import(importer: Parser) -> None:
    importer.add_argument("vendor", choices=IMPORTABLE)
    importer.add_argument("--yes", action="store_true", help=_("add them without asking"))
    importer.add_argument("--dry-run", action="store_true", help=_("only show them"))
    importer.set_defaults(run=_import)


def _import(services: Services, args: argparse.Namespace) -> int:
    known = read_policy(services.settings()).rules
    offers, problems = offers_of(args.vendor, services.places)
    if problems:
        # The file that cannot be read may hold the very `ask` rule that narrows another file's allow.
        raise UserError(problems[0].text)
    new = [offer for offer in offers if _status(offer, known) == "new"]
    if not args.json:
        _show(offers, known)
    for file in dict.fromkeys(offer.file for offer in new if offer.repository):
        warn(say("{file} is the repository's own file, which somebody else may have written", file=file))
    adding = bool(new) and not args.dry_run
    if adding:
        services.require_writable()
        if args.json and not args.yes:
            raise UserError(say("with --json, look with --dry-run and then add --yes"))
        confirm(say("Add {n} {n:rule|rules} to {file}?", n=len(new), file=services.home.settings), args.yes)
        added = save_rules(
            services.store, [each.rule for each in new if each.rule], operator(), services.clock()
        )
    if args.json:
        print_json([_offer_json(offer, _status(offer, known), adding) for offer in offers])
    elif adding:
        tell(say("Added {n} {n:rule|rules}.", n=len(added)))
    elif not new:
        tell(say("There is nothing to import."))
    return 0


def _status(offer: Offer, known: tuple[Rule, ...]) -> str:
    return "skipped" if offer.rule is None else "present" if is_among(offer.rule, known) else "new"


def _show(offers: list[Offer], known: tuple[Rule, ...]) -> None:
    for (file, repository), group in groupby(offers, lambda offer: offer[:2]):
        if repository:
            tell(
                say(
                    "{file}: the repository's own file. Its rules would hold in this workspace only.",
                    file=file,
                )
            )
        else:
            tell(say("{file}: your own settings. Its rules would hold in every workspace.", file=file))
        print_table(
            (say("Its rule"), say("Becomes")), [(each.original, _becomes(each, known)) for each in group], ""
        )
        tell("")


def _becomes(offer: Offer, known: tuple[Rule, ...]) -> str:
    if offer.rule is None:
        return say("nothing: {reason}", reason=offer.why_not)
    if is_among(offer.rule, known):
        return say("nothing: you have this rule")
    rule = as_rule(offer.rule)
    return say(
        "{action}, for {tools}: {what}",
        action=rule.action,
        tools=", ".join(rule.tools),
        what=subject(rule),
    )


def _offer_json(offer: Offer, status: str, added: bool) -> dict[str, object]:
    return {
        "file": offer.file,
        "repository": offer.repository,
        "original": offer.original,
        "status": "added" if added and status == "new" else status,
        "rule": offer.rule and as_json(as_rule(offer.rule)),
        "reason": offer.why_not,
    }
