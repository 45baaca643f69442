"""What a `git push` would send: for the waiver of one branch, and for saying so in plain words."""

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.problems import EXPECTED
from sofagent_tui.core.env.git import Git
from sofagent_tui.core.env.home import git_root
from sofagent_tui.core.policy.options import Arguments
from sofagent_tui.core.policy.parts import Part

_PLAIN_OPTIONS = "-uqv --set-upstream --quiet --verbose --progress --porcelain --no-verify"
_FORCING = "-f --force --force-with-lease --force-if-includes"
_KEEP_THE_BRANCH = ("push", "add", "commit", "status", "diff", "log", "show", "fetch", "rev-parse")


def pushed_branches(part: Part, line: list[Part]) -> list[list[str]]:
    """Each remote and branch that a plain push updates. Empty for any other part, or where that is not sure.

    `line` is all the parts of the call: an earlier one may change which branch is checked out.
    """
    moves = any(
        each.words[:1] == ("git",) and "".join(each.words[1:2]) not in _KEEP_THE_BRANCH for each in line
    )
    found = _pushes(part, _PLAIN_OPTIONS, knows_head=not moves)
    return [[remote, branch] for remote, _source, branch in found]


def push_in_words(part: Part) -> str | None:
    """Such as "pushes 3 commits to origin/main", as the repository stands now.

    None where that is not known.
    """
    found = _pushes(part, f"{_PLAIN_OPTIONS} {_FORCING}", knows_head=True)
    if len(found) != 1:
        return None
    [(remote, source, branch)], folder = found, part.folder or ""
    target = f"{remote}/{branch}"
    ahead = _ask(folder, "rev-list", "--count", source, f"^refs/remotes/{target}", "--")
    if ahead is None:
        new = _ask(folder, "rev-list", "--count", source, "--not", f"--remotes={remote}", "--")
        return new and say(
            "pushes {n} {n:commit|commits} to the new branch {target}", n=int(new), target=target
        )
    if "destroy" not in part.effects:
        return say("pushes {n} {n:commit|commits} to {target}", n=int(ahead), target=target)
    lost = _ask(folder, "rev-list", "--count", f"refs/remotes/{target}", f"^{source}", "--")
    return say(
        "overwrites {target}: adds {n} {n:commit|commits}, and drops at least {lost}",
        n=int(ahead),
        target=target,
        lost=int(lost or 0),
    )


def _pushes(part: Part, options: str, knows_head: bool) -> list[tuple[str, str, str]]:
    """The remote, the local revision and the remote's branch of each ref that a push names or implies."""
    arguments = Arguments(part.words[2:], options)
    if part.words[:2] != ("git", "push") or arguments.strange or not part.folder:
        return []
    remote, specs = "".join(arguments.operands[:1]), arguments.operands[1:]
    if not specs:
        # Git's settings choose where a push with no ref goes.
        goes = knows_head and _ask(part.folder, "rev-parse", "--symbolic-full-name", "@{push}")
        name, _slash, branch = (goes or "").removeprefix("refs/remotes/").partition("/")
        return [(name, "HEAD", branch)] if branch and remote in ("", name) else []
    found = []
    for spec in specs:
        source, _colon, target = spec.partition(":")
        if not target and source == "HEAD":
            target = knows_head and _ask(part.folder, "symbolic-ref", "--short", "HEAD") or "HEAD"
        branch = (target or source).removeprefix("refs/heads/")
        if not source or source[0] in "+-" or branch in ("HEAD", "@") or set(spec + remote) & set("*…"):
            return []
        found.append((remote, source, branch))
    return found


def _ask(folder: str, *words: str) -> str | None:
    """What git answers, or None if it cannot."""
    try:
        return Git(root).answer(*words) if (root := git_root(folder)) else None
    except EXPECTED:
        return None
