"""OpenSSH's server, by default on loopback, with throw-away keys and settings in a scratch folder."""

import contextlib
import os
import pwd
import shlex
import socket
import subprocess
from pathlib import Path

from tests.support.needs import program
from tests.support.world import wait_for

# Root's sshd needs /run/sshd and writes login records. In a mount namespace it gets folders of its own.
_OWN_FOLDERS = 'mount -t tmpfs none /run && mount -t tmpfs none /var/log && mkdir /run/sshd && exec "$@"'


class Server(contextlib.ExitStack):
    def __init__(self, world, folder, *settings, address="127.0.0.1", inside=()):
        """`inside` is a command that runs another in the network namespace that has `address`."""
        super().__init__()
        self._world, self._folder, self.address, self._inside = world, folder, address, inside
        for key in "host", "user":
            words = ["-q", "-t", "ed25519", "-N", "", "-C", key, "-f", folder / key]
            subprocess.run([program("ssh-keygen"), *words], env=world.env, check=True)
        (folder / "known").write_text(f"scratch {(folder / 'host.pub').read_text()}")
        for _try in range(5):  # Another test may take the port first.
            if self._listen(settings):
                return
        raise AssertionError(self.log)

    def _listen(self, settings):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        folder = self._folder
        lines = [
            *(f"ListenAddress {self.address}:{self._port}", f"HostKey {folder}/host", "PidFile none"),
            *(f"AuthorizedKeysFile {folder}/user.pub", "AuthenticationMethods publickey", "StrictModes no"),
            *("UsePAM no", "PermitUserRC no", "DisableForwarding yes", "PrintLastLog no"),
            "SetEnv " + " ".join(f'"{name}={value}"' for name, value in self._world.env.items()),
        ]
        (folder / "config").write_text("\n".join([*lines, *settings, ""]))
        (folder / "log").write_text("")
        argv = [program("sshd"), "-D", "-f", folder / "config", "-E", folder / "log"]
        if os.geteuid() == 0:
            argv = [program("unshare"), "--mount", "sh", "-c", _OWN_FOLDERS, "sh", *argv]
        server = subprocess.Popen([*self._inside, *argv], env=self._world.env, stdin=subprocess.DEVNULL)
        self.callback(server.wait)
        self.callback(server.kill)
        wait_for(lambda: "Server listening" in self.log or server.poll() is not None, lambda: self.log)
        return server.poll() is None

    @property
    def log(self):
        return (self._folder / "log").read_text()

    @property
    def options(self):
        """With these, and no configuration file of this machine's, `ssh` logs in."""
        return {
            "UserKnownHostsFile": self._folder / "known",
            "GlobalKnownHostsFile": "/dev/null",
            "HostKeyAlias": "scratch",
            "IdentityFile": self._folder / "user",
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "Port": self._port,
            "User": pwd.getpwuid(os.geteuid()).pw_name,
        }

    def client(self, *words, terminal=True):
        """The `ssh` command that runs ours, with these words, in the repository."""
        options = {**self.options, "BatchMode": "yes"}
        ours = shlex.join([*self._world.command, *words])
        remote = f"cd {shlex.quote(str(self._world.repo))} && echo $$ > {self._folder}/pid && exec {ours}"
        flags = [f"-o{name}={value}" for name, value in options.items()]
        return [program("ssh"), "-F", "none", "-t" if terminal else "-T", *flags, self.address, remote]

    @property
    def panel_pid(self):
        """Of the last command that a client ran."""
        return int((self._folder / "pid").read_text())


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
