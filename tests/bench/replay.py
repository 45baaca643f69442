"""Audits the newest commits of the given repositories, one by one, and lists every finding that blocks.

    python -m tests.bench.replay [--commits N] [--skip N] [--warnings] REPOSITORY...

The repositories are only read, and may be bare. The default rules apply, and nothing is stored.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from sofagent_tui.core.audit.reports.report import VERDICTS, Report
from sofagent_tui.core.audit.run import Auditor
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.env.home import Home
from sofagent_tui.core.env.locations import DataFolder, Places
from sofagent_tui.core.store import Store
from sofagent_tui.core.store.services import Services


def replay(repository, scratch, count, skip=0):
    """A report for each commit, newest first, as `audit --each` makes them."""
    places = Places(repository, scratch, scratch, DataFolder(scratch, "flag"))
    services = Services(places, Store(Home(str(scratch), str(scratch / "config.yml")), read_only=True))
    auditor = Auditor(services)
    commits = auditor.git.commits(f"--max-count={count}", f"--skip={skip}", "HEAD")
    reports = {report.commit: report for batch in auditor.each(commits) for report in batch}
    for problem in auditor.problems:
        print("error", visible(problem.text), sep="\t")
    return [reports.get(commit.sha) or Report(None, None, commit=commit.sha) for commit in commits]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path, metavar="REPOSITORY")
    parser.add_argument("--commits", type=int, default=200, help="how many of each repository")
    parser.add_argument("--skip", type=int, default=0, help="leave out this many of the newest")
    parser.add_argument("--warnings", action="store_true", help="list the warnings too")
    args = parser.parse_args()
    table = [
        "| Repository | Commits | Oldest | Newest | Pass | Warn | Blocked | Could not run |",
        "|---" * 8 + "|",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        for repository in args.repositories:
            verdicts, shas = Counter(), []
            for report in replay(repository.resolve(), Path(scratch), args.commits, args.skip):
                verdicts[report.verdict] += 1
                shas.append(report.commit[:10])
                for found in report.findings:
                    if found.level == "fail" or args.warnings:
                        words = found.level, found.rule, str(repository), shas[-1], found.place, found.message
                        words += (report.title[:100],)
                        print(*map(visible, words), sep="\t", flush=True)
            cells = repository, len(shas), shas[-1], shas[0], *(verdicts[v] for v in (*VERDICTS, None))
            table.append("| " + " | ".join(map(str, cells)) + " |")
    print(*table, sep="\n")


if __name__ == "__main__":
    main()
