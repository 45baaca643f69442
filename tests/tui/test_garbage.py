"""The search for garbage, in a process of its own, as it changes the collector for good."""

import subprocess
import sys

AROUND_A_KEY = """
import asyncio, gc
from sofagent_tui.tui.tty.garbage import ShortCollections

def searches_while_making(count):
    searches.clear()
    kept.append([[] for _ in range(count)])
    return bool(searches)

async def main():
    collections = ShortCollections()
    gc.callbacks.append(lambda phase, info: searches.append(phase))
    collections.give_way()
    print(searches_while_making(20_000), searches_while_making(200_000))
    gc.collect()
    await asyncio.sleep(0.3)
    print(searches_while_making(20_000))

searches, kept = [], []
asyncio.run(main())
"""


def test_a_key_puts_off_the_search_for_a_moment_but_not_without_limit():
    done = subprocess.run([sys.executable, "-c", AROUND_A_KEY], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "True", "True"], done.stderr
