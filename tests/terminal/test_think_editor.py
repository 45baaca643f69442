"""Editing an entry in `$EDITOR`, which needs a real terminal."""

from tests.support.think import entry, write_think


def test_an_entry_goes_through_the_editor_while_an_agent_appends(world, terminal):
    path = write_think(world, entry("rough words"))
    more = world.write("more.md", entry("meanwhile"))
    script = f'sed s/rough/better/ "$1" > "$1.new" && mv "$1.new" "$1" && cat {more} >> {path}'
    editor = world.write("editor.sh", script)
    panel = terminal("--pane", "think", env={**world.env, "EDITOR": f"sh {editor}"})
    panel.see("rough words")
    panel.press("o")
    panel.see("better words")
    panel.press("C-s")
    panel.see("Edited an entry")
    assert path.read_text() == entry("better words") + entry("meanwhile")


def test_an_instruction_file_opens_in_the_editor(world, terminal):
    path = world.write("GEMINI.md", "first\n")
    editor = world.write("editor.sh", 'echo "second line" >> "$1"')
    panel = terminal("--pane", "think", env={**world.env, "EDITOR": f"sh {editor}"})
    panel.see("No lessons yet")
    panel.press("i")
    panel.see("GEMINI.md")
    panel.press("o")
    panel.see("gemini 5")
    assert path.read_text() == "first\nsecond line\n"
