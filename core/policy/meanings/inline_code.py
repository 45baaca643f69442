"""What inline code plainly does: the commands, changed or secret files, and requests that it spells out.

The code may be in any usual language. Text inside its strings is passed over, as code that edits a file often
quotes other code. Whatever is computed is not seen: inline code is trusted as a test is.
"""

import os
import re
from collections.abc import Iterator

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secret_files import may_hold_secrets
from sofagent_tui.core.base.secrets import names_secret
from sofagent_tui.core.policy.meanings.hosts import host_of, is_local
from sofagent_tui.core.policy.meanings.meaning import Meaning, Run
from sofagent_tui.core.policy.parts import MAX_PATH, Access, folded

_STRING = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_PASSED_OVER = (
    rf'''"""(?s:.*?)(?:"""|\Z)|\'\'\'(?s:.*?)(?:\'\'\'|\Z)|`[^`]*+`?|{_STRING}|(?:^|\s)(?:#|//).*'''
)
_CALL = rf"(?<![\w.])(?P<name>[\w.]++)\s*+[(\[]\s*+(?P<strings>(?:\[?\s*+[rfb]?(?:{_STRING})[\s,]*+)++)"
_ENVIRONMENT = (
    r"(?P<environment>(?:print|log|dumps|stringify|entries)\((?:dict\()?(?:os\.environ|process\.env)[),]"
    r"|os\.environ\.(?:items|values)\(\)(?!\s*+if\b))"
)
_VARIABLE = r"process\.env\.(?P<variable>\w+)"
_CUES = (
    "system", "exec", "spawn", "subprocess", "open", "read", "Path", "env", "post", "put", "patch", "delete",
    "file_get", "file_put", "File", "rm", "remove", "unlink", "fetch",
)  # fmt: skip
_STARTS = {
    "system",
    "popen",
    "Popen",
    "execSync",
    "execFileSync",
    "spawn",
    "spawnSync",
    "shell_exec",
    "execa",
}
_OPENS = {
    "open", "Path", "read", "readFile", "readFileSync", "readTextFile", "file", "file_get_contents",
    "expanduser", "dotenv_values",
}  # fmt: skip
_WRITES = ("writeFile", "writeFileSync", "appendFile", "appendFileSync", "writeTextFile", "file_put_contents")
_REMOVES = ("rmtree", "rmSync", "rmdirSync", "unlinkSync", "rm_rf", "os.remove", "os.unlink", "fs.rm")
_CHANGING_METHOD = r"""[^()]*?\bmethod["']?:\s*["'](?i:post|put|patch|delete)"""
_MAX_FOUND = 50


def plain_to_see(code: str, folder: str) -> list[Meaning]:
    if not any(cue in code for cue in _CUES):
        return []
    return list(dict.fromkeys(_found(code, folder)))[:_MAX_FOUND]


def _found(code: str, folder: str) -> Iterator[Meaning]:
    # A call whose first argument is a long string is passed over, with that string.
    call = _CALL.replace("(?P<strings>", "(?![rfb]?(?:\"{3}|'{3}))(?P<strings>")
    for found in re.finditer(f"{_ENVIRONMENT}|{_VARIABLE}|{call}|{_PASSED_OVER}", code):
        if found["environment"]:
            yield Meaning(("secret",), say("prints the whole environment, with any secrets in it"))
        elif found["variable"]:
            yield from _variable(found["variable"])
        elif found["name"]:
            strings = [each[1:-1] for each in re.findall(_STRING, found["strings"])]
            rest = code[found.end() : found.end() + 200]
            if how := _change(found["name"], strings, rest):
                yield Meaning(("run",), paths=((how, os.path.join(folder, os.path.expanduser(strings[0]))),))
            sends = found["name"] == "fetch" and re.match(_CHANGING_METHOD, rest)
            yield from _call("post" if sends else found["name"], strings, folder)


def _change(name: str, strings: list[str], rest: str) -> Access | None:
    """How a call changes the file that its first string names, if it does. `rest` is the code after it."""
    last = name.rpartition(".")[2]
    is_whole = strings[1:] or not rest.startswith(("+", "%", "."))
    if not (is_whole and 0 < len(strings[0]) < MAX_PATH) or "\0" in strings[0]:
        return None
    if last in _REMOVES or name in _REMOVES or last == "Path" and rest.startswith(").unlink"):
        return "remove"
    opens_to_write = name == "open" and re.fullmatch(r"[wax][bt+]*", "".join(strings[1:2]))
    writes_path = last == "Path" and not strings[1:] and rest.startswith(").write_")
    return "write" if last in _WRITES or opens_to_write or writes_path else None


def _call(name: str, strings: list[str], folder: str) -> Iterator[Meaning]:
    last, first = name.rpartition(".")[2], strings[0]
    if last in _STARTS or name.startswith("subprocess.") or name in ("exec", "child_process.exec"):
        yield Meaning(("run",), runs=(Run(tuple(strings) if strings[1:] else first, folder, True),))
    elif last in _OPENS and len(first) < MAX_PATH and may_hold_secrets(folded(first).split("/")):
        yield Meaning(("run",), paths=(("use", os.path.join(folder, os.path.expanduser(first))),))
    elif name.endswith(("environ", "environ.get", "getenv", "process.env", "ENV")):
        yield from _variable(first)
    elif (
        last in ("post", "put", "patch", "delete") and "://" in first and not is_local(host := host_of(first))
    ):
        yield Meaning(
            ("publish",), say("sends a request that changes something at {host}", host=host), domains=(host,)
        )


def _variable(name: str) -> Iterator[Meaning]:
    if names_secret(name):
        yield Meaning(("secret",), say("uses the secret in the variable {name}", name=name))
