"""`think files`: lists the instruction and memory files that agents load here."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.times import full_time, iso
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.output import print_json, print_table, tell, warn

if TYPE_CHECKING:
    from sofagent_tui.core.think.standing import InstructionFile


def list_files(services: Services, args: Namespace) -> int:
    from sofagent_tui.core.think.standing import load_standing

    standing = load_standing(services)
    for problem in standing.problems:
        warn(problem.text)
    if args.json:
        print_json([_as_json(file) for file in standing.files])
        return 0
    rows = [
        (
            f"{file.tokens:,}",
            " ".join(use.vendor if use.at_start else f"({use.vendor})" for use in file.uses),
            full_time(file.changed_at),
            file.writer_name,
            services.places.short(file.path),
        )
        for file in standing.files
    ]
    headings = say("Tokens"), say("Loaded by"), say("Changed"), say("Session"), say("File")
    print_table(headings, rows, say("No agent finds an instruction file here, such as AGENTS.md."))
    if totals := ", ".join(f"{vendor} {tokens:,}" for vendor, tokens in standing.totals.items()):
        tell(say("Tokens at each start: {totals}", totals=totals))
    for problem in (problem for file in standing.files for problem in file.secret_problems[:3]):
        warn(problem.text)
    return 0


def _as_json(file: InstructionFile) -> dict[str, object]:
    vendor, session = file.writer or (None, None)
    return {
        "file": str(file.path),
        "vendors": [use.vendor for use in file.uses],
        "tokens": file.tokens,
        "loads": [
            {**use._asdict(), "imported_by": use.imported_by and str(use.imported_by)} for use in file.uses
        ],
        "changed_at": iso(file.changed_at),
        "changed_by": vendor and {"vendor": vendor, "session": session},
        "secret": bool(file.secrets),
        "secret_lines": [line for line, _kind in file.secrets],
    }
