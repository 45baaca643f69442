"""A turn that goes wrong is reviewed and taken back."""

from tests.day.day import step
from tests.support.calls import hook_reply, start_hook


@step
def a_turn_is_undone(day):
    agent, name = day.agent("claude"), f"draft_{day.number()}.py"
    draft = day.world.write(agent.folder / name, "RATE = 5\n")
    day.world.write(agent.folder / ".env.local", f"TOKEN={day.secret()}\n")
    day.send(agent, "ls")
    draft.write_text(f'KEY = "gh{"p"}_{day.secret()}abc"\n')
    stop = {"hook_event_name": "Stop", "session_id": agent.session, "cwd": str(agent.folder)}
    hook_reply(start_hook(day.world, stop))
    start, _end = (each["id"] for each in day.do("checkpoints", "--session", agent.session))
    assert [line["sign"] for line in day.do("changes", start, "--diff", draft)] == ["-", "+"]
    assert day.do("undo", start, "--yes")["restored"] == [name]
    assert draft.read_text() == "RATE = 5\n"
    (agent.folder / ".env.local").unlink()
