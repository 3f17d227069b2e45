"""What is typed after `--bins`, and paths that are dragged in.

uv run --with atheris python -m tests.fuzz arguments
"""

import mctui
from mctui.formats.dropped_paths import dropped_path, plain_path
from mctui.worlds.live import probing

probing._MEASURED_STEPS = 20  # random play is not what is tried here


class Drift:
    actions = ["go"]

    def reset(self):
        self.place = 0.0
        return self.place, 0

    def step(self, action):
        self.place += 0.3
        return (self.place, int(self.place)), 1, self.place > 2


SEEDS = [
    *("6,6", "[3, 4]", "5x1", "8"),
    *(r"& 'C:\Users\Zoë''s\a b.csv'", r"/tmp/a\ b\(1\).csv ", '"~/a.toml"', r"\\server\share\a.csv"),
    *("file:///C:/a%20b.csv", "file://localhost/tmp/a%C3%A9.csv", "~nobody/a.csv"),
]


def read(data, folder):
    text = data.decode(errors="surrogateescape")
    plain_path(text), dropped_path(text)
    mctui.load(Drift, bins=text).bins.describe()
