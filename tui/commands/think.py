"""`think`: lists and changes the lessons in think.md."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.problems import UserError
from sofagent_tui.core.base.times import iso
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.think import changes
from sofagent_tui.core.think.brief import brief_text, briefed, project_memory
from sofagent_tui.core.think.confidence import STATES
from sofagent_tui.core.think.fitting import fit
from sofagent_tui.core.think.history import Change, keep_apart
from sofagent_tui.core.think.lessons import Lesson, find_lessons, think_folders
from sofagent_tui.core.think.memory import Memory, load_memory, secret_problems
from sofagent_tui.core.think.wording import id_of
from sofagent_tui.tui.commands.output import print_json, print_table, tell, warn
from sofagent_tui.tui.commands.think_files import list_files

_MOST_WARNINGS = 10


def add_think(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(required=True, metavar="COMMAND", title=_("commands"))

    def verb(name: str, run: Callable[[Services, Namespace], int], purpose: str) -> ArgumentParser:
        sub: ArgumentParser = verbs.add_parser(name, help=purpose, description=purpose)
        sub.set_defaults(run=run)
        return sub

    the_id = _("the lesson's id, from 'think list'")
    verb("list", _list, _("list the lessons, with their confidence"))
    add = verb("add", _add, _("add a lesson"))
    add.add_argument("text", metavar="TEXT", help=_("the lesson's words"))
    edit = verb("edit", _edit, _("reword a lesson in each of its sightings"))
    edit.add_argument("id", metavar="ID", help=the_id)
    edit.add_argument("--text", required=True, help=_("the lesson's words"))
    for sub in add, edit:
        sub.add_argument("--yes", action="store_true", help=_("save it even if it looks like a secret"))
    confirm = verb("confirm", _confirm, _("stand behind a lesson, which also makes it fresh"))
    confirm.add_argument("ids", metavar="ID", nargs="+", help=the_id)
    verb("similar", _similar, _("list the lessons that say the same, or the opposite"))
    merge = verb("merge", _merge, _("make several lessons one, with all their sightings"))
    merge.add_argument("keep", metavar="KEEP", help=_("the id of the lesson whose words stay"))
    merge.add_argument("ids", metavar="ID", nargs="+", help=the_id)
    apart = verb("apart", _apart, _("stop grouping lessons that are neither the same nor opposed"))
    apart.add_argument("id", metavar="ID", help=the_id)
    apart.add_argument("ids", metavar="ID", nargs="+", help=the_id)
    retire = verb("retire", _retire, _("move a lesson to think.archive.md"))
    which = retire.add_mutually_exclusive_group(required=True)
    which.add_argument("ids", metavar="ID", nargs="*", default=[], help=the_id)
    which.add_argument("--stale", action="store_true", help=_("every stale lesson"))
    fit = verb("fit", _fit, _("propose what to retire so that think.md fits its budget"))
    fit.add_argument("--yes", action="store_true", help=_("retire it"))
    verb("files", list_files, _("list the instruction and memory files that agents load here"))
    verb("undo", _undo, _("take back the last change"))
    verb("brief", _brief, _("print the reviewed lessons that are not stale, for an agent"))


def _load(services: Services, read: Callable[[Services], Memory] = load_memory) -> Memory:
    memory = read(services)
    if think_folders(services.places) and not memory.files and memory.problems:
        raise UserError(memory.problems[-1].text)
    for problem in memory.problems:
        warn(problem.text)
    return memory


def _as_json(lesson: Lesson) -> dict[str, object]:
    return {
        "id": lesson.id,
        "text": lesson.text,
        "confidence": round(lesson.confidence, 6),
        "sightings": len(lesson.sightings),
        "idle_days": lesson.idle_days,
        "state": lesson.state,
        "last_seen": iso(lesson.last_seen),
        "reviewed": lesson.reviewed,
        "secret": lesson.has_secret,
        "origins": [file.folder.origin for file in lesson.files],
        "files": [str(file.path) for file in lesson.files],
    }


def _list(services: Services, args: Namespace) -> int:
    memory = _load(services)
    if args.json:
        print_json([_as_json(lesson) for lesson in memory.lessons])
        return 0
    headings = (
        "ID",
        say("Confidence"),
        say("State"),
        say("Days idle"),
        say("Seen"),
        say("From"),
        say("Lesson"),
    )
    rows = [
        (
            lesson.id,
            f"{lesson.confidence:.2f}",
            STATES[lesson.state],
            lesson.idle_days,
            len(lesson.sightings),
            "+".join(local(file.folder.label) for file in lesson.files),
            lesson.text,
        )
        for lesson in memory.lessons
    ]
    print_table(headings, rows, say("No lessons yet. Agents write them to think.md; 'think add' adds yours."))
    for problem in secret_problems(memory)[:_MOST_WARNINGS]:
        warn(problem.text)
    return 0


def _brief(services: Services, args: Namespace) -> int:
    lessons = briefed(services, _load(services, project_memory))
    if args.json:
        print_json([{**_as_json(lesson), "opposes": lesson.opposes} for lesson in lessons])
    elif lessons:
        tell(brief_text(lessons))
    return 0


def _similar(services: Services, args: Namespace) -> int:
    from sofagent_tui.core.think.similar import similar

    memory = _load(services)
    groups = similar(memory.lessons, memory.apart)
    if args.json:
        print_json(
            [
                {
                    "kind": group.kind,
                    "lessons": [lesson.id for lesson in group.lessons],
                    "sides": [[lesson.id for lesson in side] for side in group.sides],
                }
                for group in groups
            ]
        )
        return 0
    rows = [
        (number, group.name, lesson.id, f"{lesson.confidence:.2f}", lesson.text)
        for number, group in enumerate(groups, 1)
        for lesson in group.lessons
    ]
    headings = say("Group"), say("Kind"), "ID", say("Confidence"), say("Lesson")
    print_table(headings, rows, say("No two lessons are alike."))
    return 0


def _merge(services: Services, args: Namespace) -> int:
    return _report(args, changes.merge(services, args.keep, *args.ids))


def _apart(services: Services, args: Namespace) -> int:
    lessons = find_lessons(_load(services).lessons, [args.id, *args.ids])
    keep_apart(services.store, [lesson.digest for lesson in lessons])
    if args.json:
        print_json({"lessons": [{"id": lesson.id, "text": lesson.text} for lesson in lessons]})
    else:
        tell(say("These lessons are no longer grouped."))
    return 0


def _fit(services: Services, args: Namespace) -> int:
    memory = _load(services)
    plan = fit(memory)
    if done := args.yes and plan.proposes:
        changes.retire_to_fit(services, plan)
    if args.json:
        print_json(
            {
                "change": "retired" if done else None,
                "undone": False,
                "lessons": [{"id": lesson.id, "text": lesson.text} for lesson in plan.lessons],
                "empty_entries": plan.empty_entries,
                "budget": memory.budget,
                "files": [
                    {"file": str(f.path), "before": f.tokens, "after": n} for f, n in plan.after.items()
                ],
            }
        )
        return 0
    if plan.lessons:
        rows = [(lesson.id, f"{lesson.confidence:.2f}", lesson.text) for lesson in plan.lessons]
        print_table(("ID", say("Confidence"), say("Lesson")), rows, "")
    for file, after in plan.after.items():
        tell(f"{services.places.short(file.path)}: {file.tokens:,} → {after:,} / {memory.budget:,}")
    for remark in plan.remarks(memory.budget):
        tell(remark)
    if plan.proposes:
        tell(say("Retired. 'think undo' takes it back.") if done else say("To retire these, add --yes."))
    return 0


def _add(services: Services, args: Namespace) -> int:
    return _report(args, _minding_secrets(lambda: changes.add(services, args.text, args.yes)))


def _edit(services: Services, args: Namespace) -> int:
    return _report(args, _minding_secrets(lambda: changes.reword(services, args.id, args.text, args.yes)))


def _confirm(services: Services, args: Namespace) -> int:
    return _report(args, changes.confirm(services, *args.ids))


def _retire(services: Services, args: Namespace) -> int:
    try:
        return _report(
            args, changes.retire_stale(services) if args.stale else changes.retire(services, *args.ids)
        )
    except changes.NothingStale as nothing:
        if args.json:
            print_json({"change": "retired", "undone": False, "lessons": []})
        else:
            tell(nothing.message)
        return 0


def _undo(services: Services, args: Namespace) -> int:
    return _report(args, changes.undo(services), undone=True)


def _minding_secrets(change: Callable[[], Change]) -> Change:
    try:
        return change()
    except changes.HoldsSecret as error:
        raise UserError(say("{cause}. To save it all the same, add --yes", cause=error.message)) from None


def _report(args: Namespace, change: Change, undone: bool = False) -> int:
    lessons = [{"id": id_of(digest), "text": text} for digest, text in change.lessons]
    if args.json:
        print_json({"change": change.kind, "undone": undone, "lessons": lessons})
    elif undone:
        tell(say("Undone: {change}", change=change.summary))
    elif len(lessons) == 1:
        tell(say("{place}: {message}", place=lessons[0]["id"], message=change.summary))
    else:
        tell(change.summary)
    return 0
