"""Version control other than git: Mercurial, Subversion, Jujutsu, and tools that stack pull requests."""

from collections.abc import Mapping

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Subcommands, doing
from sofagent_tui.core.policy.options import Arguments

_DOES: Mapping[Effect, str] = {
    "publish": say("sends commits to the remote repository"),
    "destroy": say("overwrites or deletes history in the remote repository"),
    "discard": say("discards changes or commits"),
    "steer": say("changes the version control settings"),
}
_PULLS = Meaning(("fetch", "edit"))


def _svn_change(invocation: Invocation) -> Meaning:
    """Given a URL, these commit at once."""
    verb, *targets = Arguments(invocation.words, _SVN_OPTIONS).operands
    if not any("://" in word or word.startswith("^/") for word in targets):
        return Meaning(("edit",))
    effect: Effect = "destroy" if verb in ("delete", "del", "remove", "rm") else "publish"
    return doing(effect, _DOES[effect])


_SVN_OPTIONS = "* -rcmF= --revision= --message= --username= --password= --depth="
PROGRAMS: Programs = {
    "hg": Subcommands(
        {
            "--config": "unknown",
            "push -f|--force": "destroy",
            "push|email": "publish",
            "pull|clone": _PULLS,
            "incoming|in|outgoing|out": "fetch",
            "update|up|checkout|co -C|--clean": "discard",
            "purge|clean -p|--print": "read",
            "shelve -d|--delete|--cleanup": "discard",
            "revert|purge|clean|strip|rollback|prune": "discard",
            "config -e|--edit|-l|--local|-g|--global": "steer",
            "status|st|log|history|diff|annotate|blame|cat|files|grep|heads|id|identify|manifest|parents"
            "|paths|root|summary|sum|tags|tip|branches|config|help|version|verify|export|.": "read",
            "add|addremove|commit|ci|amend|update|up|checkout|co|merge|graft|rebase|backout|bookmark"
            "|bookmarks|branch|tag|copy|cp|move|mv|rename|remove|rm|forget|resolve|shelve|unshelve|import"
            "|init|phase": "edit",
        },
        "-Rrm= --repository= --cwd= --config= --rev= --message=",
        _DOES,
        abbreviates=True,
    ),
    "svn": Subcommands(
        {
            "commit|ci|import|lock|unlock": "publish",
            "propset|ps|propdel|pd|propedit|pe --revprop": "publish",
            "delete|del|remove|rm|copy|cp|move|mv|rename|ren|mkdir": _svn_change,
            "revert": "discard",
            "cleanup --remove-unversioned|--remove-ignored": "discard",
            "checkout|co|update|up|switch|sw|export|merge": _PULLS,
            "log|list|ls|cat|blame|praise|annotate|info|diff|di|mergeinfo": "fetch",
            "status|st|stat|propget|pg|proplist|pl|help|.": "read",
            "add|resolve|resolved|cleanup|patch|propset|ps|propdel|pd|changelist|cl|upgrade": "edit",
            "auth": "secret",
        },
        _SVN_OPTIONS,
        _DOES,
    ),
    "jj": Subcommands(
        {
            "git push --dry-run": "fetch",
            "git push --deleted": "destroy",
            "git push": "publish",
            "git fetch|clone": _PULLS,
            "git remote set-url": "steer",
            "config set|edit|unset|s|e|u": "steer",
            "op|operation abandon": "discard",
            "abandon|restore": "discard",
            "util exec": "unknown",
            "fix": "run",
            "op|operation|file|bookmark|b|workspace|tag log|show|list|l|diff|annotate|root": "read",
            "status|st|log|show|diff|evolog|interdiff|root|config|help|version|.": "read",
            "new|commit|ci|describe|desc|edit|next|prev|squash|split|rebase|duplicate|absorb|revert|resolve"
            "|undo|redo|parallelize|bookmark|b|file|workspace|sparse|git|op|operation": "edit",
        },
        "-Rrmb= --repository= --at-op= --at-operation= --color= --config= --message=",
        _DOES,
    ),
    "gt": Subcommands(
        {
            "submit|s|ss|merge": "publish",
            "sync|get": _PULLS,
            "delete|dl": "discard",
            "log|ls|ll|info|parent|children|trunk": "read",
            "create|c|modify|m|restack|checkout|co|up|down|top|bottom|track|continue|add": "edit",
        },
        "-m=",
        _DOES,
    ),
}
