"""The names of files that commonly hold secrets.

They are compared in lower case, as macOS opens `.ENV` for `.env`.
"""

_TEMPLATES = (".example", ".sample", ".template", ".dist")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".keystore", ".jks")
_SECRET_NAMES = {".ssh", ".aws", ".gnupg", ".netrc", ".npmrc", ".pypirc", ".git-credentials"}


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
