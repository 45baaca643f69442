"""Password managers, keychains and encryption tools."""

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings.meaning import Meaning, Programs, Subcommands, doing

_USES = doing("secret", say("reads or changes stored secrets"))
_CHANGES = Meaning(("secret", "publish"), say("changes secrets on another machine"))
_DELETES = Meaning(("secret", "destroy"), say("deletes stored secrets"))
_STORE = Subcommands(
    {
        "help|version|status|whoami|completion": "read",
        **dict.fromkeys(("delete|destroy|remove|rm", "* delete|destroy|remove|rm"), _DELETES),
        **dict.fromkeys(
            ("write|create|edit|set|put", "* create|edit|set|put|patch|upload|enable|disable|revoke"),
            _CHANGES,
        ),
        "": _USES,
    }
)

PROGRAMS: Programs = {
    "vault bao op bw bws lpass doppler infisical chamber": _STORE,
    "pass gopass secret-tool keyring keyctl sops age age-keygen ansible-vault git-crypt aws-vault dotenvx"
    " kinit": _USES,
    "security": Subcommands(
        {
            "find-identity|find-certificate|list-keychains|verify-cert|show-keychain-info|help": "read",
            "add-trusted-cert|remove-trusted-cert|authorizationdb": doing(
                "machine", say("changes the system's settings")
            ),
            "delete-*": _USES.plus("discard"),
            "": _USES,
        }
    ),
    "gpg gpg2": Subcommands(
        {
            "--send-keys": doing("publish", say("sends a key to a key server")),
            "--export-secret-keys|--export-secret-subkeys|-d|--decrypt": _USES,
            "--verify|-k|-K|--list-keys|--list-secret-keys|--list-packets|--fingerprint|--show-keys": "read",
            "": doing("secret", say("makes, loads or uses a key")),
        },
        "-oru=",
    ),
    "codesign": Subcommands(
        {
            "-s=-|--sign=-": "edit",
            "-s|--sign": doing("secret", say("makes, loads or uses a key")),
            "-d|-v|--display|--verify": "read",
        },
        "-s= --sign=",
    ),
    "mkcert certbot": doing("machine", say("issues or trusts certificates")),
}
