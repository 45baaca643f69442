"""Values and files that are encrypted so that they can be committed, or that only point to a vault."""

from __future__ import annotations

import re

from sofagent_tui.core.audit.engine.file import File

_SEALED = (
    # sops and eyaml, Jasypt, Spring Cloud, ejson, dotenvx, Vault's transit engine, Ansible, and Pulumi.
    r"ENC\[(?:AES256_GCM|PKCS7|GPG),|ENC\([A-Za-z0-9+/=]{16}|\{cipher\}|EJ\[1:|encrypted:[A-Za-z0-9+/]{40}"
    r"|vault:v\d+:|!vault\b|\$ANSIBLE_VAULT;|v1:[A-Za-z0-9+/]{16}:"
    # The hash of a password.
    r"|\$(?:2[aby]|argon2\w{1,2})\$|\{bcrypt\}|pbkdf2_sha\d+\$"
    # A SealedSecret's value starts with the length of its 4096-bit key.
    r"|Ag[A-D][A-Za-z0-9+/]{700}"
)
_POINTER = r"(?:op|ref\+\w+|vault|bw|doppler)://"
_SEALED_FILE = (
    b"\0GITCRYPT\0",
    b"$ANSIBLE_VAULT;",
    b"-----BEGIN PGP MESSAGE",
    b"-----BEGIN AGE ENCRYPTED",
    b"age-encryption.org/",
)
_SETTING = r"""(?m)^[ \t"-]*+(?:export )?([\w.-]++)"?[ \t]*+[:=][ \t"']*+([^\s{\[].*)"""
_OWN_TO_THE_TOOL = ("sops_", "DOTENV_PUBLIC_KEY")
_MOST_LINES = 500


def is_sealed(value: str) -> bool:
    return bool(re.match(f"{_SEALED}|{_POINTER}", value))


def is_sealed_file(file: File) -> bool:
    """Whether a file is encrypted as a whole, or in each of its values."""
    if file.data.startswith(_SEALED_FILE):
        return True
    own = re.split(r"""(?m)^\s{0,8}"?sops"?:|^\[sops\]""", file.whole.text)[0]
    values = [value for name, value in re.findall(_SETTING, own) if not name.startswith(_OWN_TO_THE_TOOL)]
    return bool(values) and all(map(is_sealed, values))


def is_under_encrypted_data(file: File, line: int) -> bool:
    """Whether a line of YAML or JSON belongs to a SealedSecret's `encryptedData`."""
    lines = file.whole.lines
    if re.search(r"""encryptedData"?: ?\{[^}]*+\}+,?$""", lines[line - 1]):
        return True
    margin = _margin(lines[line - 1])
    for above in reversed(lines[max(0, line - _MOST_LINES) : line - 1]):
        if above.strip() and not above.lstrip().startswith("#") and _margin(above) < margin:
            if above.strip().strip('"').startswith("encryptedData"):
                return True
            margin = _margin(above)
    return False


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip())
