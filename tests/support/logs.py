"""Logs for tests, in the shapes that sofagent writes."""

import random
import time
from dataclasses import replace
from datetime import UTC, datetime

from sofagent_tui.core.logs.timeline import Timeline
from sofagent_tui.core.store import Store
from tests.support.world import NOW

DAY_FILE = ".sofagent/task/logs/2026-12/2026-12-25.md"
LOG_FILE = ".sofagent/daemon.log"
NOTICE_FILE = ".sofagent/daemon-notice.md"


def append(path, content):
    with open(path, "ab") as file:
        file.write(content if isinstance(content, bytes) else content.encode())


def stamped(text, second=0):
    """A line of `daemon.log`, so many seconds after an hour before the still clock."""
    return f"[{datetime.fromtimestamp(NOW - 3600 + second, UTC):%Y-%m-%dT%H:%M:%SZ}] {text}\n"


def numbered(first, end):
    return "".join(stamped(f"line {number:06}", number // 100) for number in range(first, end))


def task(clock, title, status="成功", tokens="12400", cost="0.04"):
    rows = {"状态": status, "模型": "未记录", "Token": tokens, "费用": cost, "Skills": "ocr,match"}
    table = "".join(f"| {name} | {value} |\n" for name, value in rows.items())
    return f"\n## {clock} — {title}\n\n| 字段 | 值 |\n|------|------|\n{table}"


class Watch:
    """A timeline, worked as the pane works it, without a screen."""

    def __init__(self, services):
        self.timeline, self.missed = Timeline(replace(services, store=Store(services.home))), ""
        self.look()

    def look(self):
        while sight := self.timeline.poll():
            self.sight, self.missed = sight, sight.missed or self.missed
            if sight.following:
                self.timeline.selected = sight.entries[-1] if sight.entries else None
        return [entry.gist.headline for entry in self.sight.entries]

    def pause(self):
        self.timeline.pause(self.sight.ends)
        return self.look()

    @property
    def selected(self):
        self.look()
        return self.timeline.selected.gist.title


def flood_rate(terminal, log, seconds):
    """Appends long lines without pause, and gives the bytes a second that the terminal was sent."""
    chance, letters = random.Random(0), "任务审计报告等待人工确认 abcdef"
    texts = ["".join(chance.choices(letters, k=200)) for _line in range(997)]
    levels = ("", "ERROR ", "WARN ")
    sent, began = len(terminal.output), time.monotonic()
    while time.monotonic() - began < seconds:
        append(log, "".join(stamped(chance.choice(levels) + text) for text in chance.sample(texts, 50)))
        time.sleep(0.01)
    return (len(terminal.output) - sent) / (time.monotonic() - began)
