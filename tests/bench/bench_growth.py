"""A store with a million varied calls: searching it, listing it, and checking it from an open panel."""

import json
import subprocess
import sys
import time

from sofagent_tui.core.calls.index.building import update
from sofagent_tui.core.doctor.evidence import check_chains
from sofagent_tui.core.doctor.store import check_store
from tests.bench.harness import Result, medians, run_ms, scratch_world
from tests.support.calls import record
from tests.support.growth import fill

STORED = 1_000_000
RARE = "./deploy.sh Ärger 灰度发布 Выкатка"
SEARCHES = {
    "with no hit": ("zebrafish", 0),
    "with no hit, for two Chinese characters": ("斑马", 0),
    "for the oldest call, in Chinese": ("灰度", 1),
    "for the oldest call, in another case": ("äRGER выкатка", 1),
}
LISTINGS = (
    "calls --all", "calls --all --json", "calls --search git --json", "sessions --all --json",
    "agents --json", "projects --json", "notices --json", "verify --json", "report --since 30d",
    "rules suggest --json",
)  # fmt: skip
# A child's peak starts at its parent's size, so a small process stands in between.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)"""


def searches(world):
    with scratch_world() as empty:
        record(empty, "Bash", "ls", at=time.time())
        for what, (words, hits) in SEARCHES.items():
            assert len(world.json("calls", "--search", words)) == hits
            ours, theirs = medians(
                lambda words=words: run_ms(world, [*world.command, "calls", "--search", words]),
                lambda: run_ms(empty, [*empty.command, "calls"]),
                rounds=11,
            )
            yield Result(f"A search {what}", ours, "ms", "an empty `calls`", theirs, 1.5)


def listings(world):
    for words in LISTINGS:
        argv = [sys.executable, "-c", PEAK, *world.command, *words.split()]
        done = subprocess.run(argv, cwd=world.repo, env=world.env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        yield Result(f"Peak memory of `{words}`", float(done.stdout), "MB", limit=80)


def checks(world):
    def both(marks):
        began = time.perf_counter()
        found = check_store(world.services, marks[0]), check_chains(world.services, marks[1])
        assert not any(each.faults for each in found), found
        return 1000 * (time.perf_counter() - began), json.loads(json.dumps([each.mark for each in found]))

    whole, marks = both([{}, {}])
    fill(world, 1000, time.time(), days=0, seed=2)
    yield Result(
        "A panel's checks after 1,000 more calls", both(marks)[0], "ms", "a whole check", whole, 0.05
    )


def run():
    with scratch_world() as world:
        record(world, "Bash", RARE, at=time.time() - 26 * 86400)
        fill(world, STORED, time.time())
        began = time.perf_counter()
        update(world.store)
        yield Result("Indexing all of it, in the background", time.perf_counter() - began, "s")
        yield from searches(world)
        yield from listings(world)
        yield from checks(world)
