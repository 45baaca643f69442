"""Imports an agent's own permission rules. Its folder translates them; this checks and saves them."""

from __future__ import annotations

import shlex
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import FileError
from sofagent_tui.core.base.secrets import mask
from sofagent_tui.core.env.home import operator
from sofagent_tui.core.policy.describing import subject
from sofagent_tui.core.policy.reading import read_policy
from sofagent_tui.core.policy.saving import add_rules, as_rule, identity
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.offers import Offer, Reach, Written, overlap
from sofagent_tui.core.vendors.table import VENDORS, vendor_module

IMPORTABLE = tuple(name for name, vendor in VENDORS.items() if vendor.imports_rules)


class Proposal(NamedTuple):
    """What importing one of the vendor's rules would do."""

    offer: Offer
    status: Literal["new", "present", "skipped"]

    def in_words(self) -> str:
        if self.offer.rule is None:
            return say("nothing: {reason}", reason=self.offer.why_not)
        if self.status == "present":
            return say("nothing: you have this rule")
        rule = as_rule(self.offer.rule)
        tools = ", ".join(rule.tools) or "*"
        return say("{action}, for {tools}: {what}", action=rule.action, tools=tools, what=subject(rule))


def proposals(services: Services, vendor: str) -> list[Proposal]:
    """Raises an error for a file that cannot be read: it may hold the rule that narrows another's allow."""
    known = set(map(identity, read_policy(services.settings()).rules))
    offers = list(map(_checked, vendor_module(vendor, "own_rules").offers(services.places)))
    lost = [offer for offer in offers if offer.lost]
    found = []
    for offer in (_unless_lost(each, lost) for each in offers):
        if offer.rule is None:
            found.append(Proposal(offer, "skipped"))
        else:
            found.append(Proposal(offer, "present" if identity(as_rule(offer.rule)) in known else "new"))
    return found


def new_rules(found: Iterable[Proposal]) -> list[Written]:
    rules = (offer.rule for offer, status in found if offer.rule and status == "new")
    return list({identity(as_rule(rule)): rule for rule in rules}.values())


def save(services: Services, found: Iterable[Proposal]) -> int:
    """Returns how many rules were added."""
    services.require_writable()
    return len(add_rules(services.store, new_rules(found), operator(), services.clock()))


def how_to_import(vendor: str, n: int) -> str:
    return say(
        "{agent}'s own settings give {n} {n:rule|rules} that the gate lacks."
        " To see and add them: sofagent-tui rules import {vendor}",
        agent=VENDORS[vendor].title,
        n=n,
        vendor=vendor,
    )


def origin(file: str, repository: bool) -> str:
    """Says whose file it is, and where its rules would hold."""
    if repository:
        return say(
            "{file}: the repository's own file. Its rules would hold in this workspace only.", file=file
        )
    return say("{file}: your own settings. Its rules would hold wherever the agent has them.", file=file)


def _checked(offer: Offer) -> Offer:
    """Leaves out a rule that our settings could not hold, or should not."""
    if (rule := offer.rule) is None:
        return offer
    texts = [str(each) for value in rule.values() for each in _each(value)]
    why_not: str | None
    try:
        as_rule(rule)
        why_not = say("it holds a secret") if any(mask(text) != text for text in texts) else None
    except FileError as error:
        why_not = error.problem.message
    if why_not is None:
        return offer
    lost = None if rule["action"] == "pass" else Reach(_each(rule.get("tool", "*")))
    return offer._replace(rule=None, why_not=why_not, lost=lost)


def _unless_lost(offer: Offer, lost: list[Offer]) -> Offer:
    """Leaves out a pass rule that may cover what a rule that was not translated asks about or denies."""
    if not lost or offer.rule is None or offer.rule["action"] != "pass":
        return offer
    rule = as_rule(offer.rule)
    starts = [shlex.join(words) for words in rule.commands] or [""]
    for each in lost:
        if each.lost and any(overlap(each.lost, Reach(rule.tools or ["*"], start)) for start in starts):
            why_not = say("it could pass what '{other}' stops", other=each.original)
            return offer._replace(rule=None, why_not=why_not)
    return offer


def _each(value: object) -> list[str]:
    return value if isinstance(value, list) else [str(value)]
