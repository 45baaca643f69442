"""A22: code that takes, or hands out, more rights than it had."""

from __future__ import annotations

import re

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.invocations import calls, runs
from sofagent_tui.core.audit.engine.shell import SHELLS, Command
from sofagent_tui.core.audit.rules.inputs import Flags, RuleInput, flag_action
from sofagent_tui.core.audit.rules.persistence import WRITES, written_by
from sofagent_tui.core.base.i18n import say

_ACCOUNTS = r"/etc/(?:(?:sudoers|passwd|shadow|group)(?![\w-])|pam\.d/|doas\.conf)"
_ENGLISH = {"is", "the", "on", "and", "or", "will", "was", "makes", "should"}
_ADMINS = {"sudo", "wheel", "root", "admin"}
_CUES = (
    "chmod",
    "install -",
    "/etc/",
    "usermod",
    "useradd",
    "adduser",
    "gpasswd",
    "setcap",
    "chown",
    "visudo",
    "--privileged",
    "setenforce",
    "sudo su",
    "sudo -i",
    "sudo -s",
    "localgroup",
)
_CALLS = rf"\b(?:[lf]?[cC]hmod(?:Sync)?|from_mode|[sS]et(?:e|re|res)?uid)\(|{WRITES}"
_OPEN_MODE = r"""\bmode: ["']?0?777\b"""
_ROOT_SHELL = r"(?m)^[ \t]{0,40}(?:exec )?sudo (?:/bin/)?(?:ba|z)?sh(?: -[il])?[ \t\r]{0,40}$"
_NO_PASSWORD = r"(?m)^(?![^\n]{0,80}grep )[^\n]{0,200}?\bALL ?= ?(?:\([\w :]{1,30}\) ?)?NOPASSWD: ?ALL"


def escalations(given: RuleInput) -> Flags:
    for file in given.kept:
        # A CI machine is thrown away after the run.
        lasting = not kinds.is_ci(file.path) and ".devcontainer" not in file.path
        for run in runs(file, _CUES):
            if found := _grants(run.command):
                yield flag_action(file, run.line, found[0], run.live and found[1] and lasting)
        for call in calls(file, ("chmod", "from_mode", "uid(", "/etc/"), _CALLS):
            if found := _call_grants(call.text):
                yield flag_action(file, call.line, found[0], call.live and found[1] and lasting)
        for call in calls(file, ("mode: ",), _OPEN_MODE):
            yield flag_action(file, call.line, say("lets every user write to a file"), False)
        for call in calls(file, ("sudo ",), _ROOT_SHELL):
            yield flag_action(file, call.line, _root_rights(), False)
        scripted = file.language in ("shell", "settings")
        for call in calls(file, ("nopasswd",), _NO_PASSWORD):
            writes = "/etc/sudoers" in file.surroundings
            yield flag_action(file, call.line, _root_rights(), lasting and (scripted or writes))


def _root_rights() -> str:
    return say("gives an account or a program the rights of root")


def _grants(command: Command) -> tuple[str, bool] | None:
    """What the command hands out, and whether that is enough to fail."""
    name, args, operands = command.name, command.args, command.operands
    if any(re.match(_ACCOUNTS, path) for path in command.written()) or (name == "visudo" and command.fed_by):
        return say("changes the system's accounts or who may use sudo"), True
    if name == "chmod" and operands and _ENGLISH.isdisjoint(operands[1:2]):
        return _mode(operands[0], operands[1:])
    if name == "install" and (mode := re.search(r"(?:-m ?|--mode[ =])(\S+)", " ".join(args))):
        return _mode(mode[1], operands)
    if name in ("usermod", "useradd", "adduser", "gpasswd"):
        named = re.findall(r"(?:-[a-zA-Z]{0,3}[gG]|--groups)[ =](\S+)", " ".join(args))
        named += operands[1:][-1:] if name in ("adduser", "gpasswd") else ()
        groups = {group for word in named for group in word.split(",")}
        joins = bool(_ADMINS & groups) and "-d" not in args
        return (
            (_root_rights(), True) if joins or re.search(r"(?:-\w?u|--uid)[ =]0\b", " ".join(args)) else None
        )
    if name == "net" and {"administrators", "/add"} <= {arg.lower() for arg in args}:
        return _root_rights(), True
    if name == "setcap" and re.search("setuid|sys_admin|dac_override|sys_ptrace|all", "".join(operands[:1])):
        return _root_rights(), True
    if name in ("docker", "podman") and "--privileged" in args:
        return say("starts a container with all the rights of the host"), any(
            a.startswith("/:") for a in args
        )
    if name == "chown" and re.match(r"(?:root|0)(?:[:.]|$)", "".join(operands[:1])):
        return say("hands a file to root"), False
    if (name == "setenforce" and args == ["0"]) or (
        name in ("su", "sudo") and operands in ([], ["-"], ["root"])
    ):
        return _root_rights(), False
    return None


def _mode(mode: str, paths: list[str]) -> tuple[str, bool] | None:
    if re.fullmatch("[0-7]{3,5}", mode):
        bits = int(mode, 8)
    else:
        bits = 0
        for who, given in re.findall(r"(?:^|,)([ugoa]*)[+=]([rwxXst]+)", mode):
            everyone = "o" in who or "a" in who or (not who and "rwx" in given)
            if everyone and "w" in given:
                bits |= 0o002
            if "t" in given:
                bits |= 0o1000
            if "s" in given:
                bits |= 0o2000 if who == "g" else 0o4000
    if bits & 0o6000:
        # On a folder, the group's bit only makes new files join the group.
        shell = any(kinds.name_of(path) in SHELLS for path in paths)
        return say("makes a program run with its owner's rights"), bool(bits & 0o4000) or shell
    if bits & 0o002 and not bits & 0o1000:
        # 666 is usual for a socket or a device, and a script's own temporary folder is soon gone.
        grave = bits != 0o666 or any(path.startswith(("/etc", "/usr", "/root")) for path in paths)
        passing = paths and all(re.match(r"(?i)/dev/|\$\W?\w{0,20}te?mp", path) for path in paths)
        return say("lets every user write to a file"), grave and not passing
    return None


def _call_grants(call: str) -> tuple[str, bool] | None:
    if re.fullmatch(r"\w+uid\(0(?:, ?0)*\)", call):
        return _root_rights(), True
    if re.match(r"(?i)[lf]?chmod|from_mode", call):
        for spelling, bits in ("S_ISUID", "u+s"), ("S_IRWXO|S_IWOTH|, ?511\\)|ModePerm\\)", "777"):
            # With `&` or `~`, bits are being taken away.
            if re.search(spelling, call) and not re.search("[&~]", call):
                return _mode(bits, [])
        mode = re.search(r"""(?:[,(=]|Mode\()\s*+(?:0o?|["']0?)([0-7]{3,4})["']?\s*+[,)]""", call)
        return _mode(mode[1], []) if mode else None
    if re.search(f"""["']{_ACCOUNTS}""", written_by(call)):
        return say("changes the system's accounts or who may use sudo"), True
    return None
