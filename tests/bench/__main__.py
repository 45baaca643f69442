"""Runs the benchmarks, or those named, and prints a table. Exits 1 if a target is missed.

Each `bench_<name>.py` has a function `run()` that yields results.
"""

import os
import sys
import time
from importlib import import_module
from pathlib import Path

from tests.support.world import TIME_ZONE

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))


def number(value):
    return (
        f"{value:,.0f}"
        if value >= 20 or value == int(value)
        else f"{value:.2g}"
        if value < 1
        else f"{value:.1f}"
    )


def row(result):
    times = "x" if result.theirs is not None else f" {result.unit}"
    peer = "" if result.theirs is None else f"{result.peer}: {number(result.theirs)} {result.unit}"
    ratio = "" if result.theirs is None else f"{result.figure:.2f}x"
    target = (
        "" if result.limit is None else f"≤ {result.limit:g}{times}" + ("" if result.met else " **missed**")
    )
    return f"| {result.what} | {number(result.ours)} {result.unit} | {peer} | {ratio} | {target} |"


def main(names):
    if unknown := set(names) - set(NAMES):
        sys.exit(f"no benchmark {', '.join(sorted(unknown))}; there are: {', '.join(NAMES)}")
    # The files that are made here must be of the same day as the programs that read them.
    os.environ["TZ"] = TIME_ZONE
    time.tzset()
    print("| What | Ours | Peer | Ratio | Target |\n|---|---|---|---|---|")
    met = True
    for name in names or NAMES:
        for result in import_module(f"tests.bench.bench_{name}").run():
            print(row(result), flush=True)
            met &= result.met
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
