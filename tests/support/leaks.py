"""Looks for planted secrets in the bytes of our own folder."""

import subprocess
import sys

_SEARCH = """
import pathlib, sys
for path in sorted(pathlib.Path(sys.argv[1]).rglob("*")):
    try:
        data = path.read_bytes() if path.is_file() else b""
    except FileNotFoundError:
        continue
    for secret in sys.argv[2:]:
        if any(secret[at : at + 8].encode() in data for at in range(0, len(secret) - 7, 4)):
            print(path.name, secret)
"""


def leaks(world, *secrets):
    """Each file that holds a piece of one of the secrets, with that secret.

    Another process reads them, as closing the store's file here would drop this process's locks on it.
    """
    words = [sys.executable, "-IS", "-c", _SEARCH, world.own.folder, *secrets]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout.splitlines()
