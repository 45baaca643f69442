"""What an agent is told of an undo. It waits here for the agent's next step, so that it wakes nobody."""

import json

from sofagent_tui.core.checkpoints.records import Agent
from sofagent_tui.core.store import Store, storable
from sofagent_tui.core.store.facts import drop_fact, facts_under, read_fact, set_fact

_PREFIX = "undone for "
_MOST_CHARACTERS = 2000


def note_undone(store: Store, agent: Agent, paths: list[str], now: float) -> None:
    with store.writing(durable=False):
        earlier = json.loads(read_fact(store, _name(agent)) or "{}").get("paths", ())
        set_fact(store, _name(agent), json.dumps({"at": now, "paths": sorted({*earlier, *paths})}))


def take_news(store: Store, agent: Agent) -> str | None:
    """The words for an agent, once, if files were put back since its last step."""
    if not (found := read_fact(store, _name(agent))):
        return None
    drop_fact(store, _name(agent))
    paths, room, named = json.loads(found)["paths"], _MOST_CHARACTERS, []
    # Quoted, as a file's name is no word of the operator's.
    for quoted in (storable(json.dumps(path, ensure_ascii=False)) for path in paths):
        if (room := room - len(quoted) - 2) >= 0:
            named.append(quoted)
    more = f" and {len(paths) - len(named)} more" if len(named) < len(paths) else ""
    return (
        f"The operator has undone changes to these files: {', '.join(named)}{more}. Commits were left alone."
        " Read a file again before you rely on it, and do not redo that work unless you are asked to."
    )


def forget_news(store: Store, before: float) -> None:
    for name, value in facts_under(store, _PREFIX).items():
        if json.loads(value)["at"] < before:
            drop_fact(store, name)


def _name(agent: Agent) -> str:
    return storable(f"{_PREFIX}{agent[0]} {agent[1]}")
