"""The policy's settings, fast enough for the hook: what was parsed once is kept until the file changes."""

import contextlib
import os

from sofagent_tui.core.base.problems import EXPECTED, problem_of
from sofagent_tui.core.env.settings_cache import UNUSABLE, cache_key, read_cache, write_cache
from sofagent_tui.core.policy.choices import Policy
from sofagent_tui.core.policy.rules import Rule
from sofagent_tui.core.store import Store


def load_policy(store: Store) -> Policy:
    """The policy that the settings give. Bad settings raise nothing: see `Policy.broken`."""
    if not os.path.lexists(store.home.settings):
        return Policy()
    try:
        key = cache_key(store.home)
        return _cached(store, key) or _parsed(store, key)
    except EXPECTED as error:
        # How long the operator keeps calls is not known either, so none may be dropped.
        return Policy(keep_passed_days=36500, broken=problem_of(store.home.settings, error).text)


def _cached(store: Store, key: str) -> Policy | None:
    with contextlib.suppress(*UNUSABLE):
        rules, *rest = read_cache(store.home, key, "policy")
        return Policy(tuple(Rule(*rule) for rule in rules), *rest)
    return None


def _parsed(store: Store, key: str) -> Policy:
    from sofagent_tui.core.env.settings import load_settings
    from sofagent_tui.core.policy.reading import read_policy

    policy = read_policy(settings := load_settings(store.home))
    if not store.read_only:
        write_cache(store.home, key, policy=policy, settings=settings.packed())
    return policy
