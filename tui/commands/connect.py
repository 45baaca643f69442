"""`connect` and `disconnect`."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Mapping

from sofagent_tui.core import connect
from sofagent_tui.core.base.i18n import _, say
from sofagent_tui.core.base.problems import EXPECTED, UserError
from sofagent_tui.core.connect.guided import next_step
from sofagent_tui.core.policy import importing
from sofagent_tui.core.policy.choices import PROFILES
from sofagent_tui.core.policy.profiles import TRUSTS, chosen_profile, save_profile
from sofagent_tui.core.store.services import Services
from sofagent_tui.core.vendors.hook_terms import DEFAULT_WAIT
from sofagent_tui.tui.commands.hook import seconds
from sofagent_tui.tui.commands.output import print_json, tell, warn
from sofagent_tui.tui.commands.parser import Parser
from sofagent_tui.tui.commands.profile import profile_words
from sofagent_tui.tui.commands.rules_import import offer_import, proposals_json, show_proposals


def add_connect(parser: Parser) -> None:
    _add_target(parser)
    parser.add_argument("--dry-run", action="store_true", help=_("show the change, and make none"))
    purpose = _("tell the agent the reviewed lessons as it starts (on at first)")
    parser.add_argument("--brief", action=argparse.BooleanOptionalAction, help=purpose)
    purpose = _("how long a parked call waits for an answer (default {n})", n=int(DEFAULT_WAIT))
    parser.add_argument("--wait", type=seconds, metavar="SECONDS", help=purpose)
    parser.add_argument("--profile", choices=PROFILES, help=_("save this profile in the settings"))
    purpose = _("add the agent's own rules to ours without asking, or do not offer to")
    parser.add_argument("--import-rules", action=argparse.BooleanOptionalAction, help=purpose)
    parser.set_defaults(run=_connect)


def add_disconnect(parser: Parser) -> None:
    _add_target(parser)
    parser.set_defaults(run=_disconnect)


def _add_target(parser: Parser) -> None:
    parser.add_argument(
        "target", choices=(*connect.VENDORS, "git"), help=_("an agent, or git for this repository")
    )


def _connect(services: Services, args: argparse.Namespace) -> int:
    if args.import_rules and args.target not in importing.IMPORTABLE:
        raise UserError(say("rules can be imported only from {names}", names=", ".join(importing.IMPORTABLE)))
    if args.target == "git":
        return _connect_git(services, args)
    # What can be refused is tried first, so that an error leaves everything as it was.
    done = connect.connect(services, args.target, args.brief, args.wait, dry_run=True)
    found = importing.proposals(services, args.target) if args.import_rules else []
    profile_lines = _choose_profile(services, args)
    if not args.dry_run:
        done = connect.connect(services, args.target, args.brief, args.wait)
    added = importing.save(services, found) if found and not args.dry_run else 0
    lines = [*_outcome(services, args, done), *profile_lines]
    more = {"rules": proposals_json(found, not args.dry_run)} if args.import_rules else {}
    _report(args, lines, done.notes, done, more)
    if args.import_rules:
        show_proposals(found, warnings_only=args.json)
        if not (args.json or args.dry_run):
            tell(say("Added {n} {n:rule|rules}.", n=added))
    elif args.import_rules is None and args.target in importing.IMPORTABLE and not args.json:
        offer_import(services, args.target, may_ask=not args.dry_run)
    if not (args.json or args.dry_run):
        tell(next_step(services, args.target))
    return 0


def _connect_git(services: Services, args: argparse.Namespace) -> int:
    from sofagent_tui.core.audit import git_hook

    if args.brief is not None or args.wait is not None:
        raise UserError(say("--brief and --wait are for agents, not for git"))
    try:
        if args.profile:
            git_hook.connect(services, True)
        lines = _choose_profile(services, args) if args.profile else []
        _report(args, lines, git_hook.connect(services, args.dry_run))
    except git_hook.CannotJoin as error:
        # An error is shown on one line, and these are to be copied as they are.
        warn(error.message)
        print(error.lines, file=sys.stderr)
        return 3
    if not (args.json or args.dry_run):
        tell(say("Next: commit as usual. 'sofagent-tui audits' lists the reports."))
    return 0


def _choose_profile(services: Services, args: argparse.Namespace) -> list[str]:
    """Saves the profile that was given, and returns what to say of it, or of there being none."""
    if args.profile and args.dry_run:
        return [
            say("The profile will be {profile}. {trusts}", profile=args.profile, trusts=TRUSTS[args.profile])
        ]
    if args.profile:
        save_profile(services, args.profile)
        return profile_words(args.profile)
    # Broken settings are the doctor's to report, and must not keep the gate from being connected.
    with contextlib.suppress(*EXPECTED):
        if chosen_profile(services) is None:
            return [
                say(
                    "No profile is set, so the gate is strict."
                    " For fewer prompts: sofagent-tui profile balanced"
                )
            ]
    return []


def _outcome(services: Services, args: argparse.Namespace, done: connect.Done) -> list[str]:
    agent = connect.title(args.target)
    if not done.edits:
        return [say("{agent} is connected already.", agent=agent)]
    if args.dry_run:
        diffs = [edit.diff() for edit in done.edits]
        return [*diffs, say("Nothing was changed. Run it without --dry-run to connect.")]
    return [say("Connected {agent} in {file}.", agent=agent, file=services.places.short(done.edits[-1].path))]


def _disconnect(services: Services, args: argparse.Namespace) -> int:
    if args.target == "git":
        from sofagent_tui.core.audit import git_hook

        return _report(args, [], git_hook.disconnect(services))
    done, agent = connect.disconnect(services, args.target), connect.title(args.target)
    line = (
        say("Disconnected {agent}.", agent=agent)
        if done.edits
        else say("{agent} was not connected.", agent=agent)
    )
    return _report(args, [line], done.notes, done)


def _report(
    args: argparse.Namespace,
    lines: list[str],
    notes: list[str],
    done: connect.Done | None = None,
    more: Mapping[str, object] | None = None,
) -> int:
    if args.json:
        changes = done and [{"file": str(edit.path), "diff": edit.diff()} for edit in done.edits]
        print_json({"target": args.target, "changes": changes, "notes": notes, **(more or {})})
    else:
        for line in *lines, *notes:
            tell(line)
    return 0
