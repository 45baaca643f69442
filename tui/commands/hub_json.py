"""What the `hub` commands print with `--json`."""

from __future__ import annotations

from pathlib import Path

from sofagent_tui.core.base.masked_json import mask_json
from sofagent_tui.core.base.problems import Problem
from sofagent_tui.core.base.times import iso
from sofagent_tui.core.hub import preview
from sofagent_tui.core.hub.check import failures
from sofagent_tui.core.hub.plan import Plan
from sofagent_tui.core.hub.status import Listed, State
from sofagent_tui.core.hub.steps import folder_of
from sofagent_tui.core.hub.template import Found
from sofagent_tui.core.store.services import Services


def problem_json(problem: Problem) -> dict[str, object]:
    return {"level": problem.level, "file": problem.file, "line": problem.line, "message": problem.message}


def listed_json(item: Listed, found: Found) -> dict[str, object]:
    workflow, state = item.checked.workflow, item.state
    params = [
        {
            "name": p.name,
            "type": p.kind,
            "default": p.default,
            "min": p.low,
            "max": p.high,
            "choices": p.choices,
            "min_param": p.low_param,
            "max_param": p.high_param,
        }
        for p in (item.template.params if item.template and workflow else ())
    ]
    return {
        "name": item.name,
        "title": item.about("name") or None,
        "version": item.about("version") or None,
        "description": item.about("description") or None,
        "nodes": workflow and len(workflow.nodes),
        "params": workflow and params,
        "source": found.source,
        "commit": found.commit,
        "folder": str(found.folder),
        "valid": not failures(item.checked.problems),
        "deployed": state is not None,
        "out_of_date": state and state.out_of_date,
        "locally_changed": state and state.origin and bool(state.drifted),
    }


def state_json(state: State) -> dict[str, object]:
    origin, unenforced = state.origin, state.unenforced
    return {
        "name": state.name,
        "folder": str(state.folder),
        "version": (origin and origin.version) or None,
        "deployed_at": origin and iso(origin.at),
        "deployed_by": origin and origin.who,
        "source": origin and origin.source,
        "commit": origin and origin.commit,
        "values": origin and mask_json(origin.values),
        "problems": list(map(problem_json, state.invalid)),
        "out_of_date": state.out_of_date,
        "locally_changed": origin and bool(state.drifted),
        "changed_files": origin and state.drifted,
        "active": state.active is not None,
        "active_file": state.active and str(state.active),
        "active_is_older": state.active_is_older,
        "enforced": state.active is not None and unenforced is None,
        "why_unenforced": unenforced and unenforced.why,
        "fix": unenforced and unenforced.fix,
    }


def plan_json(services: Services, plan: Plan, applied: bool, saved: Path | None) -> dict[str, object]:
    changes = preview.changes(services, plan)
    return {
        "name": plan.name,
        "folder": str(folder_of(services, plan.name)),
        "applied": applied,
        "changes": [
            {"file": change.path, "action": change.action, "diff": change.diff} for change in changes
        ],
        "conflicts": [conflict.path for conflict in plan.conflicts],
        "kept": plan.kept,
        "merged": plan.merged,
        "repeats": [
            {**repeat._asdict(), "places": [place._asdict() for place in repeat.places]}
            for repeat in plan.repeats
        ],
        "active_file": plan.swap and str(plan.swap.file),
        "problems": list(map(problem_json, plan.problems)),
        "notes": plan.notes,
        "saved_in": saved and str(saved),
    }
