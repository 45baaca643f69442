"""Cloud, hosting and infrastructure tools. They have too many commands to list, so the verb decides."""

import re
from collections.abc import Callable, Mapping
from itertools import takewhile

from sofagent_tui.core.base.effects import Effect, gravity
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.marks import is_known
from sofagent_tui.core.policy.meanings.hosts import client, host_of, is_local, is_remote_path
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Programs,
    Row,
    Subcommands,
    doing,
    listed,
    resolve,
)
from sofagent_tui.core.policy.options import Arguments

_DOES: Mapping[Effect, str] = {
    "publish": say("deploys or changes cloud resources"),
    "destroy": say("deletes cloud resources"),
    "secret": say("shows or changes cloud secrets or credentials"),
    "machine": say("changes the program's settings for every project"),
}
_VERBS: Mapping[Effect, str] = {
    "destroy": "delete destroy remove rm rb del terminate purge drop reset wipe teardown down undeploy"
    " deregister release",
    "secret": "login logout signin activate access credentials token decrypt reveal",
    "fetch": "list ls describe show get status info inspect view logs log tail whoami read search query"
    " lookup head history check validate wait exists diff preview scan filter cat du stat top ps"
    " releases version help",
    "publish": "create deploy update set add put apply up push publish start stop restart scale ssh scp exec"
    " execute invoke call submit import upload cp mv sync rollback promote redeploy enable disable attach"
    " detach send patch",
}
_EFFECT_OF = {verb: effect for effect, verbs in _VERBS.items() for verb in verbs.split()}
_SECRET_WORDS = re.compile(
    r"secret|password|credential|token|\bkeys?\b|connection.string|kubeconfig|\benv\b|variables"
    r"|appsettings|publishing.profiles|functions config|function configuration"
)
_OPTIONS = (
    "* -aepgnoc= --project= --account= --region= --zone= --profile= --output= --format= --query="
    " --subscription= --app= --env= --config= --scope= --token= --cwd= --endpoint-url= --name= --filter="
    " --stack= --context="
)


def _meaning(effect: Effect) -> Meaning:
    return Meaning((effect,), _DOES.get(effect))


def _pieces(command: str) -> list[str]:
    """The words of `describe-instances`, `apps:destroy` or `DescribeInstances`."""
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "-", command).lower())


def _by_verb(invocation: Invocation) -> Meaning:
    """The gravest verb among a command's names decides. A command with none counts as a change."""
    found: list[Effect] = []
    subject: list[str] = []
    for name in _names(invocation.words):
        subject += _pieces(name)
        verb = "".join(_pieces(name.rpartition(":")[2])[:1])
        effect = _EFFECT_OF.get(verb)
        # A list of secrets gives their names only, but a list of keys or variables gives values.
        names_only = verb in ("list", "ls", "describe") and {"secret", "secrets"}.intersection(subject)
        if effect == "fetch" and _SECRET_WORDS.search(" ".join(subject)) and not names_only:
            effect = "secret"
        # Azure's verb comes last, after groups with names such as `search` and `log-analytics`.
        found = [*([] if invocation.program == "az" else found), *([effect] if effect else [])]
    return _meaning(max(found, key=lambda each: gravity([each]), default="publish"))


def _names(words: list[str]) -> list[str]:
    """The words that may name a command: from its first operand to the next option, path or other value."""
    operands = Arguments(words, _OPTIONS, until_operand=True).operands
    return list(takewhile(re.compile(r"[A-Za-z][\w:-]*").fullmatch, operands[:8]))


def _cloud(rows: Mapping[str, Row]) -> Callable[[Invocation], Meaning]:
    """The row of a tool whose verbs decide, but for these commands."""
    table = Subcommands({"help|version|completion": "read", **rows, "": _by_verb}, _OPTIONS, _DOES)
    return client(table, "--endpoint-url", "--endpoint", "--api-url", "--server")


def _transfer(invocation: Invocation) -> Meaning:
    """A copy between a bucket and this machine, whose last operand is the target."""
    arguments = Arguments(
        invocation.words, f"{_OPTIONS} --exclude= --include= --acl= --content-type= --cache-control="
    )
    target, moves = arguments.operands[-1], not {"mv", "move", "moveto"}.isdisjoint(arguments.operands[:2])
    if arguments.has("--dryrun", "--dry-run"):
        return Meaning(("fetch",))
    if is_remote_path(target) or not is_known(target) or moves:
        mirrors = invocation.program == "rclone" and "sync" in arguments.operands[:1]
        if mirrors or arguments.has("--delete", "-d", "--delete-unmatched-destination-objects"):
            return _meaning("destroy")
        return doing("publish", say("copies files to {host}", host=listed([target])))
    return Meaning(("fetch",), paths=(("write", target),) if target != "-" else ())


def _aws(invocation: Invocation) -> Meaning:
    meaning = _AWS(invocation)
    endpoints = Arguments(invocation.words, _OPTIONS).values("--endpoint-url")
    return (
        Meaning(("run",), paths=meaning.paths)
        if endpoints and all(is_local(host_of(each)) for each in endpoints)
        else meaning
    )


def _aws_operation(invocation: Invocation) -> Meaning:
    """`aws SERVICE OPERATION`, where a service's name is no verb."""
    operation = (
        "".join(Arguments(invocation.words, _OPTIONS).operands[1:2])
        .removeprefix("batch-")
        .removeprefix("admin-")
    )
    return _by_verb(invocation._replace(words=[operation]))


_LOCAL = Meaning(("run",))
_PULLS = Meaning(("fetch", "edit"))
_AWS = _cloud(
    {
        "* help": "read",
        "* * help": "read",
        "configure list|list-profiles": "read",
        "configure get region|output": "read",
        "configure|sso|login|logout": "secret",
        "sts assume-*": "secret",
        "--with-decryption": "secret",
        "s3 cp|sync|mv": _transfer,
        "s3 presign": "secret",
        "logs start-query|stop-query": "fetch",
        "* *": _aws_operation,
    }
)
_TERRAFORM = Subcommands(
    {
        "run-all|run": "publish",
        "fmt": "edit",
        "validate|version|providers|graph|metadata|help|.": "read",
        "workspace list|show": "read",
        "workspace select": "edit",
        "workspace delete": "destroy",
        "state list": "fetch",
        "state show|pull": "secret",
        "state rm|push": "destroy",
        "output|show|console|login|logout": "secret",
        "init --migrate-state|--force-copy": "publish",
        "init|get": _PULLS,
        "plan": Meaning(("fetch", "run")),
        "destroy": "destroy",
        "apply|import|refresh|taint|untaint|state|workspace|force-unlock|test": "publish",
    },
    "",
    _DOES,
)


def _terraform(invocation: Invocation) -> Meaning:
    """Its options are long ones with one dash."""
    words = ["-" + word if re.match(r"-\w", word) else word for word in invocation.words]
    if "--help" in words:
        return Meaning(("read",))
    if "destroy" in words or "apply" in words and "--destroy" in words:
        return _meaning("destroy")
    return resolve(_TERRAFORM, invocation._replace(words=words))._replace(contained=True)


PROGRAMS: Programs = {
    "aws": _aws,
    "terraform tofu terragrunt": _terraform,
    "gcloud": _cloud(
        {
            "auth list": "read",
            "auth": "secret",
            "config set|unset": "machine",
            "config configurations activate|create|delete": "machine",
            "components install|update": "install",
            "storage cp|mv|rsync": _transfer,
        }
    ),
    "gsutil s3cmd azcopy ossutil": _cloud({"cp|mv|rsync|sync|copy": _transfer}),
    "rclone": _cloud(
        {
            "copy|copyto|sync|move|moveto": _transfer,
            "lsd|lsl|lsf|lsjson|size|tree|about|listremotes": "fetch",
            "config": "secret",
            "deletefile|rmdir|rmdirs|cleanup": "destroy",
        }
    ),
    "bq": _cloud({"query --dry_run": "fetch", "query": "publish"}),
    "az": _cloud({"account set": "machine", "extension add": "install", "bicep build|lint": _LOCAL}),
    "aliyun tccli hcloud doctl linode-cli oci scw ibmcloud eksctl argocd flux nomad render koyeb": _cloud(
        {"configure|auth": "secret"}
    ),
    "pulumi": _cloud(
        {
            "--show-secrets": "secret",
            "preview": Meaning(("fetch", "run")),
            "stack output|export": "secret",
            "stack select": "edit",
            "config set|rm": "edit",
            "stack|config .": "fetch",
            "about": "read",
            "new|install|plugin": "install",
        }
    ),
    "cdk cdktf": _cloud({"synth|synthesize|ls|list|doctor|context": _LOCAL, "init": "edit"}),
    "sam serverless sls sst": _cloud(
        {"build|package|local|offline|print": _LOCAL, "invoke local": _LOCAL, "init": "edit"}
    ),
    "vercel netlify ntl": _cloud(
        {
            "dev|build|serve": _LOCAL,
            "env ls": "fetch",
            "env pull": "secret",
            "pull": "secret",
            "link|unlink": "edit",
        }
    ),
    "fly flyctl": _cloud({"auth whoami": "fetch", "auth": "secret", "doctor": "fetch"}),
    "wrangler": _cloud(
        {
            "deploy|publish --dry-run": _LOCAL,
            "dev|d1|kv|r2 --remote": _by_verb,
            "dev|types|check": _LOCAL,
            "pages dev": _LOCAL,
            "d1|kv|r2 --local": _LOCAL,
            "d1 migrations create": "edit",
            "init": "edit",
        }
    ),
    "heroku": _cloud(
        {"config|config:get|auth:token": "secret", "run": "publish", "apps|addons|domains .": "fetch"}
    ),
    "railway": _cloud({"variables|vars|run|shell": "secret", "link|unlink": "edit"}),
    "firebase": _cloud({"emulators:start|serve": _LOCAL, "emulators:exec": "unknown", "init|use": "edit"}),
    "supabase": _cloud(
        {
            "start|stop": doing("machine", say("starts, stops or changes containers")),
            "db reset --linked|--db-url": "destroy",
            "db reset": doing("discard", say("deletes data from the database on {host}", host="localhost")),
            "migration|functions new": "edit",
            "init|link": "edit",
            "gen|test": _LOCAL,
            "db lint|diff": _LOCAL,
            "functions serve": _LOCAL,
            "db pull|dump": _PULLS,
        }
    ),
    "stripe modal amplify turso neonctl pscale kamal": _cloud({"run|shell|sql": "publish"}),
    "ansible ansible-playbook": Subcommands(
        {
            "--syntax-check|--list-tasks|--list-hosts|--list-tags": "read",
            "": doing("publish", say("runs tasks on other machines")),
        }
    ),
    "packer": Subcommands(
        {"validate|inspect|version": "read", "fmt": "edit", "init": "install", "build": "publish"}, does=_DOES
    ),
    "tflint tfsec checkov cfn-lint ansible-lint terraform-docs": _LOCAL,
}
