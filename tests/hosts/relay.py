"""Stands between a panel and `serve`, and drops the link at the first request for a method.

`relay.py METHOD before|after FOLDER COMMAND…` drops it before the host hears the request, or once the host
has replied. The request is kept in FOLDER/request. While FOLDER/down exists, it connects to nothing.
"""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

method, when, folder, *command = sys.argv[1:]
kept, doomed = Path(folder, "request"), []
if kept.exists():
    sys.exit("no route") if Path(folder, "down").exists() else os.execvp(command[0], command)
server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)


def forward():
    for line in open(0, "rb"):  # noqa: SIM115
        if (request := json.loads(line))["method"] == method:
            kept.write_bytes(line)
            doomed.append(request["id"])
            if when == "before":
                os._exit(0)
        server.stdin.write(line)
    os._exit(0)


threading.Thread(target=forward, daemon=True).start()
for reply in server.stdout:
    if reply.strip() and json.loads(reply).get("id") in doomed:
        os._exit(0)
    os.write(1, reply)
