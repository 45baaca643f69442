"""Outside programs and samples. A test that lacks one skips on a user's machine, and fails in CI."""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools"
IN_CI = bool(os.environ.get("CI"))
_PATH = os.environ.get("PATH", "") + ":/usr/sbin:/sbin"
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


def sample(*names):
    """A path among the real samples, which lie beside the checkout. Copy it before anything writes to it."""
    path = ROOT.parent.joinpath("shared", "samples", *names)
    return path if path.exists() else missing("the samples are not beside the checkout")


def system_path():
    """A PATH with the few programs that tests use, wherever this machine keeps them."""
    found = (shutil.which(name, path=_PATH) for name in ("git", "node", "tmux"))
    return ":".join(dict.fromkeys([*(os.path.dirname(path) for path in found if path), "/usr/bin", "/bin"]))


def pip_environment(scratch):
    """The scratch environment, with what pip needs of this machine's to reach its index."""
    return {**scratch, **_FOR_PIP, "PIP_NO_CACHE_DIR": "1"}
