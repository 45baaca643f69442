"""`verify` beside sofagent's own check, and the Audit pane on a history of 60 MB."""

import time

from sofagent_tui.core.sofagent.formulas import local_fingerprints
from tests.bench.harness import Result, launched, medians, run_ms, scratch_world, until_seen_ms
from tests.support.histories import History, many, signed
from tests.support.sofagent import Sofagent


def _fill(world, count):
    # With this machine's fingerprint, so that the peer checks every record and finds it sound.
    fingerprint = local_fingerprints(world.places)[0]
    History(world).write(signed(many(count), fingerprint=fingerprint), fingerprint=fingerprint)


def _open_pane(world, count):
    """The times until the newest report is on screen, until a key is answered, and until all is read."""
    with launched(world, [*world.command, "--pane", "audit"], f"add part {count - 1}.") as (terminal, first):
        began = time.perf_counter()
        terminal.press("j")
        key = until_seen_ms(terminal, f"1 · src/part{count - 2}.js", began)
        until_seen_ms(terminal, f" of {count:,} ", began)
        return first, key, first + until_seen_ms(terminal, "chain intact", began)


def run():
    with scratch_world() as world:
        peer = Sofagent(world)
        _fill(world, 10_000)
        ours, theirs = medians(
            lambda: run_ms(world, [*world.command, "verify"]),
            lambda: run_ms(world, [peer.program, "--verify-chain"], env=peer.env),
            rounds=5,
        )
        yield Result("verify, 10,000 records", ours, "ms", "sofagent --verify-chain", theirs, 1)

    with scratch_world() as large, scratch_world() as small:
        _fill(large, 20_000)
        _fill(small, 200)
        rounds = [(*_open_pane(large, 20_000), *_open_pane(small, 200)) for _ in range(6)]
        first, key, whole, small_first, small_key, _whole = (
            sorted(column)[2] for column in zip(*rounds[1:], strict=True)
        )
        yield Result("Audit pane, newest of 20,000 on screen", first, "ms", "with 200", small_first, 1.25)
        yield Result("Audit pane, a key while 20,000 load", key, "ms", "with 200", small_key)
        yield Result("Audit pane, 20,000 read and verified", whole, "ms")
