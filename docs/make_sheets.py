"""Makes a sheet of each screen at three sizes, dark and light, for judging the look by eye.

uv run python docs/make_sheets.py FOLDER [SCREEN...]
"""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.support.photographs import photograph, sheet
from tests.support.screens import SCREENS, showing

SIZES = (80, 24), (120, 36), (200, 50)
THEMES = "dark", "light"


async def photographs_of(name: str) -> dict:
    taken = {}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as os.environ["MCTUI_HOME"]:
            async with showing(name, size) as user:
                for theme in THEMES:
                    user.app.theme = f"textual-{theme}"
                    await user.settle()
                    taken[size, theme] = f"{name} {size[0]}x{size[1]}", photograph(user.app)
    return taken


def main(folder: Path, names: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    whole = []
    for name in names or SCREENS:
        taken = asyncio.run(photographs_of(name))
        sheet([[taken[size, theme] for size in SIZES] for theme in THEMES]).save(folder / f"{name}.png")
        whole.append([(caption, image.reduce(2)) for caption, image in taken.values()])
    sheet(whole).save(folder / "all.png")


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(SCREENS):
        sys.exit(f"{__doc__}\nThe screens: {' '.join(SCREENS)}")
    main(Path(sys.argv[1]), sys.argv[2:])
