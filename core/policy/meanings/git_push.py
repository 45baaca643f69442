"""What a `git push` sends, and where."""

from collections.abc import Sequence
from typing import NamedTuple

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings.hosts import domains, host_of, is_remote_path
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    doing,
    listed,
)
from sofagent_tui.core.policy.options import Arguments

_OPTIONS = "* -o= --push-option= --repo= --receive-pack= --exec= --recurse-submodules="
_SETS: dict[str, str] = {
    "--all": say("all branches"),
    "--branches": say("all branches"),
    "--tags": say("all tags"),
    "--mirror": say("all branches and tags"),
}


class Ref(NamedTuple):
    source: str
    """What is sent. Empty where the target is deleted."""
    target: str
    forced: bool = False


class Push(NamedTuple):
    remote: str | None
    """A remote's name or address. None leaves it to git's settings."""
    refs: tuple[Ref, ...]
    """With none, and no `sets`, git's settings decide: as a rule, the current branch."""
    sets: tuple[str, ...]
    """The options that send or prune many refs at once, such as `--tags` and `--mirror`."""
    forced: bool
    dry_run: bool


def push_meaning(invocation: Invocation) -> Meaning:
    """`invocation.words` are those after `push`."""
    push = _parsed(invocation.words)
    remote = listed([push.remote]) if push.remote else say("its remote")
    deleted = [ref.target for ref in push.refs if not ref.source]
    sent = [ref.source if ref.source == ref.target else f"{ref.source}:{ref.target}" for ref in push.refs]
    refs = listed([*sent, *push.sets]) if sent or push.sets else say("the current branch")
    if not sent and len(push.sets) == 1:
        refs = _SETS.get(push.sets[0], refs)
    if push.dry_run:
        meaning = Meaning(("fetch",))
    elif deleted:
        meaning = doing("destroy", say("deletes {refs} from {remote}", refs=listed(deleted), remote=remote))
    elif push.forced or "--prune" in push.sets:
        meaning = doing("destroy", say("force-pushes {refs} to {remote}", refs=refs, remote=remote))
    else:
        meaning = doing("publish", say("pushes {refs} to {remote}", refs=refs, remote=remote))
    if push.remote and is_remote_path(push.remote):
        return meaning._replace(domains=domains([host_of(push.remote)]))
    return meaning


def _parsed(words: Sequence[str]) -> Push:
    arguments = Arguments(words, _OPTIONS)
    remote = next(iter([*arguments.operands, *arguments.values("--repo")]), None)
    deletes = bool(arguments.abbreviates("-d", "--delete"))
    specs = arguments.operands[1:]
    if specs[:1] == ["tag"] and specs[1:]:
        specs = [f"refs/tags/{specs[1]}", *specs[2:]]
    refs = tuple(_ref(spec, deletes) for spec in specs if spec.lstrip("+") != ":")
    sets = tuple(
        name
        for name in ("--all", "--branches", "--tags", "--mirror", "--prune")
        if arguments.abbreviates(name)
    )
    forced = any(spec.startswith("+") for spec in specs) or bool(
        arguments.abbreviates("-f", "--force-with-lease", "--force-if-includes", "--mirror")
    )
    dry_run = arguments.has("-n", "--dry-run") and not arguments.abbreviates("--no-dry-run")
    return Push(remote, refs, sets, forced, dry_run)


def _ref(spec: str, deletes: bool) -> Ref:
    source, _colon, target = spec.removeprefix("+").partition(":")
    return Ref("" if deletes else source, target or source, spec.startswith("+"))
