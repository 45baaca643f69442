"""Outside programs and samples.

A test that lacks a program skips on a user's machine, and fails in CI. One that lacks the samples always
skips, since no clone has them.
"""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from sofagent_tui.core.vendors.table import VENDORS

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
IN_CI = bool(os.environ.get("CI"))
_PATH = os.environ.get("PATH", "") + ":/usr/sbin:/sbin"
_THEIRS = (*VENDORS, "sofagent", "skillopt")
_NETWORK = ("PIP_", "SSL_CERT_", "REQUESTS_CA_", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY")
_FOR_PIP = {name: value for name, value in os.environ.items() if name.upper().startswith(_NETWORK)}
for _file in map(os.path.expanduser, ("~/.config/pip/pip.conf", "~/.pip/pip.conf")):
    if os.path.exists(_file):
        _FOR_PIP.setdefault("PIP_CONFIG_FILE", _file)


def missing(reason):
    (pytest.fail if IN_CI else pytest.skip)(reason)


def program(name):
    """A program of the system, such as tmux. Never an agent: those come from `tool`."""
    return shutil.which(name, path=_PATH) or missing(f"{name} is not installed")


def tool(folder, name):
    """A program from our own pinned installs, such as `tool("sofagent", "sofagent-audit")`."""
    path = TOOLS / folder / "node_modules" / ".bin" / name
    program("node")
    return str(path) if path.exists() else missing(f"{name} is not installed: run 'make tools'")


def tool_file(folder, path):
    """A file in one of our own pinned installs."""
    file = TOOLS / folder / path
    return file if file.exists() else missing(f"{file.name} is not installed: run 'make tools'")


def sample(*names):
    """A path among the real samples, which lie beside the checkout. Copy it before anything writes to it."""
    path = ROOT.parent.joinpath("shared", "samples", *names)
    return path if path.exists() else pytest.skip("the samples are not beside the checkout")


def system_path():
    """A PATH with the system's programs, but without any agent or sofagent that this machine has."""
    found = (shutil.which(name, path=_PATH) for name in ("git", "node", "tmux"))
    folders = dict.fromkeys([*(os.path.dirname(path) for path in found if path), "/usr/bin", "/bin"])
    return ":".join(map(_without_agents, folders))


def _without_agents(folder):
    names = os.listdir(folder)
    kept = [name for name in names if not name.startswith(_THEIRS)]
    if kept == names:
        return folder
    links = tempfile.mkdtemp(prefix="path-")
    atexit.register(shutil.rmtree, links, ignore_errors=True)
    for name in kept:
        os.symlink(os.path.join(folder, name), os.path.join(links, name))
    return links


def pip_environment(scratch):
    """The scratch environment, with what pip needs of this machine's to reach its index."""
    return {**scratch, **_FOR_PIP, "PIP_NO_CACHE_DIR": "1"}
