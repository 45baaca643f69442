"""`rules import`, and the offer of it that `connect` makes."""

from __future__ import annotations

import argparse
import sys
from itertools import groupby

from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import EXPECTED, UserError, cause
from sofagent_tui.core.policy import importing
from sofagent_tui.core.policy.describing import as_json
from sofagent_tui.core.policy.importing import Proposal
from sofagent_tui.core.policy.saving import as_rule
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import agrees, confirm, print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser


def add_import(importer: Parser) -> None:
    importer.add_argument("vendor", choices=importing.IMPORTABLE)
    importer.add_argument("--yes", action="store_true", help=_("add them without asking"))
    importer.add_argument("--dry-run", action="store_true", help=_("only show them"))
    importer.set_defaults(run=_import)


def _import(services: Services, args: argparse.Namespace) -> int:
    found = importing.proposals(services, args.vendor)
    new = importing.new_rules(found)
    show_proposals(found, args.json)
    if adding := bool(new) and not args.dry_run:
        services.require_writable()
        if args.json and not args.yes:
            raise UserError(say("with --json, look with --dry-run and then add --yes"))
        confirm(_question(services, found), args.yes)
        added = importing.save(services, found)
    if args.json:
        print_json(proposals_json(found, adding))
    elif adding:
        tell(say("Added {n} {n:rule|rules}.", n=added))
    elif not new:
        tell(say("There is nothing to import."))
    return 0


def offer_import(services: Services, vendor: str, may_ask: bool) -> None:
    """After connecting: asks at a terminal, and otherwise says how. Nothing here undoes the connection."""
    try:
        found = importing.proposals(services, vendor)
        if not (n := len(importing.new_rules(found))):
            return
        if may_ask and sys.stdin.isatty() and sys.stdout.isatty():
            tell("")
            show_proposals(found)
            if agrees(_question(services, found)):
                return tell(say("Added {n} {n:rule|rules}.", n=importing.save(services, found)))
        tell(importing.how_to_import(vendor, n))
    except EXPECTED as error:
        tell(say("Its own rules cannot be imported: {cause}", cause=cause(error)))


def _question(services: Services, found: list[Proposal]) -> str:
    n = len(importing.new_rules(found))
    return say("Add {n} {n:rule|rules} to {file}?", n=n, file=services.home.settings)


def show_proposals(found: list[Proposal], warnings_only: bool = False) -> None:
    for source, group in groupby(() if warnings_only else found, lambda each: each.offer[:2]):
        tell(importing.origin(*source))
        rows = [(each.offer.original, each.in_words()) for each in group]
        print_table((say("Its rule"), say("Becomes")), rows, "")
        tell("")
    for file in dict.fromkeys(offer.file for offer, status in found if offer.repository and status == "new"):
        warn(say("{file} is the repository's own file, which somebody else may have written", file=file))


def proposals_json(found: list[Proposal], added: bool) -> list[dict[str, object]]:
    return [
        {
            "file": offer.file,
            "repository": offer.repository,
            "original": offer.original,
            "status": "added" if added and status == "new" else status,
            "rule": offer.rule and as_json(as_rule(offer.rule)),
            "reason": offer.why_not,
        }
        for offer, status in found
    ]
