"""Makes the README's animation and the screenshots in docs/images, by pressing keys in the real app."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).parent.parent))
import mctui
from tests.support.photographs import photograph, sheet
from tests.support.piloting import User, lab_app, using
from tests.support.screens import come_to_rest, showing

IMAGES = Path(__file__).parent / "images"
SIZE, FILM_SIZE = (104, 28), (116, 33)


async def picture_of(user: User) -> Image.Image:
    await come_to_rest(user)
    return photograph(user.app)


def with_few_colours(images: list[Image.Image]) -> list[Image.Image]:
    """With one palette for all, a frame needs to hold only what differs from the one before."""
    together = sheet([[("", image)] for image in images[::3]])
    palette = together.quantize(128, Image.Quantize.MAXCOVERAGE)
    return [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]


async def animation() -> None:
    frames: list[tuple[Image.Image, int]] = []

    async def show(milliseconds: int, *keys: str) -> None:
        await user.press(*keys)
        frames.append((await picture_of(user), milliseconds))

    async def show_an_episode() -> None:
        await show(700, "n")
        while not user.view.frame.at_rest:
            await user.press("n")
            await show(2200 if user.view.flipped_states else 1100 if user.view.scene.updated else 600)

    async def show_learning(*episodes: int) -> None:
        for episode in episodes:
            await user.go_to(episode)
            await show(2500 if episode == episodes[-1] else 450)

    async with using(lab_app("gridworld", seed=4), FILM_SIZE) as user:
        await user.go_to(200)
        await show_an_episode()
    async with using(lab_app("safe-risky"), FILM_SIZE) as user:
        await show_an_episode()
        await show_an_episode()
    async with using(lab_app("cliff"), FILM_SIZE) as user:
        await user.press("V", "1")
        await show_learning(10, 20, 40, 70, 120, 200, 300, 500, 1000)
    async with using(lab_app("blackjack"), FILM_SIZE) as user:
        await show_learning(300, 1000, 3000, 10**4, 10**5, 10**6, 5 * 10**6)
    images, durations = with_few_colours([image for image, _ in frames]), [it for _, it in frames]
    images[0].save(IMAGES / "demo.gif", save_all=True, append_images=images[1:], duration=durations, loop=0)


async def stills() -> None:
    async def save(name: str) -> None:
        with_few_colours([await picture_of(user)])[0].save(IMAGES / f"{name}.png", optimize=True)

    async with showing("lab-grid", (130, 38)) as user:
        await user.press("n", "n")
        await save("lab")
    async with using(lab_app("frozen-lake"), SIZE) as user:
        await user.go_to(20_000)
        await user.press("i")
        await user.see("⋯ exact")
        await save("inspector")
    async with using(lab_app("cliff"), (120, 34)) as user:
        await user.press("V", "1")
        await user.go_to(1000)
        await user.press(*"n" * 13)
        await save("versus")
    for name, screen in (("levels", "game-map"), ("paste", "homework"), ("puzzle", "puzzle")):
        async with showing(screen, SIZE) as user:
            await save(name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["MCTUI_HOME"]:
        asyncio.run(animation())
        asyncio.run(stills())
    mctui.solve(mctui.load("blackjack")).figure().savefig(IMAGES / "figure-blackjack.png", dpi=90)
