"""The built-in audit beside `sofagent-audit`, on the same commit."""

import json
import os
import time
from itertools import pairwise

from sofagent_tui.core.audit.engine.change import Change
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.reports.stored import save_report
from sofagent_tui.core.audit.rules.inputs import RuleInput
from sofagent_tui.core.audit.rules.table import RULES
from sofagent_tui.core.audit.run import audit
from sofagent_tui.core.env.git import ChangedPath
from sofagent_tui.core.sofagent.config import Settings
from tests.bench.harness import Result, medians, run_ms, scratch_world
from tests.support.sofagent import Sofagent
from tests.support.violations import BLOCKED

PEER = "sofagent-audit"
STORED = 10_000
SAMPLED = 20
COMMITS = int(os.environ.get("BENCH_COMMITS", 1000))


def module(name, functions):
    body = (
        "// Adds up the {0} lines, in cents.\nexport async function {0}Total{1}(order, token) {{\n"
        "  const rates = await fetch(`/api/{0}/${{order.id}}`, {{ headers: {{ token }} }});\n"
        "  return order.lines.reduce((sum, line) => sum + line.price * rates[{1}], 0);\n}}\n"
    )
    return "".join(body.format(name, number) for number in range(functions))


def side_by_side(world, peer, rounds=7):
    ours = [*world.command, "audit", "HEAD~1..HEAD", "--json"]
    theirs = [peer.program, "--diff", "HEAD~1..HEAD", "--json"]
    return medians(
        lambda: run_ms(world, ours, codes=(0, 1)),
        lambda: run_ms(world, theirs, codes=(0, 1), env=peer.env),
        rounds=rounds,
    )


def fill(world, peer):
    """Gives each side `STORED` copies of a report that it wrote itself."""
    report = audit(world.services)
    with world.store.writing():
        for _copy in range(STORED):
            save_report(world.store, report, "bench")
    world.store.close()
    last = peer.history.read_text().split("\n")[-2]
    assert "ruleResults" in json.loads(last)
    peer.history.write_text(f"{last}\n" * STORED)


def cpu_ms(path, text):
    """Of the rules that search a file's content."""
    began = time.process_time()
    file = File(ChangedPath("A", path, path, "100644", None, "1"), b"", text.encode())
    given = RuleInput(None, Change("", None, None, [], False, 0, [file]), Settings(), None, None)
    for rule in RULES:
        if rule.id in BLOCKED:
            list(rule.check(given))
    return 1000 * (time.process_time() - began)


def growth():
    """The first half of every violation, again and again on one line. A quadratic pattern would give 16x."""
    halves = [(path, text[: len(text) // 2].replace("\n", " ")) for c in BLOCKED.values() for path, text in c]

    def total(size):
        return sum(cpu_ms(path, half * (size // len(half))) for path, half in halves if half)

    return medians(lambda: total(40_000), lambda: total(10_000), rounds=1)


def every_commit():
    """`--each` over a history, and the peer once for each of its commits, reckoned from a sample of them."""
    with scratch_world() as world:
        peer = Sofagent(world).init()
        world.git("config", "core.hooksPath", "/dev/null")
        shas = []
        for number in range(COMMITS + 1):
            names = [f"part{(number + step) % 40}" for step in range(3)]
            files = {f"src/{name}.js": module(name, 20 + number % 23) for name in names}
            shas.append(world.commit(f"Change the totals, step {number}", files))
        ours = run_ms(world, [*world.command, "audit", f"{shas[0]}..HEAD", "--each", "--json"])
        assert len(world.json("audits", "--limit", COMMITS + 1)) == COMMITS
        theirs = 0
        for old, new in list(pairwise(shas))[::SAMPLED]:
            # The peer slows down as its history grows, which is not what is compared here.
            for file in peer.history.parent.glob("history*"):
                file.unlink()
            words = [peer.program, "--diff", f"{old}..{new}", "--json"]
            theirs += SAMPLED * run_ms(world, words, codes=(0, 1), env=peer.env)
        return Result(f"Audit each of {COMMITS:,} commits", ours, "ms", f"{PEER}, once for each", theirs, 0.1)


def run():
    yield every_commit()
    with scratch_world() as world:
        peer = Sofagent(world).init()
        world.git("config", "core.hooksPath", "/dev/null")
        names = "cart", "tax", "shipping"
        world.commit("Start the shop's totals", {f"src/{name}.js": module(name, 20) for name in names})
        world.commit("Add more kinds of total", {f"src/{name}.js": module(name, 26) for name in names})
        ours, theirs = side_by_side(world, peer)
        yield Result("Audit an ordinary commit", ours, "ms", PEER, theirs, 1)

        fill(world, peer)
        ours, theirs = side_by_side(world, peer, 5)
        yield Result(f"The same with {STORED:,} reports stored", ours, "ms", PEER, theirs, 0.25)

        peer.history.unlink()
        world.commit("Generate the report's totals", {"src/report.js": module("report", 20_000)})
        ours, theirs = side_by_side(world, peer, 3)
        yield Result("Audit a diff of 100,000 lines", ours, "ms", PEER, theirs)

    large, small = growth()
    yield Result("Audit hostile lines of 40 KB", large, "ms", "the same of 10 KB", small, 6)
