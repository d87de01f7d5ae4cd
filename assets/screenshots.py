#!/usr/bin/env python3
"""Makes the pictures in this folder by running pmctop in a pseudo-terminal.

    assets/screenshots.py [PMCTOP]       default: target/release/pmctop

Needs Pillow, pyte and DejaVu Sans Mono (Debian: python3-pil python3-pyte fonts-dejavu-core).
"""

import copy
import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

HERE = Path(__file__).resolve().parent
# A name, the arguments, the size, and steps: seconds to wait, keys, or KEEP to put the screen above the later ones.
KEEP = None
SHOTS = [
    ("drill-down", "--demo icelake:16 -I 500 --rate 40000 --theme dark", (132, 15),
     [1, "p", 4, KEEP, "\r", 1, "lll\r", 4, KEEP, "\r", 2]),
    ("overview", "--demo zen4:32 -I 250 --theme dark", (132, 36), [30]),
    ("heat-map", "--demo zen4:768 --theme dark", (80, 24), [3, "lm", 1]),
    ("tree", "--demo zen4:256 -I 250 --theme light", (120, 32), [22, "tw<", 1]),
]
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 12, 24, 20, 16
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", FONT_SIZE) for weight in ("", "-Bold")]
DARK, LIGHT = ("#d8dce4", "#14161b"), ("#22252b", "#fcfcfa")
# Which of left, right, up and down each line reaches.
LINES = {"─": "lr", "│": "ud", "┃": "ud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu", "┤": "lud"}
BRAILLE = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def run(program, arguments, size, steps, **environment):
    """The screens that were kept, and the one after the steps."""
    kept = []
    screen = pyte.Screen(*size)
    stream = pyte.ByteStream(screen)
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
    usual = {"TERM": "xterm-256color", "LANG": "C.UTF-8", "XDG_CONFIG_HOME": "/nonexistent"}
    child = subprocess.Popen(
        [program, *arguments.split()],
        stdin=slave, stdout=slave, stderr=slave, env=usual | environment, start_new_session=True,
    )
    try:
        for step in steps:
            if step is KEEP:
                kept.append(copy.deepcopy(screen))
                continue
            if isinstance(step, str):
                os.write(master, step.encode())
                continue
            end = time.monotonic() + step
            while select.select([master], [], [], max(end - time.monotonic(), 0.02))[0]:
                stream.feed(os.read(master, 1 << 20))
        if child.poll() is not None:
            sys.exit("pmctop ended:\n" + "\n".join(screen.display))
    finally:
        child.kill()
        child.wait()
    return [*kept, screen]


def draw_cell(pen, x, y, cell, ink):
    """Lines, bars and dots are shapes, as in most terminals, so that they join."""
    code, right, bottom = ord(cell.data[:1] or " "), x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1
    centre = (x + CELL_WIDTH // 2, y + CELL_HEIGHT // 2)
    if cell.data in LINES:
        ends = {"l": (x, centre[1]), "r": (right, centre[1]), "u": (centre[0], y), "d": (centre[0], bottom)}
        for side in LINES[cell.data]:
            pen.line([centre, ends[side]], fill=ink, width=4 if cell.data == "┃" else 1)
    elif 0x2581 <= code <= 0x2588:
        pen.rectangle([x, bottom + 1 - (code - 0x2580) * CELL_HEIGHT // 8, right, bottom], fill=ink)
    elif 0x2800 <= code <= 0x28FF:
        for bit, (column, row) in enumerate(BRAILLE):
            if code >> bit & 1:
                left, top = x + 1 + column * CELL_WIDTH // 2, y + 1 + row * CELL_HEIGHT // 4
                pen.rectangle([left, top, left + 3, top + 3], fill=ink)
    else:
        pen.text((x, y), cell.data, font=FONTS[cell.bold], fill=ink)
    if cell.underscore:
        pen.line([x, bottom - 1, right, bottom - 1], fill=ink)


def picture(screen, colours):
    size = (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, colours[1])
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column in range(screen.columns):
            cell = screen.buffer[row][column]
            both = [usual if own == "default" else f"#{own}" for own, usual in zip((cell.fg, cell.bg), colours)]
            ink, ground = reversed(both) if cell.reverse else both
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            pen.rectangle([x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1], fill=ground)
            draw_cell(pen, x, y, cell, ink)
    return image


def stacked(images):
    whole = Image.new("RGB", (images[0].width, sum(image.height for image in images)))
    for number, image in enumerate(images):
        whole.paste(image, (0, number * image.height))
    return whole


def main():
    program = sys.argv[1] if len(sys.argv) > 1 else HERE.parent / "target/release/pmctop"
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda shot: run(program, *shot[1:]), SHOTS))
    for (name, arguments, *_), screens in zip(SHOTS, results):
        image = stacked([picture(screen, LIGHT if "light" in arguments else DARK) for screen in screens])
        image.quantize(dither=Image.Dither.NONE).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
