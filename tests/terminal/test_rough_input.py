"""Bytes that no keyboard sends, and keys that the settings move."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from textual import events

from sofagent_tui.core.base.problems import FileError
from sofagent_tui.tui.actions.action import NAMED_KEYS, is_typing
from sofagent_tui.tui.actions.table import ACTIONS, remapped
from sofagent_tui.tui.tty.input import Input
from sofagent_tui.widgets.field import Field
from tests.support.calls import park, wait_parked

PASTE = b"\x1b[200~%s\x1b[201~"


def heard(*chunks, pauses=0, encoding="utf-8"):
    """The keys by name, and each paste as a list."""
    typed, messages = Input(encoding), []
    for chunk in chunks:
        messages += typed.feed(chunk)
        for _pause in range(pauses):
            messages += typed.pause()
    kept = [message for message in messages if isinstance(message, events.Key | events.Paste)]
    return [[each.text] if isinstance(each, events.Paste) else each.key for each in kept]


@pytest.mark.parametrize(
    ("data", "meant"),
    [
        ("中文q".encode(), ["中", "文", "q"]),
        (PASTE % "中文".encode("gbk") + b"q", [["中文"], "q"]),
        (PASTE % "亞丵".encode("gbk"), [["亞丵"]]),  # The second ends in the byte of a letter.
        (PASTE % b"\x1b[31mad\x1b[0m\r", [["\x1b[31mad\x1b[0m\r"]]),
        (PASTE % b"a\xff", [["a\ufffd"]]),
        (b"\x1b[MC\x85%q", ["q"]),
        (b"\x1b[M aH\x1b[M\xff\xff\xffq", ["q"]),
        (b"\x1b[<35;12;7M\x1b[32;5;5Mq", ["q"]),
        (b"\x1b[?62;4c\x1b[>0;10;1cq", ["q"]),
        (b"\x1b[A\x1b[20~\x1b[[A", ["up", "f9", "f1"]),
    ],
)
def test_input_means_the_same_wherever_a_slow_link_cuts_it(data, meant):
    assert heard(data) == meant
    for cut in range(1, len(data)):
        # An ESC before a pause is the Escape key, so nothing can tell that cut from it.
        assert heard(data[:cut], data[cut:], pauses=0 if data[cut - 1] == 0x1B else 3) == meant, cut


def test_escape_scraps_and_a_paste_without_an_end():
    assert heard(b"\x1b", b"q", pauses=1) == ["escape", "q"]
    assert heard(b"\xe4", b"\x1b[3;", b"q", pauses=10) == ["q"]
    assert heard(b"\x1b[200~a\r", b"a", b"\x03", b"q", pauses=10) == ["q"]
    assert heard("中文".encode("gbk")) == heard("中文".encode(), encoding="ascii") == ["中", "文"]


PIECES = st.binary(min_size=1, max_size=4) | st.sampled_from([b"\x1b", b"\x1b[", b"M", b"<1;", b"48;", b"~"])


@given(st.lists(PIECES | st.sampled_from((PASTE % b" ").split()), max_size=30))
def test_keys_work_after_any_bytes(chunks):
    typed = Input("utf-8")
    for chunk in (*chunks, b"\x03", b"." * 40):
        list(typed.feed(chunk))
    assert [event.key for event in typed.feed(b"q")] == ["q"]


def test_a_gbk_paste_and_stray_mouse_bytes_in_a_real_terminal(world, terminal):
    """Log row 7 of the field reports, and what can be tried here of row 11."""
    park(world, "Bash", "echo 中文你好", at=time.time())
    panel = terminal("--pane", "approvals")
    panel.see("echo 中文你好")
    for stray in "d6 d0 ce c4", "1b 5b 4d 43 85 25", "ff fe 80", (PASTE % b"\x1b[1ma\r").hex(" "):
        panel.press("-H", *stray.split())
    panel.press("/")
    panel.press("-H", *(PASTE % "中文".encode("gbk")).hex(" ").split())
    panel.type("你好")
    panel.press("Enter")
    panel.see("/中文你好", "echo 中文你好", "a approve")
    assert b"\x1b[>" not in panel.output, (
        "the Kitty protocol keeps an input method's text from some terminals"
    )
    # Keys that come after quitting find no screen to work on.
    panel.type("q4H")
    assert panel.exit_code() == 0
    assert len(wait_parked(world)) == 1


def test_remapped_keys_work_in_a_real_terminal(world, terminal):
    world.settings("keys:\n  approvals.approve: f5\n  app.quit: [ctrl+x]\n  tab.approvals: 9\n")
    park(world, "Bash", "git push", at=time.time())
    panel = terminal("--pane", "logs")
    panel.see("9 Approvals")
    panel.press("q", "9")
    panel.see("│ git push", "F5 approve")
    panel.press("F5")
    panel.see("Press Enter to approve")
    panel.confirm()
    panel.gone("Press Enter to approve")
    panel.press("C-x")
    assert panel.exit_code() == 0
    assert world.store.value("SELECT state FROM calls") == "approved"


def test_a_clash_is_shown_with_its_line_and_the_usual_keys_stay(world, terminal):
    world.settings("theme: dark\nkeys:\n  approvals.approve: d\n")
    terminal("--pane", "approvals", size=(200, 30)).see("config.yml:3", "approvals.deny", "a approve")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("app.help: Enter", "'Enter' is not a key"),
        ("app.help: ctrl-x", "'ctrl-x' is not a key"),
        ("app.help: [f1, alt+x]", "'alt+x' is not a key"),
        ("app.help: ctrl+i", "'ctrl+i' is not a key"),
        ("app.help: ' '", "' ' is not a key"),
        ("app.help: 12", "'12' is not a key"),
        ("app.help: {a: b}", "is not a key"),
        ("approvals.approve: d", "'d' is also the key of approvals.deny"),
        ("approvals.confirm: a", "'a' is also the key of approvals.approve"),
        ("think.sort: q", "'q' is also the key of app.quit"),
        ("app.theme: w", "'w' is also the key of approvals.waive"),
        ("preview.keep: j", "'j' is also the key of move.down"),
        ("logs.level: z", "'z' is also the key of logs.follow"),
        ("dialog.cancel: Q", "needs a key that is not used for typing"),
        ("dialog.confirm: []", "needs a key that is not used for typing"),
    ],
)
def test_a_wrong_key_names_its_line(world, line, said):
    world.settings(f"keys:\n  logs.follow: z\n  {line}\n")
    with pytest.raises(FileError) as caught:
        remapped(world.services.settings().section("keys"))
    assert caught.value.problem.line == 3 and said in caught.value.message


def test_keys_can_be_swapped_shared_between_panes_and_taken_away(world):
    wanted = {"approvals.approve": "d", "approvals.deny": "a", "logs.level": "d", "app.halt": ""}
    world.settings("keys:\n" + "".join(f"  {name}: [{key}]\n" for name, key in wanted.items()))
    actions = remapped(world.services.settings().section("keys"))
    assert {name: "".join(actions[name].keys) for name in wanted} == wanted


def test_the_usual_keys_pass_as_settings(world):
    world.settings("keys:\n" + "".join(f"  {action.id}: {list(action.keys)}\n" for action in ACTIONS))
    assert tuple(remapped(world.services.settings().section("keys")).values()) == ACTIONS


def test_every_named_key_is_one_that_a_terminal_can_send():
    from textual._ansi_sequences import ANSI_SEQUENCES_KEYS

    sendable = {key for sent in ANSI_SEQUENCES_KEYS for key in heard(sent.encode(), pauses=1)[:1]}
    assert NAMED_KEYS - sendable == set()


async def test_the_keys_used_for_typing_are_those_that_a_field_takes(world):
    async with world.panel("logs") as ui:
        await ui.press("/")
        field = ui.app.focused
        assert isinstance(field, Field)
        taken = {key for key in NAMED_KEYS if field.take_key(key, " " if key == "space" else None)}
    assert taken == set(filter(is_typing, NAMED_KEYS))
