"""What is installed outside the checkout is whole, and is only `sofagent_tui`."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

from tests.support.needs import ROOT, pip_environment

FOLDERS = ("core", "themes", "tui", "widgets")


def test_the_wheel_from_a_git_url(world, tmp_path):
    for name in FOLDERS:
        shutil.copytree(ROOT / name, world.repo / name, ignore=shutil.ignore_patterns("__pycache__"))
    files = {name: (ROOT / name).read_bytes() for name in ("pyproject.toml", "README.md", "LICENSE")}
    world.git("add", *FOLDERS)
    world.commit("The project", {**files, "tests/test_x.py": ""})
    pip = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
    build = ["wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+file://{world.repo}"]
    subprocess.run([*pip, *build], env=pip_environment(world.env), check=True)

    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
        archive.extractall(tmp_path / "site")
    tracked = world.git("-c", "core.quotepath=off", "ls-files", *FOLDERS).splitlines()
    assert packed == {f"sofagent_tui/{name}" for name in tracked}

    # Without `site`, the editable install of the checkout is not found, while the libraries are.
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    ask = ["-m", "sofagent_tui.tui.cli", "--lang", "zh", "ask", "Bash", '{"command": "ls"}']
    options = {
        "cwd": world.repo,
        "env": {**world.env, "PYTHONPATH": path},
        "capture_output": True,
        "text": True,
    }
    done = subprocess.run([sys.executable, "-S", "-P", *ask], **options)
    assert done.returncode == 0 and "已放行" in done.stdout, done.stderr
