"""`hub`: list, start, check, deploy, activate and roll back workflow templates."""

from __future__ import annotations

import argparse
import contextlib
import re
import shlex
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from sofagent_tui.core.base.i18n import _, local, say
from sofagent_tui.core.base.problems import AlreadyTakenBack, Problem, UserError
from sofagent_tui.core.base.safetext import visible
from sofagent_tui.core.base.times import full_time
from sofagent_tui.core.hub import preview, sources, steps
from sofagent_tui.core.hub.apply import apply, recover
from sofagent_tui.core.hub.check import failures
from sofagent_tui.core.hub.params import choose_values
from sofagent_tui.core.hub.plan import Plan, Request, plan_activate, plan_deploy, plan_rollback
from sofagent_tui.core.hub.starting import start_template
from sofagent_tui.core.hub.status import deployed_templates, deployment_states, examine, read_overview
from sofagent_tui.core.hub.template import Found
from sofagent_tui.core.store.services import Services
from sofagent_tui.tui.commands.hub_json import listed_json, plan_json, problem_json, state_json
from sofagent_tui.tui.commands.output import confirm, print_json, print_table, tell, warn
from sofagent_tui.tui.commands.parser import Parser

Run = Callable[[Services, argparse.Namespace], int]


def add_hub(parser: Parser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, run: Run, purpose: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=purpose, description=purpose)
        command.set_defaults(run=run)
        return command

    add("list", _list, _("list the templates"))
    check = add("check", _check, _("list a template's problems"))
    add("status", _status, _("list this repository's deployments"))
    deploy = add("deploy", _deploy, _("fill in a template and deploy it"))
    activate = add("activate", _activate, _("make a deployed workflow the active one"))
    rollback = add("rollback", _rollback, _("undo the last deployment or activation"))
    new = add("new", _new, _("start a template of your own"))
    new.add_argument("--from", dest="source", metavar="TEMPLATE", help=_("copy this deployment or template"))
    for command in check, deploy:
        command.add_argument("template", metavar="TEMPLATE", help=_("a name or a folder"))
    for command in new, activate, rollback:
        command.add_argument("name", metavar="NAME", help="<industry>/<scenario>")
    for flag, value, purpose in (
        ("--set", "KEY=VALUE", _("give a parameter its value")),
        ("--keep", "FILE", _("settle a conflict by keeping your file")),
        ("--replace", "FILE", _("replace your file with the template's")),
    ):
        deploy.add_argument(flag, metavar=value, action="append", default=[], help=purpose)
    deploy.add_argument(
        "--prefer",
        choices=("mine", "template"),
        help=_("settle only the lines that clash, and merge the rest"),
    )
    deploy.add_argument("--activate", action="store_true", help=_("make it the active workflow too"))
    for command in deploy, activate, rollback:
        command.add_argument("--dry-run", action="store_true", help=_("show the changes, and write nothing"))
        command.add_argument("--yes", action="store_true", help=_("do not ask"))


def _fetch(services: Services, aside: Path | None = None) -> None:
    def progress(source: str, percent: int) -> None:
        if sys.stderr.isatty():
            line = visible(_("Fetching {source}: {n}%", source=source, n=percent))
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)

    problems = [] if services.read_only else sources.fetch_all(services, progress, aside=aside)
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr)
    _warn_of(problems)


def _warn_of(problems: list[Problem]) -> None:
    for problem in problems:
        warn(problem.text)


@contextlib.contextmanager
def _located(services: Services, text: str, dry_run: bool = False) -> Iterator[Found]:
    """Finds the template that `text` means, fetching the sources if it is a name.

    A dry run fetches into a folder that is thrown away, so it sees what a real run would.
    """
    by_name = not sources.in_folder(text)
    with contextlib.ExitStack() as stack:
        throw_away = by_name and dry_run and not services.read_only
        aside = Path(stack.enter_context(tempfile.TemporaryDirectory())) if throw_away else None
        if by_name:
            _fetch(services, aside)
        catalog = sources.read_catalog(services, aside)
        _warn_of(catalog.problems if by_name else [])
        yield sources.find(catalog, text, deployed_templates(services, catalog))


def _list(services: Services, args: argparse.Namespace) -> int:
    _fetch(services)
    overview = read_overview(services)
    _warn_of(overview.problems)
    items = [(item, item.found) for item in overview.items if item.found]
    if args.json:
        print_json([listed_json(item, found) for item, found in items])
        return 0
    rows = []
    for item, found in items:
        words = [word for _tone, word in item.state.words] if item.state else []
        words += [say("broken template")] if failures(item.checked.problems) else []
        source = preview.source_label(services.places, found.source, found.commit)
        state = " · ".join(map(local, words))
        rows.append(
            (item.name, item.about("version") or None, state or None, source, item.about("description"))
        )
    headings = say("Template"), say("Version"), say("State"), say("Source"), say("Description")
    print_table(headings, rows, say("There are no templates."))
    return 0


def _check(services: Services, args: argparse.Namespace) -> int:
    with _located(services, args.template) as found:
        problems = examine(found)[1].problems
    if args.json:
        print_json(list(map(problem_json, problems)))
    else:
        rows = [(say("fail") if p.level == "fail" else say("warn"), p.text) for p in problems]
        print_table((say("Level"), say("Problem")), rows, say("{name} has no problems.", name=found.name))
    return 2 if failures(problems) else 1 if problems else 0


def _status(services: Services, args: argparse.Namespace) -> int:
    states = deployment_states(services)
    if args.json:
        print_json(list(map(state_json, states)))
        return 0
    rows = []
    for state in states:
        words = " · ".join(local(word) for _tone, word in state.words)
        facts: list[str | None] = [None] * 4
        if origin := state.origin:
            source = preview.source_label(services.places, origin.source, origin.commit)
            facts = [origin.version or None, full_time(origin.at), origin.who, source]
        rows.append((state.name, words, *facts))
    headings = (
        say("Workflow"),
        say("State"),
        say("Version"),
        say("Deployed"),
        say("Deployed by"),
        say("Source"),
    )
    print_table(headings, rows, say("Nothing is deployed. To see what could be: sofagent-tui hub list"))
    for state in states:
        notes = [problem.text for problem in state.invalid]
        notes += [say("changed here: {files}", files=", ".join(state.drifted))] if state.drifted else []
        notes += [say("{why}. Fix: {fix}", **state.unenforced._asdict())] if state.unenforced else []
        for note in notes:
            tell(say("{place}: {message}", place=state.name, message=note))
    return 0


def _new(services: Services, args: argparse.Namespace) -> int:
    started = start_template(services, args.name, args.source)
    if args.json:
        print_json({**started._asdict(), "folder": str(started.folder)})
        return 0
    tell(say("Started {name} in {folder}.", name=started.name, folder=services.places.short(started.folder)))
    for note in started.notes:
        tell(note)
    tell(
        say(
            "Edit its files, then run: {command}",
            command=f"sofagent-tui hub deploy {shlex.quote(started.name)}",
        )
    )
    return 0


def _key_and_value(text: str) -> tuple[str, str]:
    key, *value = re.split("[=＝]", text, maxsplit=1)
    if not value:
        raise UserError(say("--set takes KEY=VALUE, not '{text}'", text=text))
    return key, value[0]


def _deploy(services: Services, args: argparse.Namespace) -> int:
    given = dict(map(_key_and_value, args.set))
    for path in set(args.keep) & set(args.replace):
        raise UserError(say("{file} cannot be both kept and replaced", file=path))
    keep_mine = {**dict.fromkeys(args.keep, True), **dict.fromkeys(args.replace, False)}
    with _located(services, args.template, args.dry_run) as found:
        template, checked = examine(found)
    if not template or failures(checked.problems):
        _warn_of(failures(checked.problems)[1:])
        raise UserError(say("nothing was changed: {cause}", cause=checked.problems[0].text))
    _recover(services, args)
    last = steps.last_step(services, found.name)
    values = choose_values(template.params, given, last.origin.values if last else {})
    prefer = dict.fromkeys(template.files, args.prefer) if args.prefer else {}
    request = Request(template, values, args.activate, keep_mine, prefer=prefer)
    return _carry_out(services, args, plan_deploy(services, request))


def _activate(services: Services, args: argparse.Namespace) -> int:
    _recover(services, args)
    return _carry_out(services, args, plan_activate(services, args.name.rstrip("/")))


def _rollback(services: Services, args: argparse.Namespace) -> int:
    if (name := args.name.rstrip("/")) in _recover(services, args):
        raise AlreadyTakenBack
    return _carry_out(services, args, plan_rollback(services, name))


def _recover(services: Services, args: argparse.Namespace) -> list[str]:
    return [] if args.dry_run else recover(services)


def _carry_out(services: Services, args: argparse.Namespace, plan: Plan) -> int:
    if not args.json:
        _print_preview(services, plan)
    _warn_of(list(plan.problems))
    for note in plan.notes if args.json else ():
        warn(note)
    applied, saved = False, None
    if not (args.dry_run or plan.blocked or plan.idle):
        services.require_writable()
        sys.stdout.flush()
        confirm(say("{what}?", what=preview.title(plan)), args.yes)
        applied, saved = True, apply(services, plan)
    if args.json:
        print_json(plan_json(services, plan, applied, saved))
    elif applied or (plan.idle and not plan.blocked):
        tell(preview.outcome(services, plan, saved))
    if reason := plan.blocked:
        if plan.conflicts:
            reason = say("{cause}; choose with --keep FILE or --replace FILE", cause=reason)
        if any(conflict.clash for conflict in plan.conflicts):
            reason = say(
                "{cause}, or for the lines that clash alone, --prefer mine or template", cause=reason
            )
        raise UserError(say("nothing was changed: {cause}", cause=reason))
    return 0


def _print_preview(services: Services, plan: Plan) -> None:
    tell(preview.title(plan))
    for label, value in preview.facts(services, plan):
        tell(say("  {label}: {value}", label=label, value=local(value).replace("\n", "; ")))
    diffs = [side for conflict in plan.conflicts for side in preview.sides(conflict)]
    for word, change in diffs or [(change.word, change) for change in preview.changes(services, plan)]:
        tell(f"\n=== {visible(change.path)} ({local(word)})\n{local(change.diff)}")
    print()
    for conflict in plan.conflicts:
        tell(say("{file} was not merged: {why}.", file=visible(conflict.path), why=conflict.why))
    for repeat in plan.repeats:
        tell(repeat.text)
        for place in repeat.places:
            tell(f"  {visible(place.file)}:{place.line}  {place.text}")
    for note in plan.notes:
        tell(note)
