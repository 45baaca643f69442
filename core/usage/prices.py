"""What a reply costs: at the list price of its day, or at the price that the settings give."""

import functools
import json
import os
import sys
from importlib.util import find_spec
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.env.settings import Section
from sofagent_tui.core.vendors.transcript import Tokens, Usage

OwnPrices = dict[str, list[float]]
"""Dollars for a million of each kind of `Tokens`, by the model's name. A final `*` matches any ending."""
Rate = list[tuple[int, float]]
"""Prices, each with the size of prompt above which it holds for the whole reply."""


class Card(NamedTuple):
    """One model's list prices."""

    window: int | None
    periods: list[tuple[float, list[Rate]]]
    """From when each set of rates holds, oldest first. The rates are in the order of `list_prices._UNITS`."""

    def dollars(self, usage: Usage, at: float) -> float:
        rates = next(rates for start, rates in reversed(self.periods) if start <= max(at, 0))
        tokens, for_an_hour = usage.tokens, usage.hour_cache_write
        # Searches are priced by the thousand, and tokens by the million.
        amounts = *tokens[:3], tokens.cache_write - for_an_hour, for_an_hour, usage.web_searches * 1000
        prompt = tokens.prompt
        prices = (next(price for above, price in reversed(rate) if prompt > above) for rate in rates)
        return sum(amount * price for amount, price in zip(amounts, prices, strict=True)) / 1e6


@functools.cache
def look_up(model: str, variant: str) -> str:
    """A model's `Card` as JSON, which is `null` for a model that the library does not know."""
    from sofagent_tui.core.env.programs import run

    program = [sys.executable, "-P", "-m", f"{__package__}.list_prices"]
    done = run(program, timeout=60, stdin=json.dumps([model, variant]).encode())
    if done.code:
        raise UserError(say("the list of prices cannot be read: {cause}", cause=done.complaint))
    return done.text


def edition() -> int:
    """A number that changes with the library's data. Asking for its version would cost a hook 30 ms."""
    spec = find_spec("genai_prices")
    return (
        os.path.getsize(os.path.join(os.path.dirname(spec.origin), "data.py")) if spec and spec.origin else 0
    )


def read_prices(settings: Section) -> OwnPrices:
    """The section `prices`. A cached token whose price is not given costs as much as any other input."""
    section, prices = settings.section("prices"), {}
    for model in section.data:
        given = section.section(model).only(Tokens._fields)
        if None in (given.data.get("input"), given.data.get("output")):
            section.fail(model, say("a price needs 'input' and 'output', in dollars for a million tokens"))
        usual = given.number("input", 0, 0, 1e6)
        prices[str(model).strip().lower()] = [given.number(kind, usual, 0, 1e6) for kind in Tokens._fields]
    return prices


def own_cost(prices: OwnPrices, model: str, tokens: Tokens) -> float | None:
    """The cost at the operator's price for this very model, or else at that of the longest pattern."""
    name = model.lower()
    patterns = [each for each in prices if each.endswith("*") and name.startswith(each[:-1])]
    if not (rates := prices.get(name) or prices.get(max(patterns, key=len, default="*"))):
        return None
    return sum(amount * rate for amount, rate in zip(tokens, rates, strict=True)) / 1e6
