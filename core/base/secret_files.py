"""The names of files that commonly hold secrets.

They are compared in lower case, as macOS opens `.ENV` for `.env`.
"""

_TEMPLATES = (".example", ".sample", ".template", ".dist")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".keystore", ".jks")
_SECRET_NAMES = {".ssh", ".aws", ".gnupg", ".netrc", ".npmrc", ".pypirc", ".git-credentials"}
_STATE_AND_LOGINS = """
    .dev.vars kubeconfig credentials.json service-account.json serviceaccountkey.json rclone.conf .my.cnf
    .s3cfg .boto .claude.json .m2/settings.xml .gradle/gradle.properties .gem/credentials .config/hub
    glab-cli/config.yml huggingface/token .fly/config.yml age/keys.txt .kaggle/kaggle.json
"""
_STATE_AND_LOGIN_ENDINGS = (
    *(f"/{name}" for name in _STATE_AND_LOGINS.split()),
    *(f"/secrets.{kind}" for kind in ("json", "yml", "yaml", "toml", "tfvars")),
    *(f"/.{shell}_history" for shell in ("bash", "zsh", "psql", "mysql", "python", "node_repl")),
    ".tfstate", ".tfstate.backup", ".kubeconfig", ".p8",
)  # fmt: skip


def is_state_or_login(path: str) -> bool:
    """Whether a folded path is where some tool keeps secrets among its state, its history or its settings."""
    # A chart's `templates/secrets.yaml` holds only placeholders.
    named_so = path.endswith(_STATE_AND_LOGIN_ENDINGS) and "/templates/secrets." not in path
    return named_so or path.startswith(("/run/secrets/", "/var/run/secrets/"))


def may_hold_secrets(names: list[str]) -> bool:
    """Whether a path, folded and split, is that of a file which commonly holds secrets."""
    return is_secret(names[-1]) or names[-1].endswith(_SECRET_ENDINGS) or not _SECRET_NAMES.isdisjoint(names)


def is_secret(name: str) -> bool:
    """Whether a file's folded name says that even a search must not read it unasked."""
    if name in (".env", ".envrc") or name.startswith((".env.", ".env-", ".env_")):
        return not name.endswith(_TEMPLATES)
    return is_private_key(name)


def is_private_key(name: str) -> bool:
    return name.removesuffix("_sk") in ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".sofagent-key")
