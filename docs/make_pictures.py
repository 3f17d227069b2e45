"""Makes the README's animation and the screenshots in docs/images, by pressing keys in the real app."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from matplotlib import get_data_path
from PIL import Image, ImageDraw, ImageFont
from rich.cells import cell_len

sys.path.insert(0, str(Path(__file__).parent.parent))
import mctui
from mctui.ui.app import MctuiApp
from tests.support.piloting import User, lab_app, using

IMAGES = Path(__file__).parent / "images"
SIZE = (104, 28)
CELL_WIDTH, CELL_HEIGHT = 9, 18
FONTS = {
    bold: ImageFont.truetype(Path(get_data_path(), "fonts", "ttf", f"DejaVuSansMono{suffix}.ttf"), 15)
    for bold, suffix in ((False, ""), (True, "-Bold"))
}
BRAILLE = range(0x2800, 0x2900)  # which the font lacks
DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


def photograph(user: User) -> Image.Image:
    columns, rows = user.app.size
    image = Image.new("RGB", (columns * CELL_WIDTH, rows * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    for row, strip in enumerate(user.app.screen._compositor.render_strips()):
        x, y = 0, row * CELL_HEIGHT
        for text, style, _ in strip:
            ink, paper = (tuple(it.get_truecolor()) if it else "white" for it in (style.color, style.bgcolor))
            ink, paper = (paper, ink) if style.reverse else (ink, paper)
            draw.rectangle((x, y, x + cell_len(text) * CELL_WIDTH, y + CELL_HEIGHT), paper)
            for mark in text:
                if ord(mark) not in BRAILLE:
                    draw.text((x, y), mark, ink, FONTS[bool(style.bold)])
                for bit, (across, down) in enumerate(DOTS):
                    if ord(mark) in BRAILLE and ord(mark) >> bit & 1:
                        draw.circle((x + 2 + 4 * across, y + 2 + 4.5 * down), 1, ink)
                x += cell_len(mark) * CELL_WIDTH
    return image.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)


async def go_to(user: User, episode: int) -> None:
    await user.press("g")
    await user.enter(str(episode))
    await user.until(lambda: user.view.scene.finished == episode and not user.view.frame.work)
    await user.pilot.pause(0.5)  # for the exact values


async def animation() -> None:
    frames: list[tuple[Image.Image, int]] = []

    async def show(milliseconds: int, *keys: str) -> None:
        await user.press(*keys)
        frames.append((photograph(user), milliseconds))

    async with using(lab_app("gridworld", seed=4), SIZE) as user:
        await go_to(user, 30)
        await show(1100, "m")
        await show(1100, "enter")
        await user.press("up")
        await user.press("space")
        while not user.view.frame.at_rest:
            await show(1300 if user.view.scene.phase == "looking back" else 600)
            await user.press("n")
        await show(1800)
        await user.press("m", "t")
        for episode in (40, 60, 100, 200, 500, 2000):
            await go_to(user, episode)
            await show(1800 if episode == 2000 else 600)
    async with using(lab_app("blackjack"), SIZE) as user:
        await user.press("c", "t")
        for episode in (300, 1000, 3000, 10**4, 3 * 10**4, 10**5, 10**6, 5 * 10**6):
            await go_to(user, episode)
            await show(3000 if episode > 10**6 else 500)
    images, durations = zip(*frames, strict=True)
    images[0].save(IMAGES / "demo.gif", save_all=True, append_images=images[1:], duration=durations, loop=0)


async def stills() -> None:
    def save(name: str) -> None:
        photograph(user).save(IMAGES / f"{name}.png", optimize=True)

    async with using(lab_app("gridworld", seed=4), (130, 38)) as user:
        await go_to(user, 200)
        await user.press(*"n" * 9)
        await user.pilot.pause(1)
        save("lab")
    async with using(lab_app("frozen-lake"), SIZE) as user:
        await go_to(user, 20_000)
        await user.press("i")
        await user.see("exact")
        await user.pilot.pause(1)
        save("inspector")
    async with using(lab_app("cliff"), SIZE) as user:
        await user.press("V")
        await user.see("Sarsa or Q-learning")
        await user.press("1")
        await go_to(user, 1000)
        await user.press(*"n" * 14)
        await user.pilot.pause(1)
        save("versus")
    async with using(MctuiApp(MctuiApp.open_home), SIZE) as user:
        await user.press("g", "2", "enter", "down", "down", "enter")
        await user.see("New arrows")
        save("puzzle")
    for name, key in (("paste", "p"), ("levels", "g")):
        async with using(MctuiApp(MctuiApp.open_home), SIZE) as user:
            await user.press(key)
            await user.pilot.pause(1)
            save(name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["MCTUI_HOME"]:
        asyncio.run(animation())
        asyncio.run(stills())
    mctui.solve(mctui.load("blackjack")).figure().savefig(IMAGES / "figure-blackjack.png", dpi=90)
