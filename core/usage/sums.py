"""Adding up tokens and their cost, so that an unknown cost never passes for zero."""

from collections.abc import Iterable
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.usage.index import Total
from sofagent_tui.core.usage.prices import OwnPrices, own_cost
from sofagent_tui.core.vendors.transcript import Tokens


class Spent(NamedTuple):
    tokens: Tokens = Tokens()
    cost: float | None = 0.0
    """An estimate in US dollars, for the models that have a price. None if none of them has."""
    unpriced: tuple[str, ...] = ()
    """The models whose tokens are not in `cost`."""

    @property
    def cost_text(self) -> str:
        """Such as `$1.20`. It is `$1.20+` if a part has no price, and `unknown` if no part has."""
        return say("unknown") if self.cost is None else dollars(self.cost) + "+" * bool(self.unpriced)

    def as_json(self) -> dict[str, object]:
        return {"tokens": self.tokens._asdict(), "cost": self.cost, "unpriced_models": list(self.unpriced)}


def add_up(totals: Iterable[Total], prices: OwnPrices) -> Spent:
    by_model: dict[str, list[Total]] = {}
    for total in totals:
        by_model.setdefault(total.model, []).append(total)
    everything, costs, unpriced = Tokens(), [], []
    for model, parts in sorted(by_model.items()):
        tokens = Tokens(*map(sum, zip(*(part.tokens for part in parts), strict=True)))
        everything = everything.plus(tokens)
        listed = [part.list_cost for part in parts if part.list_cost is not None]
        if (own := own_cost(prices, model, tokens)) is not None:
            costs.append(own)
        elif listed:
            costs.append(sum(listed))
        else:
            unpriced.append(model or "?")
    cost = None if unpriced and not costs else round(float(sum(costs)), 9)
    return Spent(everything, cost, tuple(unpriced))


def dollars(amount: float) -> str:
    """An amount in cents, or with more digits where it would otherwise look like nothing."""
    return f"${max(amount, 0.0001):.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"
