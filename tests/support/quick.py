"""Chooses the tests of `make quick`: a few from every file, and none of the slow kinds."""

import inspect
import re
from collections import Counter

SLOW_FOLDERS = {"agents", "day", "hosts", "terminal", "upgrade"}
SLOW_FIXTURES = {"terminal", "snap_compare", "sarif"}
SLOW_FILE = re.compile(r"\btool(?:_file)?\(|tests\.support\.sofagent|from mcp\b")
"""Our pinned outside programs, which a test often reaches through a helper of its file."""
SLOW_SOURCE = re.compile(
    r"@given|random|\bprogram\(|use_manager\(|pip_environment|kill|sleep\(", re.IGNORECASE
)
"""Property tests, the system's programs, installs, kills and real waits."""
TESTS_OF_A_FILE = 3
TESTS_OF_A_SCREEN_FILE = 1
CASES_OF_A_TEST = 1


def is_slow(item):
    return bool(
        item.path.parent.name in SLOW_FOLDERS
        or SLOW_FIXTURES.intersection(item.fixturenames)
        or SLOW_FILE.search(item.path.read_text())
        or SLOW_SOURCE.search(inspect.getsource(item.function))
    )


def choose(items):
    chosen, of_file, of_test = [], Counter(), Counter()
    for item in items:
        limit = TESTS_OF_A_SCREEN_FILE if item.path.parent.name == "tui" else TESTS_OF_A_FILE
        if of_file[item.path] < limit and of_test[item.function] < CASES_OF_A_TEST and not is_slow(item):
            chosen.append(item)
            of_file[item.path] += 1
            of_test[item.function] += 1
    return chosen
