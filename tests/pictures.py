"""Draws the READMEs' pictures from the demo in a real terminal: `.venv/bin/python -m tests.pictures`.

It needs tmux, and Debian's fonts-dejavu-core and fonts-noto-cjk.
"""

import time

from PIL import Image, ImageDraw, ImageFont
from rich.ansi import AnsiDecoder
from rich.cells import cell_len
from rich.console import Console
from rich.style import Style

from tests.bench.harness import scratch_world
from tests.support.needs import ROOT
from tests.support.terminal import Terminal
from tests.support.world import wait_for

SIZE = 132, 28
CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 12, 23, 18, 12
FONTS = "/usr/share/fonts"
SIMPLIFIED_CHINESE = 2
"""The place of that face in Noto's collection."""


def font_for(fonts, character, bold):
    return fonts["wide" if cell_len(character) == 2 else "bold" if bold else "plain"]


def load_fonts():
    return {
        "plain": ImageFont.truetype(f"{FONTS}/truetype/dejavu/DejaVuSansMono.ttf", 20),
        "bold": ImageFont.truetype(f"{FONTS}/truetype/dejavu/DejaVuSansMono-Bold.ttf", 20),
        "wide": ImageFont.truetype(f"{FONTS}/opentype/noto/NotoSansCJK-Regular.ttc", 21, SIMPLIFIED_CHINESE),
    }


def cells_of(screen):
    """Each character of a screen with its escape codes, as its column, row, self and style."""
    console = Console()
    for row, line in enumerate(AnsiDecoder().decode(screen)):
        column = 0
        for text, style, _control in line.render(console):
            for character in text:
                yield column, row, character, style or Style()
                column += cell_len(character)


def colours_of(style):
    """Ink and paper. The panel's dark theme gives every cell its paper."""
    ink, paper = (style.color or style.bgcolor).get_truecolor(), style.bgcolor.get_truecolor()
    return (paper, ink) if style.reverse else (ink, paper)


def draw(screen, file):
    cells, fonts = list(cells_of(screen)), load_fonts()
    size = SIZE[0] * CELL_WIDTH + 2 * MARGIN, SIZE[1] * CELL_HEIGHT + 2 * MARGIN
    picture = Image.new("RGB", size, colours_of(cells[-1][-1])[1])
    pen = ImageDraw.Draw(picture)
    for column, row, character, style in cells:
        (ink, paper), width = colours_of(style), cell_len(character) * CELL_WIDTH
        left, top = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
        pen.rectangle((left, top, left + width - 1, top + CELL_HEIGHT - 1), paper)
        font = font_for(fonts, character, style.bold)
        pen.text((left + width / 2, top + BASELINE), character, ink, font, anchor="ms")
    picture.quantize(96, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, optimize=True)
    print(file.relative_to(ROOT), f"{file.stat().st_size // 1000} kB")


def at_rest(panel):
    """The screen, once it has stood still for two seconds."""

    def still():
        before = panel.screen
        time.sleep(2)
        return panel.screen == before

    wait_for(still, lambda: f"a still screen:\n{panel.screen}")
    return panel.tmux("capture-pane", "-p", "-e", "-N")


def take_pictures(language, suffix):
    with scratch_world() as world:
        argv = [*world.command, "demo", "--pane", "sessions", "--lang", language]
        env = {**world.env, "COLORTERM": "truecolor", "TMPDIR": world.home}
        panel = Terminal(argv, env=env, cwd=world.repo, size=SIZE)
        world.callback(panel.close)
        panel.see("●2", "?1", "shop@coupons", "$0.")
        panel.press("Home")
        draw(at_rest(panel), ROOT / f"docs/sessions{suffix}.png")
        panel.press("2")
        panel.see("destroy")
        at_rest(panel)
        if "│ git push" not in panel.screen:
            panel.press("Down")
        draw(at_rest(panel), ROOT / f"docs/approvals{suffix}.png")
        panel.press("q")
        panel.exit_code()


if __name__ == "__main__":
    take_pictures("en", "")
    take_pictures("zh", ".zh")
