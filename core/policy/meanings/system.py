"""The shell's builtins, and programs that look at or act on processes, terminals and the desktop."""

import re

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.base.secrets import names_secret
from sofagent_tui.core.policy.marks import is_known, unmarked
from sofagent_tui.core.policy.meanings.hosts import host_of, request
from sofagent_tui.core.policy.meanings.meaning import (
    UNKNOWN,
    Invocation,
    Meaning,
    Programs,
    Run,
    Subcommands,
    doing,
    listed,
)
from sofagent_tui.core.policy.options import Arguments

_ENVIRONMENT = doing("secret", say("shows the environment, which may hold secrets"))
_TERMINALS = doing("machine", say("starts, changes or ends terminal sessions"))
_DESKTOP = doing("machine", say("controls the desktop or other applications"))
_TMUX_READS = """
    ls list-sessions lsw list-windows lsp list-panes lsc list-clients lsk list-keys lscm list-commands lsb
    list-buffers has has-session capture-pane capturep display display-message show show-options showw
    show-window-options show-hooks show-messages showb show-buffer info wait wait-for
"""


def _printenv(invocation: Invocation) -> Meaning:
    names = [word for word in invocation.words if word[:1] != "-"]
    if not names or not all(map(is_known, names)):
        return _ENVIRONMENT
    if secret := list(filter(names_secret, names)):
        return doing("secret", say("uses the secret in the variable {name}", name=listed(secret)))
    return Meaning(("read",))


def _declare(invocation: Invocation) -> Meaning:
    """`export`, `declare` and the like set variables, or without a name print them all."""
    arguments = Arguments(invocation.words, "*")
    if arguments.has("-f", "-F") or arguments.operands and not arguments.has("-p"):
        return Meaning(("run",))
    return _printenv(invocation)


def _trap(invocation: Invocation) -> Meaning:
    """A handler with a space in it is followed as a line already, and one word is as a rule a function."""
    return Meaning(("run",) if all(map(is_known, invocation.words[1:])) else ("unknown",))


def _watch(invocation: Invocation) -> Meaning:
    command = Arguments(invocation.words, "* -n= --interval=", until_operand=True).operands
    return Meaning(("read",), runs=(Run(unmarked(" ".join(command)), invocation.folder),))


def _kill(invocation: Invocation) -> Meaning:
    words = invocation.words
    if words[:1] in (["-0"], ["-l"], ["-L"]) or words[:2] == ["-s", "0"]:
        return Meaning(("read",))
    targets = (
        words[2:]
        if words[:1] in (["-s"], ["-n"])
        else words[1:]
        if words[:1] and words[0][:1] == "-"
        else words
    )
    if invocation.program == "kill" and targets and all(word.startswith("%") for word in targets):
        # A job is a process that this very shell started.
        return Meaning(("run",))
    named = targets if invocation.program == "kill" else [word for word in words if word[:1] != "-"]
    return doing("machine", say("ends or signals the processes {names}", names=listed(named)))


def _ps(invocation: Invocation) -> Meaning:
    """`ps e`, and on macOS `ps -E`, add each process's environment."""
    arguments = Arguments(invocation.words, "* -oOpuUgGtC= --sort= --format= --pid= --ppid=")
    style = "".join(arguments.operands[:1])
    return _ENVIRONMENT if arguments.has("-E") or style.isalpha() and "e" in style else Meaning(("read",))


def _open(invocation: Invocation) -> Meaning:
    """A page or a document is only shown. An application, a script or another link may do anything."""
    arguments = Arguments(invocation.words, "* -ab=")
    targets = arguments.operands
    if targets and not arguments.has("-a", "-b", "--args"):
        if all(word.startswith(("http://", "https://")) for word in targets):
            return request(list(map(host_of, targets)))
        if all(
            re.fullmatch(r"[^:]*\.(?:html?|pdf|png|jpe?g|gif|svg|webp|md|txt|csv|mp4|mov)", word)
            for word in targets
        ):
            return Meaning(("run",))
    return doing(
        "machine", say("opens {what} on the desktop", what=listed([*arguments.values("-a", "-b"), *targets]))
    )


def _tmux(invocation: Invocation) -> Meaning:
    words = Arguments(invocation.words, "* -LSfcT=", until_operand=True).operands
    verbs = [word for before, word in zip([";", *words], words, strict=False) if before.endswith(";")]
    if {"showenv", "show-environment"}.intersection(verbs):
        return _ENVIRONMENT
    # `#(…)` in a format runs a command.
    if (
        invocation.words == ["-V"]
        or verbs
        and set(verbs) <= set(_TMUX_READS.split())
        and "#(" not in "".join(words)
    ):
        return Meaning(("read",))
    return _TERMINALS


def _date(invocation: Invocation) -> Meaning:
    arguments = Arguments(invocation.words, "* -drvfz= --date= --reference=")
    operands = [word for word in arguments.operands if word[:1] != "+" and is_known(word)]
    sets = arguments.has("--set") or "-s" in invocation.words or operands and not arguments.has("-j")
    return doing("machine", say("sets the clock")) if sets else Meaning(("read",))


PROGRAMS: Programs = {
    "wait read mapfile readarray getopts shift return break continue let unset unalias shopt setopt unsetopt"
    " emulate umask ulimit hash rehash jobs fg bg disown dirs popd pushd cd times caller compgen complete"
    " help print whence where logout clear reset tput stty tty": "read",
    "export declare typeset readonly": _declare,
    "local": "run",
    "alias": lambda each: UNKNOWN if any("=" in word for word in each.words) else Meaning(("read",)),
    "set": lambda each: Meaning(("read",)) if each.words else _ENVIRONMENT,
    "trap": _trap,
    "watch": _watch,
    "env": _ENVIRONMENT,
    "printenv": _printenv,
    "history fc": doing("secret", say("shows the shell's history, which may hold secrets")),
    "pbpaste wl-paste": doing("secret", say("reads the clipboard")),
    "pbcopy wl-copy xclip xsel": doing("machine", say("uses the clipboard")),
    "sudo doas su pkexec runuser": doing("machine", say("runs a command as another user")),
    "kill pkill killall": _kill,
    "fuser": Subcommands(
        {"-k|--kill": doing("machine", say("ends the processes that use a file or port")), "": "read"}
    ),
    "renice gdb lldb dtrace dtruss ltrace bpftrace": doing(
        "machine", say("may attach to or change other processes")
    ),
    "ps": _ps,
    "date gdate": _date,
    "hostname": Subcommands({".": "read", "": "machine"}),
    "dmesg": Subcommands({"-c|-C|--clear|--read-clear": "machine", "": "read"}),
    "ss": Subcommands({"-K|--kill": "machine", "": "read"}),
    "nvidia-smi": Subcommands(
        {"-p|-r|-e|--gpu-reset|--power-limit|--persistence-mode": "machine", "": "read"}, "-l="
    ),
    "pgrep pidof pstree pwdx pmap top htop btop lsof netstat sockstat free vmstat iostat mpstat pidstat sar"
    " vm_stat memory_pressure sample uptime w who users last groups logname arch getconf getent locale lscpu"
    " lsblk lsusb lspci lsmod lshw lsb_release blkid findmnt mountpoint sensors sw_vers system_profiler ioreg"
    " rocm-smi rocminfo ipcs man info whatis apropos whereis tldr infocmp usleep logger": "read",
    "open xdg-open wslview": _open,
    "code subl zed idea": doing("machine", say("opens or changes an editor on the desktop")),
    "osascript xdotool ydotool wmctrl cliclick automator shortcuts": _DESKTOP,
    "screencapture scrot grim": doing("machine", say("captures the screen")),
    "say afplay paplay aplay notify-send terminal-notifier": "run",
    "tmux": _tmux,
    "screen": lambda each: Meaning(("read",)) if each.words in (["-ls"], ["-list"]) else _TERMINALS,
    "zellij": Subcommands({"ls|list-sessions": "read", "": _TERMINALS}),
}
