"""`status` beside the hook, and the listings of 20 and of 200 busy sessions."""

import itertools
import json
import time

from tests.bench.harness import Result, medians, run_ms, scratch_world
from tests.support.calls import claude_payload, record
from tests.support.sessions import Talker, live_node


def fill(world, sessions, calls=100):
    world.settings("checkpoints: {enabled: false}\n")
    with world.store.writing():
        for number in range(sessions):
            transcript = world.write(world.home / f"{number}.jsonl", "{}\n")
            talker = Talker(world, f"s-{number}", transcript_path=str(transcript))
            for _call in range(calls):
                record(world, "Read", {"file_path": "a"}, session=talker.session, at=time.time())
            talker.note("UserPromptSubmit", prompt="Add coupons")


def timed(function):
    def measure():
        began = time.perf_counter()
        function()
        return 1000 * (time.perf_counter() - began)

    return measure


def run():
    with scratch_world() as few, scratch_world() as many:
        fill(few, 20)
        fill(many, 200)
        numbers = itertools.count()

        def hook():
            payload = claude_payload(few, "Bash", f"ls {next(numbers)}", session_id="other")
            return run_ms(few, [*few.command, "hook", "claude"], json.dumps(payload))

        status, peer = medians(lambda: run_ms(few, [*few.command, "status"]), hook, rounds=30)
        yield Result("`status`, 20 busy sessions", status, "ms", "the hook", peer, 1)
        for name in "agents", "sessions":
            large, small = medians(*(timed(getattr(live_node(world), name)) for world in (many, few)))
            yield Result(f"Listing {name}, 200 busy sessions", large, "ms", "20 sessions", small, 12)
