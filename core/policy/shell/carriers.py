"""Programs that carry a command to another machine or into a container, where ours may be installed too."""

from __future__ import annotations

import shlex

from sofagent_tui.core.policy.meanings.network import SSH_OPTIONS
from sofagent_tui.core.policy.options import Arguments

_INTO_CONTAINERS = ("docker", "docker-compose", "podman", "nerdctl", "kubectl", "oc", "lxc", "incus")
_OPTIONS = (
    "* -cehlmnpuvw= --env= --env-file= --user= --workdir= --volume= --name= --network= --publish= --mount="
    " --label= --platform= --index= --container= --namespace="
)


def carried_line(program: str, words: list[str]) -> str:
    """The shell line that runs at the other end. Empty if there is none."""
    if program in ("ssh", "autossh"):
        after_host = Arguments(words, SSH_OPTIONS, until_operand=True).operands[1:]
        return " ".join(Arguments(after_host, SSH_OPTIONS, until_operand=True).operands)
    verb = next((at for at, word in enumerate(words) if word in ("exec", "run")), None)
    if program not in _INTO_CONTAINERS or verb is None:
        return ""
    after_container = Arguments(words[verb + 1 :], _OPTIONS, until_operand=True).operands[1:]
    return shlex.join(Arguments(after_container, _OPTIONS, until_operand=True).operands)
