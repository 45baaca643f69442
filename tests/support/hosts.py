"""Other hosts for a world: each a scratch machine of its own, reached by a command or by a real sshd."""

import contextlib
import json
import os
import shlex
import subprocess
import time

import psutil

from tests.support.needs import missing, program
from tests.support.ssh import Server
from tests.support.world import COMMAND, World


def machine(world, name):
    """Another scratch machine, on the real clock as its `serve` is. A login there starts in its home."""
    home = world.home / "hosts" / name
    home.mkdir(parents=True)
    other = world.enter_context(World(home))
    other.now = time.time()
    launcher = other.write(home / "bin" / "sofagent-tui", f'#!/bin/sh\ncd "$HOME" && exec {COMMAND} "$@"\n')
    launcher.chmod(0o755)
    other.env["PATH"] = f"{launcher.parent}:{other.env['PATH']}"
    return other


def by_command(other, *words, through=()):
    """The entry in `hosts` for a machine that is reached as a container would be."""
    variables = [f"{name}={value}" for name, value in other.env.items()]
    return {"command": [*map(str, through), "env", "-i", *variables, "sofagent-tui", "serve", *words]}


def set_hosts(world, **hosts):
    world.settings(f"hosts: {json.dumps(hosts)}\n")


def servers_of(other):
    """The processes that run `serve` in that machine's home."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "serve" in process.cmdline()[2:3] and process.cwd() == str(other.home):
                found.append(process)
    return found


class Network:
    """Network namespaces of our own on one bridge. From now on, the world's commands run in the first."""

    ADDRESS = "10.77.0.1"

    def __init__(self, world, delay_ms=0):
        """`delay_ms` is added in each direction, with VDE's wirefilter."""
        if os.geteuid():
            missing("named network namespaces need root")
        self._world, self._spaces, self.servers = world, {}, {}
        self._config = world.write(world.home / "ssh_config", "")
        self._own = self._namespace()
        self._ip(self._own, "link add hub type bridge", "link set hub up")
        device = self._delayed(delay_ms) if delay_ms else "hub"
        self._ip(self._own, f"address add {self.ADDRESS}/16 dev {device}")
        self.inside = [program("ip"), "netns", "exec", self._own]
        world.command = [*self.inside, *world.command]

    def add(self, name, other, *settings):
        """Gives a machine an address and an sshd, and returns its entry in `hosts`."""
        space = self._spaces[name] = self._namespace()
        number = len(self._spaces)
        address = f"10.77.{1 + number // 200}.{1 + number % 200}"
        veth = f"link add v{number} type veth peer name eth0 netns {space}"
        self._ip(self._own, veth, f"link set v{number} master hub up")
        # With an IPv6 address each machine would call for routers, and all the others would count that.
        self._ip(
            space, "link set eth0 addrgenmode none", f"address add {address}/16 dev eth0", "link set eth0 up"
        )
        folder = other.home / "sshd"
        folder.mkdir()
        inside = [program("ip"), "netns", "exec", space]
        server = other.enter_context(Server(other, folder, *settings, address=address, inside=inside))
        self._world.callback(self._end_processes_in, space)
        self.servers[name] = server
        options = {"HostName": address, **server.options}
        with self._config.open("a") as config:
            print(
                f"Host {name}", *(f"  {key} {value}" for key, value in options.items()), sep="\n", file=config
            )
        return {"ssh": shlex.join(["-F", str(self._config), name])}

    def lose_replies(self, name, lost=True):
        """Cuts the link in one direction: the host hears everything, and nothing comes back."""
        self._ip(self._spaces[name], f"route {'add' if lost else 'del'} blackhole {self.ADDRESS}/32")

    def traffic(self, name):
        """The bytes that have crossed the host's network card so far, headers included."""
        [card] = json.loads(self._run("-n", self._spaces[name], "-s", "-j", "link", "show", "eth0"))
        return sum(card["stats64"][way]["bytes"] for way in ("rx", "tx"))

    def _namespace(self):
        name = f"sofagent-tui-{os.urandom(4).hex()}"
        self._run("netns", "add", name)
        self._world.callback(self._run, "netns", "delete", name)
        self._world.callback(self._end_processes_in, name)
        self._ip(name, "link set lo up")
        return name

    def _delayed(self, delay_ms):
        self._ip(
            self._own,
            *(f"tuntap add {tap} mode tap" for tap in "AB"),
            "link set B master hub up",
            "link set A up",
        )
        socket = self._world.home / "vde"
        switch = [program("vde_switch"), "--daemon", "--hub", "--tap", "A", "--sock", socket]
        wire = [program("wirefilter"), "-v", f"{socket}:tap://B", "-d", str(delay_ms)]
        inside, quiet = [program("ip"), "netns", "exec", self._own], subprocess.DEVNULL
        subprocess.run([*inside, *switch], stdin=quiet, stdout=quiet, stderr=quiet, check=True)
        filter_ = subprocess.Popen([*inside, *wire], stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
        self._world.enter_context(filter_)
        self._world.callback(filter_.kill)
        return "A"

    def _end_processes_in(self, space):
        """Only what this network has started can be in one of its namespaces."""
        for pid in self._run("netns", "pids", space).split():
            with contextlib.suppress(psutil.Error):
                psutil.Process(int(pid)).kill()

    def _ip(self, space, *lines):
        self._run("-n", space, "-batch", "-", stdin="\n".join(lines))

    def _run(self, *words, stdin=""):
        done = subprocess.run([program("ip"), *words], input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout
