"""Containers and clusters: Docker, Podman, Compose, Kubernetes and Helm."""

import re
from collections.abc import Mapping

from sofagent_tui.core.base.effects import Effect
from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings.hosts import client
from sofagent_tui.core.policy.meanings.meaning import (
    Invocation,
    Meaning,
    Programs,
    Subcommands,
    asks_for_help,
    doing,
    resolve,
)
from sofagent_tui.core.policy.options import Arguments

_GLOBAL = (
    "* -Hcl= --host= --context= --connection= --url= --config= --log-level= --tlscacert= --tlscert= --tlskey="
)
_LOSES_DATA = Meaning(("machine", "discard"), say("deletes containers, images or volumes, with their data"))
_LOGIN = doing("secret", say("shows or changes the stored login"))
_PUSHES = doing("publish", say("pushes an image to a registry"))
_DOES: Mapping[Effect, str] = {
    "machine": say("starts, stops or changes containers"),
    "install": say("downloads an image"),
}
_IN_CONTAINER = doing("machine", say("runs a command in a container"))
_CLUSTER: Mapping[Effect, str] = {
    "publish": say("changes the cluster"),
    "destroy": say("deletes resources from the cluster"),
    "secret": say("shows the cluster's secrets or credentials"),
    "machine": say("changes the program's settings for every project"),
}


def _build(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, "* -o= --output= --cache-to=")
    outputs = " ".join(arguments.values("-o", "--output", "--cache-to"))
    if arguments.has("--push") or "type=registry" in outputs or "push=true" in outputs:
        return _PUSHES
    return Meaning(("run", "secret") if arguments.has("--secret", "--ssh") else ("run",))


def _docker(invocation: Invocation) -> Meaning:
    leading = Arguments(invocation.words, _GLOBAL, until_operand=True)
    words = leading.operands
    # After an image or a container, `--help` belongs to the command inside.
    if asks_for_help(words) and not {"run", "exec", "create"}.intersection(words[:-2]):
        return Meaning(("read",))
    if words[:1] == ["compose"]:
        meaning = resolve(_COMPOSE, invocation._replace(words=words[1:]))
    else:
        meaning = resolve(_DOCKER, invocation._replace(words=words))
    hosts = [*leading.values("-H", "--host", "--url"), invocation.variable("DOCKER_HOST")]
    contexts = [*leading.values("-c", "--context", "--connection"), invocation.variable("DOCKER_CONTEXT")]
    elsewhere = any(host and not host.startswith("unix:") for host in hosts) or any(
        name and not name.startswith(("default", "desktop-", "colima", "orbstack", "rancher-", "rootless"))
        for name in contexts
    )
    if not elsewhere:
        return meaning
    afar: dict[Effect, Effect] = {
        "read": "fetch",
        "run": "publish",
        "machine": "publish",
        "discard": "destroy",
    }
    return meaning._replace(effects=tuple(afar.get(effect, effect) for effect in meaning.effects))


def _kubectl_get(invocation: Invocation) -> Meaning:
    operands = Arguments(invocation.words, _KUBECTL_OPTIONS).operands[1:]
    kinds = {kind.lower() for word in operands for kind in re.split(r"[,/.]", word)}
    return doing("secret", _CLUSTER["secret"]) if kinds & {"secret", "secrets"} else Meaning(("fetch",))


_COMPOSE = Subcommands(
    {
        "exec|run": _IN_CONTAINER,
        "ps|ls|logs|top|images|port|config|convert|version|events|stats|volumes|help|.": "read",
        "build": _build,
        "push|publish": _PUSHES,
        "pull": "install",
        "down|rm -v|--volumes|--rmi": _LOSES_DATA,
        "": "machine",
    },
    "-fp= --file= --project-name= --project-directory= --env-file= --profile= --progress= --ansi="
    " --parallel=",
    _DOES,
)
_DOCKER = Subcommands(
    {
        "run|exec": _IN_CONTAINER,
        "container run|exec": _IN_CONTAINER,
        "ps|images|logs|inspect|info|version|top|stats|port|diff|history|events|wait|help|.": "read",
        "search|scout": "fetch",
        "manifest inspect": "fetch",
        "buildx imagetools inspect": "fetch",
        "buildx imagetools": _PUSHES,
        "container|image|volume|network|system|context|buildx|builder|plugin|service|stack|node|secret|config"
        "|machine|pod ls|list|ps|inspect|logs|top|stats|port|diff|history|df|du|info|events|show|version"
        "|exists|.": "read",
        "build": _build,
        "buildx|image|builder build|bake": _build,
        "push": _PUSHES,
        "image|manifest|plugin push": _PUSHES,
        "pull": "install",
        "image|plugin pull|install": "install",
        "login|logout": _LOGIN,
        "stack|service|swarm|node": doing("publish", _CLUSTER["publish"]),
        "rm|rmi": _LOSES_DATA,
        "* prune|rm|remove|reset": _LOSES_DATA,
        "": "machine",
    },
    "",
    _DOES,
)
_KUBECTL_OPTIONS = (
    "* -nsolfkc= --namespace= --context= --cluster= --kubeconfig= --server= --user= --token= --as= --output="
    " --selector= --filename= --container= --request-timeout="
)
_KUBECTL = Subcommands(
    {
        "exec|debug|attach|cp|rsh": doing("publish", say("runs a command or copies files in the cluster")),
        "config view --raw|--flatten": "secret",
        "config view|current-context|get-*": "read",
        "config": "machine",
        "create token": "secret",
        "whoami -t|--show-token": "secret",
        "login|logout": _LOGIN,
        "get": _kubectl_get,
        "describe|logs|top|explain|events|diff|wait|version|cluster-info|api-*|whoami": "fetch",
        "auth can-i|whoami": "fetch",
        "rollout status|history": "fetch",
        "kustomize|completion|help|options|.": "read",
        "--dry-run=client|--dry-run=server": "fetch",
        "port-forward|proxy": doing("publish", say("opens a tunnel into the cluster")),
        "delete|drain": "destroy",
        "apply|replace --prune|--force": "destroy",
        "apply|create|replace|patch|edit|set|scale|autoscale|rollout|label|annotate|expose|run|taint|cordon"
        "|uncordon|certificate|auth": "publish",
    },
    _KUBECTL_OPTIONS,
    _CLUSTER,
)
_HELM = Subcommands(
    {
        "--post-renderer": "unknown",
        "lint|template|version|env|verify|completion|help|.": "read",
        "repo|plugin|dependency|dep list|ls": "read",
        "get values|all|manifest": "secret",
        "list|ls|status|history|hist|get|show|inspect|search|diff": "fetch",
        "repo update|up": "fetch",
        "pull|fetch|dependency|dep": Meaning(("fetch", "edit")),
        "create|package": "edit",
        "unittest": "run",
        "repo": "machine",
        "plugin": "install",
        "registry": _LOGIN,
        "install|upgrade --dry-run=|--dry-run=client|--dry-run=server|--dry-run=true": "fetch",
        "uninstall|delete|del|un": "destroy",
        "install|upgrade|rollback|test|push": "publish",
    },
    "-nfo= --namespace= --kube-context= --kubeconfig= --values= --set= --version=",
    _CLUSTER,
)

PROGRAMS: Programs = {
    "docker podman nerdctl finch": _docker,
    "docker-compose podman-compose": lambda each: _docker(each._replace(words=["compose", *each.words])),
    "kubectl oc": client(_KUBECTL, "-s", "--server", "--kubeconfig"),
    "helm": client(_HELM, "--kube-apiserver", "--kubeconfig"),
    "kustomize": Subcommands({"build|version|cfg": "read", "edit|create": "edit"}),
    "kubectx kubens": Subcommands({".": "read", "": "machine"}, does=_CLUSTER),
    "stern": "fetch",
    "hadolint kubeconform kube-linter dive": "read",
    "skopeo crane oras": Subcommands(
        {
            "inspect|list-tags|ls|digest|manifest|config|catalog": "fetch",
            "login|logout|auth": _LOGIN,
            "delete": "destroy",
            "": _PUSHES,
        }
    ),
    "kind minikube k3d colima limactl orb orbctl multipass vagrant": Subcommands(
        {
            "get kubeconfig": "secret",
            "status|list|ls|get|version|ip|info|logs|global-status|validate": "read",
            "cluster|node|profile|addons|box list|ls": "read",
            "delete|destroy|purge|prune": _LOSES_DATA,
            "cluster|node delete": _LOSES_DATA,
            "": doing("machine", say("starts, stops or changes a local cluster or virtual machine")),
        }
    ),
}
