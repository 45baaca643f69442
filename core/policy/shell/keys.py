"""Keys that a program only uses. Such a call parks, where one that shows or copies the key is refused."""

import os
import re

KEY_VARIABLES = (
    "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE", "GOOGLE_APPLICATION_CREDENTIALS",
    "CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR", "GNUPGHOME", "PGPASSFILE", "PGSSLKEY", "NETRC",
    "NPM_CONFIG_USERCONFIG", "SSH_AUTH_SOCK", "SOPS_AGE_KEY_FILE", "ANSIBLE_PRIVATE_KEY_FILE",
    "REGISTRY_AUTH_FILE",
)  # fmt: skip
"""Each tells a program where its credentials are."""
_KEY_OPTIONS = {
    "ssh autossh scp sftp ssh-copy-id": "-i -F",
    "kubectl oc helm k9s stern flux argocd istioctl": "--kubeconfig --client-key --registry-config",
    "curl": "--netrc-file --key --cert -E --proxy-key",
    "wget": "--private-key",
    "http https xh xhs": "--cert-key",
    "grpcurl": "-key",
    "ansible ansible-playbook": "--private-key --key-file",
    "gcloud": "--key-file --ssh-key-file",
    "docker": "--tlskey",
    "podman skopeo": "--authfile --identity",
    "gpg gpg2": "--homedir",
    "age": "-i --identity",
    "npm pnpm": "--userconfig",
    "twine": "--config-file",
}
_OPTIONS_OF = {name: options.split() for names, options in _KEY_OPTIONS.items() for name in names.split()}
_SSH_SETTINGS = ("identityfile", "certificatefile", "identityagent", "controlpath", "userknownhostsfile")
_SSH_FLAGS_THEN_KEY = r"-[46ACNTXYfnqrtv]+i"
_SHOWING = {"--raw", "--flatten", "--export-secret-keys", "--export-secret-subkeys"}


def used_keys(program: str, words: list[str]) -> tuple[list[str], list[str]]:
    """The keys that a command uses without showing them, and its other words."""
    if program == "ssh-add" or program == "ssh-keygen" and any(word[:2] in ("-l", "-y") for word in words):
        return [word for word in words if "/" in word or word.startswith("id_")], []
    options = _OPTIONS_OF.get(program)
    if not options or _SHOWING.intersection(word.partition("=")[0] for word in words):
        return [], words
    keys, rest, remaining = [], [], iter(words)
    for word in remaining:
        name, equals, value = word.partition("=")
        if name in options or "-F" in options and re.fullmatch(_SSH_FLAGS_THEN_KEY, word):
            keys.append(value if equals else next(remaining, ""))
        elif word[:2] in options and word[2:3] in ("/", "~"):
            keys.append(word[2:])
        elif "-F" in options and name.lower().removeprefix("-o") in _SSH_SETTINGS:
            keys.append(value)
        else:
            rest.append(word)
    return [os.path.expanduser(key) for key in keys], rest
