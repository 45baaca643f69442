"""What the verbs in a tool's name say that it does."""

import re
from collections.abc import Sequence
from typing import Literal

Verb = Literal["reads", "runs", "writes", "deletes"]
"""From the mildest to the gravest."""
_VERBS: dict[Verb, str] = {
    "reads": """
        get list read search find fetch query describe show view lookup look retrieve browse inspect count
        check stat status info explain analyze analyse resolve scrape crawl extract download grep glob diff
        compare validate summarize preview peek whoami ping ask recall explore trace tree wait think
        thinking sequentialthinking help docs overview context snapshot screenshot diagnostics
    """,
    "runs": "run exec execute eval evaluate",
    "writes": """
        create add update edit write set put post patch send reply comment publish push upload merge submit
        insert upsert save store move rename copy assign unassign invite share approve reject close reopen
        cancel start stop restart trigger dispatch deploy apply install enable disable mark label link
        unlink attach append replace modify change transition schedule fork import sync grant archive
        restore refund pay charge transfer book buy order react forward notify request dismiss rerun retry
        manage toggle subscribe unsubscribe
    """,
    "deletes": "delete remove destroy drop purge truncate erase wipe terminate revoke trash clear reset rm"
    " del",
}
_VERB_OF = {word: verb for verb, words in _VERBS.items() for word in words.split()}
_NEVER_NOUNS = {
    "create",
    "add",
    "write",
    "set",
    "send",
    "insert",
    "replace",
    "apply",
    "mark",
    "delete",
    "remove",
    "rename",
    "subscribe",
    "unsubscribe",
}
_SHOWN = {"history", "log", "logs", "replies", "details", "schema", "hover", "references", "definition"}
"""A name that is only one of these, or its subject and one of these, reads: `pods_log`, `git_log`."""
_ALSO_NOUNS = {"status", "info", "docs", "context", "overview", "tree", "help", "snapshot", "trace", "diff"}
_JOINING = ("and", "or", "then")


def verb_of(words: Sequence[str]) -> Verb | None:
    """The gravest verb of a name. After a verb that reads, most are nouns, as in `get_merge_request`."""
    subject = "".join(words[:-1])
    if words and words[-1] in _SHOWN and len(words) <= 2 and re.fullmatch(r"|git|\w+[^s]s", subject):
        return "reads"
    if list(words[-2:]) in (["check", "in"], ["check", "out"], ["list", "update"]):
        return "writes"
    found: list[Verb] = []
    has_read = False
    for before, word in zip(["", *words], words, strict=False):
        verb = _VERB_OF.get(word)
        if before in _JOINING and verb is None and words[-1] == word:
            return None
        if word == "request" and before in ("pull", "merge") or verb is None:
            continue
        if word == "resolve" and words[-1] not in ("id", "url", "name", "symbol", "path"):
            verb = "writes"
        if word in _ALSO_NOUNS and word != words[-1]:
            continue
        if not has_read or before in _JOINING or word in _NEVER_NOUNS or verb == "deletes":
            found.append(verb)
            has_read |= verb == "reads"
    return max(found, key=list(_VERBS).index, default=None)
