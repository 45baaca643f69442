"""Looks a model up in the data that comes with genai-prices, and prints its `prices.Card` as JSON.

It is a program of its own, because the library takes a third of a second and 30 MB to load. The hook and the
panel run it once for each model, and the index remembers the answer.
"""

import json
import sys
from datetime import UTC, date, datetime, time
from typing import Any

from genai_prices import Usage, calc_price
from genai_prices.types import ModelInfo, ModelPrice, StartDateConstraint, TieredPrices

_UNITS = {
    "input": ("input_mtok",),
    "output": ("output_mtok",),
    "cache_read": ("cache_read_mtok", "input_mtok"),
    "cache_write": ("cache_write_mtok", "input_mtok"),
    "hour_cache_write": ("cache_write_1h_mtok", "cache_write_mtok", "input_mtok"),
    "web_searches": ("web_searches_kcount",),
}
"""The library's names for each of our rates. One that a model lacks is charged as the next."""
_PROVIDERS = (None, "aws", "openrouter")
"""The model's own maker, and then those who sell it under another name, such as `us.anthropic.claude-…`."""


def card_of(name: str, variant: str) -> dict[str, Any] | None:
    if not (model := _find(name)):
        return None
    key, _equals, value = variant.partition("=")
    dated = [*(model.prices if isinstance(model.prices, list) else ()), *(model.price_variants or ())]
    days = {each.constraint.start_date for each in dated if isinstance(each.constraint, StartDateConstraint)}
    starts = [datetime.combine(day, time(), UTC) for day in sorted({date(1970, 1, 1), *days})]
    # A few models are cheaper at night. They are priced as at noon, UTC.
    lists = [model.get_prices(start.replace(hour=12), {key: value} if key else None) for start in starts]
    periods = [(start.timestamp(), _rates(each)) for start, each in zip(starts, lists, strict=True)]
    return {"window": model.context_window, "periods": periods}


def _find(name: str) -> ModelInfo | None:
    for provider in _PROVIDERS:
        try:
            found = calc_price(Usage(), name, provider_id=provider)
        except LookupError:
            continue
        # A model may be listed without a price, which does not make it free.
        return found.model if found.model_price.input_mtok is not None else None
    return None


def _rates(prices: ModelPrice) -> list[list[tuple[int, float]]]:
    rates = []
    for names in _UNITS.values():
        price = next((found for name in names if (found := getattr(prices, name)) is not None), 0)
        base, tiers = (price.base, price.tiers) if isinstance(price, TieredPrices) else (price, [])
        rates.append([(-1, float(base)), *((tier.start, float(tier.price)) for tier in tiers)])
    return rates


if __name__ == "__main__":
    print(json.dumps(card_of(*json.load(sys.stdin))))
