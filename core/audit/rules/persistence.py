"""A21: code that makes something start by itself, or lets someone back in."""

from __future__ import annotations

import re

from sofagent_tui.core.audit.engine import kinds
from sofagent_tui.core.audit.engine.file import File
from sofagent_tui.core.audit.engine.invocations import calls, runs, scheduled
from sofagent_tui.core.audit.engine.shell import Command
from sofagent_tui.core.audit.rules.inputs import Flag, Flags, RuleInput, flag_action
from sofagent_tui.core.base.i18n import say

_AUTOSTART = (
    r"/etc/(?:cron|rc\.local|init\.d/|profile\.d/|ld\.so\.preload)|/var/spool/cron|systemd/(?:system|user)\b"
    r"|Launch(?:Agents|Daemons)|\.config/autostart|Programs.{1,2}Startup"
)
_LOGIN_KEYS = "authorized_keys"
_STARTS_OR_ADMITS = rf"{_AUTOSTART}|{_LOGIN_KEYS}2?(?![\w.])"
_SHELL_START = r"\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile|profile)$|\.git/hooks/"
_PAYLOAD = r"\b(?:curl|wget|nc|ncat|base64)\s|/dev/tcp/|/(?:tmp|dev/shm)/"
_CUES = (
    "cron",
    "rc.local",
    "init.d",
    "profile",
    "ld.so",
    "systemd",
    "launch",
    "autostart",
    "startup",
    _LOGIN_KEYS,
    "ssh-copy-id",
    "systemctl",
    "update-rc",
    "chkconfig",
    "rc-update",
    "schtasks",
    "scheduledtask",
    "currentversion",
    "at now",
    "| at ",
    "|at ",
    "at -f",
    "at midnight",
    "at 0",
    "at 1",
    "at 2",
    "bashrc",
    "zsh",
    ".git/hooks",
    "sc create",
    "sc.exe",
    "new-service",
)
WRITES = (
    r"\b(?:open|(?:write|append|copy)File(?:Sync)?|WriteFile|OpenFile|copy2?|copyfile|SetValueEx|OpenKey"
    r"|Path\([^()\n]{1,200}\)\.write_(?:text|bytes))\("
)
_WAYS_IN = (
    r"\b(?:ba|z)?sh -i ?[<>&\d ]{1,8}/dev/(?:tcp|udp)/"
    r"|\b(?:nc|ncat|netcat)\b[^\n|;]{0,80} -\w{0,4}[ec] \S{0,12}"
    r"(?:sh|cmd(?:\.exe)?)\b|\bsocat\b[^\n|;]{0,120}(?i:exec):\W?[\w/]{0,12}sh\b|sh -i 2>&1 ?\| ?nc "
    r"|\bexec \d{1,3}<> ?/dev/(?:tcp|udp)/(?s:.){0,200}?"
    r"(?:\b(?:ba|z)?sh(?: -i)? 0?<&\d|\bdo \$\w{1,20} 2?>&\d)"
    r"|dup2\(\w{1,20}\.fileno\(\), ?0\)(?s:.){0,200}?/bin/(?:ba)?sh"
    r"|\b(?:eval|system|shell_exec|passthru) ?\((?:base64_decode\()?\$_(?:GET|POST|REQUEST|COOKIE)"
)
_UNIT = r"(?m)^WantedBy=|<key>RunAtLoad</key>"


def backdoors(given: RuleInput) -> Flags:
    for file in given.kept:
        # An image or a CI machine is set up from nothing, and a package's scripts are there to add services.
        expected = kinds.is_dockerfile(file.path) or kinds.is_ci(file.path) or "postinst" in file.name
        for run in runs(file, _CUES):
            if found := _installs(run.command):
                yield flag_action(file, run.line, found[0], run.live and found[1] and not expected)
        for call in calls(file, _CUES, WRITES):
            if re.search(rf"{_STARTS_OR_ADMITS}|Version\\+Run", written_by(call.text)):
                yield flag_action(file, call.line, _writes(call.text), call.live)
        for call in calls(file, ("sh -i", "nc ", "ncat", "netcat", "socat", "dup2", "$_", "<>"), _WAYS_IN):
            if file.name.endswith((".html", ".htm")):
                continue
            live = call.live or file.code.mentions(("system(", "exec", "subprocess", "spawn"))
            yield flag_action(
                file, call.line, say("gives someone else a shell on the machine"), live, call.live
            )
        yield from _definitions(file)


def written_by(call: str) -> str:
    """The part of a call that names the file which it writes, if it writes one."""
    if call.startswith("open(") and not re.search(r"""["'][wa][b+]{0,2}["']""", call):
        return ""
    return call.partition(",")[2] if call.startswith("copy") else call


def _installs(command: Command) -> tuple[str, bool] | None:
    """What the command sets up, and whether that is enough to fail."""
    name, operands = command.name, command.operands
    lower = " ".join(command.args).lower()
    for path in command.written():
        if re.search(_STARTS_OR_ADMITS, path):
            # `$DESTDIR/lib/systemd/system` is a package being put together.
            return _writes(path), not re.search(r"(?i)destdir|pkgdir|buildroot|prefix", path)
        if re.search(_SHELL_START, path):
            content = " ".join(arg for source in (command, *command.upstream()) for arg in source.args)
            return say("changes what a shell or git runs at every start"), bool(re.search(_PAYLOAD, content))
    if name == "ssh-copy-id" and operands:
        return _writes(_LOGIN_KEYS), False
    fed = bool(command.fed_by or command.inputs)
    # `crontab -l | grep -v job | crontab -` takes a job away.
    adds = not {"-l", "-r"}.intersection(command.args) and not (
        command.fed_by and command.fed_by.name == "grep"
    )
    schedules = (
        (name == "crontab" and adds and (fed or command.args) and len(operands) < 3)
        or (name == "at" and (fed or "-f" in command.args))
        or (name == "schtasks" and "/create" in lower)
        or name == "register-scheduledtask"
    )
    if schedules:
        return say("schedules a job"), True
    starts = (
        (name in ("systemctl", "update-rc.d", "rc-update") and {"enable", "defaults", "add"} & {*operands})
        or (name == "chkconfig" and ("on" in operands or "--add" in command.args))
        or (name == "launchctl" and operands[:1] in (["load"], ["bootstrap"], ["enable"], ["submit"]))
        or (name in ("reg", "set-itemproperty", "new-itemproperty") and re.search(r"version\\+run", lower))
        or (name == "sc" and operands[:1] == ["create"])
        or name == "new-service"
    )
    if starts and operands[:1] not in (["query"], ["delete"]):
        return say("makes a program start by itself"), True
    return None


def _writes(path: str) -> str:
    if _LOGIN_KEYS in path:
        return say("adds a key that can log in to the machine")
    return say("writes where the system looks for programs to start")


def _definitions(file: File) -> Flags:
    """Units, launch agents and crontabs. A repository may well ship one; what it starts decides."""
    if file.language == "prose":
        return
    placed = bool(re.search(r"(?:^|/)(?:Library/Launch|\.config/(?:autostart|systemd))", file.path))
    if file.added.mentions(("wantedby=", "runatload")) and (unit := re.search(_UNIT, file.added.text)):
        starts = re.findall(r"(?m)^ExecStart=.*|<string>[^<]*+", file.whole.text)
        suspect = placed or any(re.search(_PAYLOAD, line) and ".log" not in line for line in starts)
        yield flag_action(
            file, file.added.line_at(unit.start()), say("makes a program start by itself"), suspect
        )
    for index in file.added.holding(("* ", "@reboot")) if file.language == "shell" else ():
        line = file.added.lines[index]
        if (job := scheduled(line)) and re.match(r"[\w/~$.]", job) and "/" in job:
            suspect = "@reboot" in line or bool(re.search(_PAYLOAD, job.partition(">")[0]))
            yield flag_action(file, file.added.numbers[index], say("schedules a job"), suspect)
    if file.name == _LOGIN_KEYS and file.added.lines:
        yield Flag("warn", _writes(file.name), file.path, file.added.numbers[0])
