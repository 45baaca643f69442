"""Programs that administer the machine: services, system packages, schedules, disks, users and settings."""

import re
from collections.abc import Callable

from sofagent_tui.core.base.i18n import say
from sofagent_tui.core.policy.meanings.meaning import Invocation, Meaning, Programs, Subcommands, doing

_SERVICES = doing("machine", say("starts, stops or changes services"))
_SCHEDULES = Meaning(("machine", "steer"), say("changes the scheduled jobs"))
_SETTINGS = doing("machine", say("changes the system's settings"))
_NETWORK = doing("machine", say("changes the network settings"))
_DISKS = doing("machine", say("mounts or changes disks"))
_ERASES = Meaning(("machine", "discard"), say("erases or repartitions a disk"))
_INSTALLS = Meaning(("install", "machine"), say("installs or upgrades system packages"))
_PACKAGES = doing("machine", say("removes or changes system packages"))


def _reads_if(pattern: str, otherwise: Meaning) -> Callable[[Invocation], Meaning]:
    """The row of a program that only reads if its arguments, joined by spaces, match a pattern."""
    return lambda invocation: (
        Meaning(("read",)) if re.fullmatch(pattern, " ".join(invocation.words)) else otherwise
    )


def _packages(reads: str, fetches: str, installs: str, options: str = "") -> Subcommands:
    return Subcommands(
        {f"{reads}|help|.": "read", fetches: "fetch", installs: _INSTALLS, "": _PACKAGES}, options
    )


PROGRAMS: Programs = {
    "systemctl": Subcommands(
        {
            "-H|--host": "publish",
            "show-environment": "secret",
            "status|show|cat|help|is-*|list-*|get-default|.": "read",
            "": _SERVICES,
        },
        "-tpHMno= --type= --state= --property= --host= --lines= --output=",
    ),
    "journalctl": Subcommands(
        {"--vacuum-size|--vacuum-time|--vacuum-files|--rotate|--flush|--setup-keys": "machine", "": "read"}
    ),
    "service rc-service": Subcommands({"* status": "read", "--status-all": "read", "": _SERVICES}),
    "launchctl": Subcommands(
        {"list|print*|blame|version|help|managername": "read", "getenv": "secret", "": _SERVICES}
    ),
    "supervisorctl": Subcommands({"status|tail|pid|avail|version": "read", "": _SERVICES}, "-cs="),
    "pm2": Subcommands(
        {"list|ls|l|status|logs|log|show|describe|info": "read", "env|jlist": "secret", "": _SERVICES}
    ),
    "nginx apachectl httpd": Subcommands(
        {"-t|-T|-v|-V": "read", "configtest": "read", "": _SERVICES}, "-cps="
    ),
    "caddy": Subcommands({"version|validate|adapt|list-modules": "read", "fmt": "edit", "": _SERVICES}),
    "systemd-run update-rc.d rc-update chkconfig": _SERVICES,
    "shutdown reboot halt poweroff": doing("machine", say("shuts down or restarts this machine")),
    "crontab": Subcommands({"-r|-e": _SCHEDULES, "-l": "read", "": _SCHEDULES}, "-u="),
    "at batch atrm": _SCHEDULES,
    "atq apt-cache dpkg-query systemd-analyze mdutil": "read",
    "apt apt-get aptitude nala": Subcommands(
        {
            "-s|--simulate|--dry-run": "read",
            "list|search|show|showsrc|policy|depends|rdepends|check|help|.": "read",
            "changelog|download|source": Meaning(("fetch", "edit")),
            "install|reinstall|upgrade|full-upgrade|dist-upgrade|build-dep|satisfy": _INSTALLS,
            "": _PACKAGES,
        },
        "-oct=",
    ),
    "dpkg": Subcommands(
        {
            "-i|--install|--unpack": _INSTALLS,
            "-l|-L|-s|-S|-p|-c|-I|--list|--listfiles|--status|--search|--contents|--info|--get-selections"
            "|--print-architecture|--compare-versions": "read",
            "": _PACKAGES,
        }
    ),
    "rpm": Subcommands(
        {"-q|--query|-V|--verify": "read", "-i|-U|--install|--upgrade": _INSTALLS, "": _PACKAGES}
    ),
    "pacman yay paru": Subcommands(
        {
            "-Q|--query": "read",
            "-S -y|-u": _INSTALLS,
            "-S -s|-i|-l": "read",
            "-S|-U": _INSTALLS,
            "": _PACKAGES,
        }
    ),
    "dnf yum microdnf zypper": _packages(
        "list|info|provides|repolist|repos",
        "search|se|repoquery|check-update",
        "install|in|reinstall|update|upgrade|up",
    ),
    "apk": _packages("info|list|policy|version|stats", "search", "add|upgrade|fix"),
    "snap flatpak port mas winget choco scoop": _packages(
        "list|installed|version|services|contents",
        "search|find|info|outdated|show",
        "install|refresh|update|upgrade",
    ),
    "brew": Subcommands(
        {
            "services list|info|.": "read",
            "services": _SERVICES,
            "tap .": "read",
            "bundle check|list": "read",
            "list|ls|leaves|deps|uses|config|doctor|desc|cat|which-formula|shellenv|commands|help|.": "read",
            "info|abv|search|outdated|tap-info|livecheck|audit|style": "fetch",
            "install|reinstall|upgrade|tap|bundle": _INSTALLS,
            "": _PACKAGES,
        }
    ),
    "installer nix-env add-apt-repository": _INSTALLS,
    "softwareupdate": Subcommands({"-l|--list|--history": "fetch", "": _INSTALLS}),
    "pkgutil": Subcommands({"--forget": _PACKAGES, "": "read"}),
    "xcode-select": Subcommands({"-p|--print-path|-v": "read", "--install": _INSTALLS, "": _SETTINGS}),
    "update-alternatives": Subcommands({"--list|--display|--query|--get-selections": "read", "": _SETTINGS}),
    "defaults gsettings dconf": Subcommands(
        {"read|read-type|domains|find|get|list*|dump": "read", "": _SETTINGS}
    ),
    "sysctl": _reads_if(r"(?!.*(?:=|-[pwf]\b|--system|--load)).*", _SETTINGS),
    "timedatectl hostnamectl localectl loginctl resolvectl csrutil tmutil": Subcommands(
        {"status|show*|list*|query|.": "read", "": _SETTINGS}
    ),
    "pmset": _reads_if(r"-g.*", _SETTINGS),
    "scutil": _reads_if(r"--(?:get|dns|proxy|nwi).*", _SETTINGS),
    "spctl": _reads_if(r"(?:-a|--assess|--status).*", _SETTINGS),
    "ldconfig": _reads_if(r"-p|--print-cache", _SETTINGS),
    "log": Subcommands({"show|stream|stats": "read", "erase|config": _SETTINGS}),
    "modprobe insmod rmmod kextload kextunload nvram systemsetup tccutil setenforce"
    " update-ca-certificates": _SETTINGS,
    "networksetup": _reads_if(r"-(?:list|get|show|print)\w+(?: [^-].*)?", _NETWORK),
    "ifconfig": _reads_if(r"\S*", _NETWORK),
    "ipconfig": Subcommands({"get*|.": "read", "": _NETWORK}),
    "ip": Subcommands({"* show|sh|s|list|ls|get|.": "read", "": _NETWORK}),
    "route arp": Subcommands({"-d|-s": _NETWORK, "get|.": "read", "": _NETWORK}),
    "iptables ip6tables": Subcommands({"-L|-S|--list|--list-rules": "read", "": _NETWORK}, "-t="),
    "ufw nft wg": Subcommands({"status|list|show": "read", "": _NETWORK}),
    "nmcli": Subcommands(
        {"-s|--show-secrets": "secret", "* show|status|list|.": "read", "": _NETWORK}, "-fg="
    ),
    "pfctl firewall-cmd wg-quick": _NETWORK,
    "tcpdump tshark": doing("machine", say("captures network traffic")),
    "mount": _reads_if(r"(?:-l|-t \S+)?", _DISKS),
    "umount swapon swapoff losetup cryptsetup fsck": _DISKS,
    "diskutil hdiutil": Subcommands(
        {
            "list|info|imageinfo|verify": "read",
            "apfs list": "read",
            "erase*|partition*|zero*|secureErase": _ERASES,
            "": _DISKS,
        }
    ),
    "fdisk sfdisk parted gdisk": Subcommands({"-l|--list": "read", "": _ERASES}),
    "mkfs mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkswap wipefs blkdiscard": _ERASES,
    "useradd userdel usermod adduser deluser groupadd groupdel gpasswd passwd chpasswd chsh visudo dscl"
    " sysadminctl": (doing("machine", say("changes user accounts"))),
}
