"""Runs the real panel on a disk that is watched and can stall: `python disk.py FOLDER [the panel's flags]`.

`FOLDER/ready` appears once the panel has finished starting. From then on, each use of a file, the store or
a program by the key thread adds a line to `FOLDER/touched`. While `FOLDER/stall` exists, every such use
waits, in any thread.
"""

import os
import sys
import threading
import time

_AUDITED = {"open", "os.listdir", "os.scandir", "os.mkdir", "os.rename", "os.remove", "subprocess.Popen"}
_NOT_AUDITED = "stat", "lstat", "readlink", "access"


def on_watched_disk(folder, *flags):
    """The command that starts the panel so."""
    folder.mkdir(exist_ok=True)
    return [sys.executable, "-P", __file__, str(folder), *flags]


def _our_frames():
    frame = sys._getframe()
    while frame:
        if (module := frame.f_globals.get("__name__", "")).startswith("sofagent_tui"):
            yield f"{module.removeprefix('sofagent_tui.')}:{frame.f_lineno}"
        frame = frame.f_back


def _watch(folder):
    from sofagent_tui.core.store import Store

    log, exists = os.open(f"{folder}/touched", os.O_WRONLY | os.O_CREAT | os.O_APPEND), os.access
    ready = threading.Event()

    def touch(what, subject):
        if not ready.is_set():
            return
        if threading.current_thread() is threading.main_thread():
            os.write(log, f"{' < '.join(list(_our_frames())[:5])}\t{what} {subject}\n".encode())
        while exists(f"{folder}/stall", os.F_OK):
            time.sleep(0.1)

    def watched(name, function):
        def call(*args, **options):
            touch(name, args[0])
            return function(*args, **options)

        return call

    def preloaded(*args):
        preload(*args)
        os.mkdir(f"{folder}/ready")
        ready.set()

    sys.addaudithook(lambda event, args: event in _AUDITED and touch(event, args[0]))
    for name in _NOT_AUDITED:
        setattr(os, name, watched(name, getattr(os, name)))
    for name in "rows", "each", "writing", "stamp":
        setattr(Store, name, watched("store", getattr(Store, name)))

    from sofagent_tui.tui import preloading

    preload, preloading.load_screens = preloading.load_screens, preloaded


if __name__ == "__main__":
    _watch(sys.argv.pop(1))
    from sofagent_tui.tui.cli import main

    sys.exit(main())
