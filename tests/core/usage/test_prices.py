"""List prices, the operator's own, and what `usage` and the Overview say of them."""

import json
import random
import subprocess
from datetime import UTC, datetime

import genai_prices
import pytest

from sofagent_tui.core.sessions.usage import usage_report
from sofagent_tui.core.usage.list_prices import card_of
from sofagent_tui.core.usage.prices import Card
from sofagent_tui.core.vendors.transcript import Tokens, Usage
from tests.support.needs import tool
from tests.support.transcripts import OPUS, ClaudeLog
from tests.support.world import NOW, PATIENCE


@pytest.mark.parametrize(
    "model, variant",
    [
        (OPUS, ""),
        ("claude-sonnet-4-5-20250929", ""),
        ("claude-opus-5-6", "speed=fast"),
        ("gpt-5.5", "service_tier=priority"),
        ("gpt-5.6-sol", ""),
        ("gemini-2.5-pro", ""),
    ],
)
def test_a_card_gives_what_the_library_does_over_dates_and_tiers(model, variant):
    chance, card = random.Random(model), Card(**card_of(model, variant))
    for _reply in range(40):
        tokens, at = Tokens(*(chance.randrange(150_000) for _kind in range(4))), NOW - chance.random() * 5e7
        hour, searches = chance.randrange(tokens.cache_write), chance.randrange(3)
        theirs = genai_prices.calc_price(
            genai_prices.Usage(
                input_tokens=tokens.prompt,
                output_tokens=tokens.output,
                cache_read_tokens=tokens.cache_read,
                cache_write_tokens=tokens.cache_write,
                cache_write_1h_tokens=hour,
                web_searches=searches,
            ),
            model,
            genai_request_timestamp=datetime.fromtimestamp(at, UTC),
            price_context=dict([variant.split("=")]) if variant else None,
        )
        ours = card.dollars(Usage("", "", at, model, tokens, hour, searches), at)
        assert ours == pytest.approx(float(theirs.total_price))


def test_a_model_under_a_resellers_name_has_a_price():
    assert card_of("us.anthropic.claude-opus-4-6-v1", "") and card_of("anthropic/claude-opus-4.6", "")


def test_an_hours_cache_write_costs_more(world):
    split = {"cache_creation": {"ephemeral_1h_input_tokens": 40_000}}
    ClaudeLog(world).reply(tokens=(10_000, 2000, 20_000, 100_000), usage=split)
    assert usage_report(world.services, 0, "day").total.cost == pytest.approx(
        0.05 + 0.05 + 0.01 + 0.375 + 0.4
    )


def test_an_unknown_model_is_never_free_and_the_settings_can_price_it(world):
    ClaudeLog(world).reply(tokens=(100_000, 0, 0, 0)).reply(model="House-7b", tokens=(10**6, 10**6, 10**6, 0))

    def costs(by):
        found = world.json("usage", "--since", "2026-12-01", "--by", by)
        return [(each["key"], each["cost"], each["unpriced_models"]) for each in found]

    assert costs("model") == [(OPUS, 0.5, []), ("House-7b", None, ["House-7b"])]
    assert costs("day") == [("2026-12-25", 0.5, ["House-7b"])]
    said = world.run("usage", "--since", "2026-12-01", "--by", "model").stdout
    known, unknown, total, estimate, partial = said.splitlines()[1:]
    assert known.split()[-2:] == ["$0.50", "█" * 16]
    assert (unknown.split()[-1], total.split()[-1]) == ("unknown", "$0.50+")
    assert "estimates at list price" in estimate and "partial: there is no price for House-7b" in partial
    world.settings("prices:\n  house-*: {input: 1, output: 2}\n  '*': {input: 0, output: 0}\n")
    assert costs("model") == [("House-7b", 4, []), (OPUS, 0, [])]


@pytest.mark.parametrize(
    "price, complaint",
    [
        ("{input: 1}", "a price needs 'input' and 'output'"),
        ("{input: $1, output: 2}", "'input' must be a number"),
        ("{input: 1, output: 2, cache_reed: 1}", "did you mean 'cache_read'"),
        ("3", "must be a group"),
    ],
)
def test_a_wrong_price_names_its_line_and_the_list_price_holds(world, price, complaint):
    ClaudeLog(world).reply(tokens=(100_000, 0, 0, 0))
    world.settings(f"prices:\n  {OPUS}: {price}\n")
    report = usage_report(world.services, 0, "day")
    [problem] = report.problems
    assert (report.total.cost, problem.line) == (0.5, 2) and complaint in problem.message


def test_usage_with_nothing_to_read_makes_no_file_and_a_wrong_time_is_refused(world):
    assert world.json("usage") == [] and not (world.home / ".sofagent-tui").exists()
    done = world.run("usage", "--since", "lately")
    assert done.returncode == 3 and "neither a duration" in done.stderr


async def test_the_overview_shows_todays_cost(world):
    ClaudeLog(world, "yesterday", at=NOW - 86_400).reply()
    ClaudeLog(world).reply(tokens=(100_000, 4000, 0, 0))
    async with world.panel("overview", size=(160, 48)) as ui:
        await ui.see("$0.60, estimated at list price · 104,000 tokens")


def test_totals_agree_with_ccusage(world):
    """On replies whose lines all have the final usage: ccusage takes the first line, and we take the last."""
    ccusage, chance = tool("ccusage", "ccusage"), random.Random(16)
    models = OPUS, "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001"
    for number in range(12):
        session, at = f"s-{number}", NOW - number * 30_000
        logs = ClaudeLog(world, session, at), ClaudeLog(world, session, at, subagent="a")
        for reply in range(25):
            tokens = [chance.randrange(1, most) for most in (500, 4000, 150_000, 20_000)]
            blocks = ["Text"] * chance.randint(1, 3)
            logs[reply % 5 == 0].prompt("Go").reply(*blocks, model=chance.choice(models), tokens=tokens)
    logs[0].path.with_name("resumed.jsonl").write_text(logs[0].path.read_text())
    done = subprocess.run(
        [ccusage, "daily", "--offline", "--json", "--timezone", "Asia/Shanghai"],
        env=world.env,
        capture_output=True,
        timeout=PATIENCE,
        check=True,
    )
    names = "inputTokens", "outputTokens", "cacheReadTokens", "cacheCreationTokens"
    theirs = [
        (day["date"], [day[name] for name in names], pytest.approx(day["totalCost"]))
        for day in json.loads(done.stdout)["daily"]
    ]
    ours = [
        (day["key"], list(day["tokens"].values()), day["cost"])
        for day in world.json("usage", "--since", "2026-12-01")
    ]
    assert len(ours) == 5 and ours == theirs
