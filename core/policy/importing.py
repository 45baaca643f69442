"""Offers an agent's own permission rules as ours. Its folder translates them; this checks them."""

from sofagent_tui.core.base.problems import FileError, Problem
from sofagent_tui.core.env.locations import Places
from sofagent_tui.core.policy.saving import as_rule
from sofagent_tui.core.vendors.offers import Offer
from sofagent_tui.core.vendors.table import VENDORS, vendor_module

IMPORTABLE = tuple(name for name, vendor in VENDORS.items() if vendor.imports_rules)


def offers_of(vendor: str, places: Places) -> tuple[list[Offer], list[Problem]]:
    offers, problems = vendor_module(vendor, "own_rules").offers(places)
    return [_checked(offer) for offer in offers], problems


def _checked(offer: Offer) -> Offer:
    try:
        if offer.rule is not None:
            as_rule(offer.rule)
    except FileError as error:
        return offer._replace(rule=None, why_not=error.problem.message)
    return offer
