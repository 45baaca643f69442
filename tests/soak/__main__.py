"""`python -m tests.soak [PART…]`: the long runs of docs/faults.md. Exits 1 on any breach."""

import argparse
import sys

from tests.soak import busy, checkpoints, disks, hooks, kills, panel
from tests.soak.scenarios import SCENARIOS

PARTS = {
    "kills": lambda args: kills.run(args.seed, args.kills, args.only),
    "panel": lambda args: panel.run(args.seed, args.kills),
    "disks": lambda args: disks.run(args.seed, args.fills, args.only),
    "checkpoints": lambda args: checkpoints.run(args.seed, args.kills, args.fills),
    "busy": lambda args: busy.run(args.seed, args.minutes * 60),
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--only", action="append", choices=[*hooks.CASES, *SCENARIOS], help="a scenario of kills and disks"
    )
    parser.add_argument("--kills", type=int, default=10, metavar="N", help="kills for each scenario")
    parser.add_argument("--fills", type=int, default=3, metavar="N", help="full disks for each scenario")
    parser.add_argument("--minutes", type=float, default=20, help="how long the agents are busy")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    breaches = 0
    for name in args.parts or PARTS:
        print(f"== {name}, seed {args.seed}", flush=True)
        report = PARTS[name](args)
        print(report, flush=True)
        breaches += len(report.breaches)
    return 1 if breaches else 0


if __name__ == "__main__":
    sys.exit(main())
