"""GitHub's and GitLab's command lines."""

import os
import re

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings.hosts import chooses_host, domains, host_of
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Naming,
    Programs,
    Subcommands,
    asks_for_help,
    doing,
    listed,
    resolve,
)
from sofagent_tui.core.policy.options import Arguments, each_as

_OPTIONS = (
    "* -RtbBHFqLTXD= --repo= --hostname= --title= --body= --body-file= --base= --head= --jq= --json= --limit="
    " --template= --search= --label= --notes= --message= --description= --dir="
)
_API = (
    "* -XfFHqtp= --method= --field= --raw-field= --header= --jq= --template= --preview= --input= --hostname="
    " --cache= --form="
)
_DEFAULT_HOST = {"gh": "github.com", "glab": "gitlab.com"}
_TOKEN = doing("secret", say("shows or changes the stored login"))


def _forge(invocation: Invocation) -> Meaning:
    if asks_for_help(invocation.words):
        return Meaning(("read",))
    meaning = resolve(_COMMANDS, invocation)
    arguments = Arguments(invocation.words, _API if "api" in invocation.words[:1] else _OPTIONS)
    group, *rest = arguments.operands or [""]
    # These operands may be whole URLs, and a repository may be `host/owner/name`.
    addresses = rest[:1] if group == "api" else rest[1:2] if group in ("pr", "mr", "issue", "repo") else []
    repositories = [*arguments.values("-R", "--repo"), *(addresses if group == "repo" else [])]
    hosts = [host_of(word) for word in addresses if "://" in word or not is_known(word.partition("/")[0])]
    hosts += [
        host_of(word) for word in repositories if word.count("/") > 1 or not is_known(word.partition("/")[0])
    ]
    hosts += [
        *arguments.values("--hostname"),
        *filter(None, map(invocation.variable, ("GH_HOST", "GITLAB_HOST"))),
    ]
    usual = _DEFAULT_HOST[invocation.program]
    at_home = all(host in (usual, f"api.{usual}") for host in hosts)
    return meaning._replace(
        domains=domains(hosts), contained=at_home and not chooses_host(invocation._replace(words=[]))
    )


def _api(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, _API)
    endpoint = "".join(arguments.operands[1:2])
    fields = arguments.values("-f", "-F", "--field", "--raw-field", "--form")
    typed = arguments.values("-F", "--field", "--form")
    sends_file = arguments.has("--input") or any(field.partition("=")[2].startswith("@") for field in typed)
    usual = "POST" if fields or sends_file else "GET"
    method = [usual, *arguments.values("-X", "--method")][-1].upper()
    if endpoint.strip("/") == "graphql" and method in ("GET", "POST") and not sends_file:
        return _graphql(fields)
    if method in ("GET", "HEAD") and not sends_file:
        return Meaning(("fetch",))
    destroys = method == "DELETE" or "git/refs" in endpoint and "force=true" in fields
    does = say("sends {method} to {endpoint}", method=listed([method]), endpoint=listed([endpoint]))
    return doing("destroy" if destroys else "publish", does)


def _graphql(fields: list[str]) -> Meaning:
    """A document only reads if it is spelt out to its first brace, and names no mutation."""
    documents = [field.partition("=")[2] for field in fields if field.startswith("query=")]
    text = "\n".join(documents)
    # Computed text could add a second operation, but that runs only if it is asked for by name.
    picks = not is_known(text) and any(field.startswith("operationName=") for field in fields)
    if re.search(r"\bmutation\b", unmarked(text)):
        effect: Effect = "destroy" if re.search(r"\bdelete[A-Z]", text) else "publish"
        return doing(effect, say("changes data through a GraphQL mutation"))
    if (
        documents
        and not picks
        and all("{" in each and is_known(each.partition("{")[0]) for each in documents)
    ):
        return Meaning(("fetch",))
    return doing("publish", say("sends a GraphQL request that the gate cannot read"))


def _download(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, f"{_OPTIONS} -Opn= --output= --pattern= --name=")
    places = [place for place in arguments.values("-D", "--dir", "-O", "--output") if place != "-"]
    return Meaning(("fetch", "edit"), paths=tuple(each_as("write", places)))


def _clone(invocation: Invocation) -> Meaning:
    operands = Arguments(invocation.words, "* -u=").operands[2:]
    places = [word for word in operands[1:2] if word[:1] != "-"] or [
        os.path.basename(word) for word in operands[:1]
    ]
    return Meaning(("fetch", "edit"), paths=tuple(each_as("write", places)))


def _publishes(does: str) -> Meaning:
    return doing("publish", does)


_COMMANDS = Subcommands(
    {
        "api": _api,
        "auth status -t|--show-token": _TOKEN,
        "auth status": "fetch",
        "auth": _TOKEN,
        "config get token|oauth_token": _TOKEN,
        "config|alias get|list|ls": "read",
        "config|alias": doing("machine", say("changes the program's settings for every project")),
        "extension|extensions|ext install|upgrade|exec": doing(
            "install", say("installs or runs an extension")
        ),
        "extension|extensions|ext remove|create": "machine",
        "help|version|completion|.": "read",
        "browse -n|--no-browser": "fetch",
        "browse": "run",
        "search|status": "fetch",
        "pr|mr checkout|co -f|--force": doing("discard", say("resets the local branch to the pull request")),
        "pr|mr checkout|co": Meaning(("fetch", "edit")),
        "co": Meaning(("fetch", "edit")),
        "repo|gist clone": _clone,
        "repo set-default": "edit",
        "run|release|attestation download": _download,
        "variable get": "fetch",
        "* list|ls|view|status|diff|checks|watch|check|verify|verify-asset|search|trace|get|lint|browse"
        "|issues|approvers|contributors|field-list|item-list": "fetch",
        "repo deploy-key|autolink|gitignore|license list|view": "fetch",
        "pr|mr create|new --dry-run": _publishes(say("may push the branch, without opening a pull request")),
        "pr|mr create|new": _publishes(say("opens a pull request")),
        "pr|mr merge|accept": _publishes(say("merges a pull request")),
        "pr|mr close -d|--delete-branch": doing(
            "destroy", say("closes a pull request and deletes its branch")
        ),
        "pr|mr close": _publishes(say("closes a pull request")),
        "pr|mr comment|note": _publishes(say("comments on a pull request")),
        "pr|mr review|approve|revoke": _publishes(say("reviews a pull request")),
        "repo delete": Naming("destroy", lambda name: say("deletes the repository {name}", name=name)),
        "repo sync --force": doing("destroy", say("overwrites or deletes history in the remote repository")),
        "repo edit --visibility": doing("destroy", say("changes who can see the repository")),
        "* delete|delete-asset|remove|rm|del|item-delete|field-delete": "destroy",
        "repo deploy-key|autolink delete": "destroy",
        "pr|mr": _publishes(say("changes a pull request")),
        "issue create|new": _publishes(say("opens an issue")),
        "issue comment|note": _publishes(say("comments on an issue")),
        "issue close": _publishes(say("closes an issue")),
        "issue": _publishes(say("changes an issue")),
        "release": _publishes(say("publishes or changes a release")),
        "repo create|new|fork": _publishes(say("creates a remote repository")),
        "gist|snippet": _publishes(say("publishes files as a snippet")),
        "run|workflow|ci|pipeline|job|schedule": _publishes(say("starts, stops or changes CI runs")),
        "secret|variable": _publishes(say("changes the remote repository's secrets or variables")),
        "repo|label|project|milestone|ssh-key|gpg-key|deploy-key|codespace|cs|agent-task|incident|token": ""
        "publish",
    },
    _OPTIONS,
    {
        "destroy": say("deletes something from the remote repository"),
        "publish": say("changes the remote repository or account"),
    },
)

PROGRAMS: Programs = {"gh glab": _forge}
