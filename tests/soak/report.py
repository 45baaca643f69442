"""What one part of the soak saw."""

import contextlib
from collections import Counter
from dataclasses import dataclass, field


class Breach(Exception):
    """A promise of docs/faults.md was broken."""


def require(condition, message):
    if not condition:
        raise Breach(message)


@dataclass
class Report:
    counts: Counter = field(default_factory=Counter)
    notes: list = field(default_factory=list)
    breaches: list = field(default_factory=list)
    skipped: str | None = None

    @contextlib.contextmanager
    def trial(self, name):
        """One breach does not hide the next. An AssertionError is a wait that gave up, or a traceback."""
        try:
            yield
        except (Breach, AssertionError) as breach:
            self.breaches.append(f"{name}: {breach}")

    def __str__(self):
        if self.skipped:
            return f"skipped: {self.skipped}"
        counts = [f"{count:7,}  {name}" for name, count in sorted(self.counts.items())]
        breaches = [f"BREACH {breach}" for breach in self.breaches]
        return "\n".join([*counts, *self.notes, *breaches, f"{len(breaches)} breaches"])
