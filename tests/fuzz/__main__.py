"""Coverage-guided fuzzing of a reader. Any error but an InputError is a fault, as is a warning or a hang.

uv run --isolated --python 3.14 --with atheris python -m tests.fuzz TARGET [CPU_SECONDS]

A target is a file of this folder, with its `SEEDS` and a function `read(data, folder)`.
"""

import importlib
import logging
import os
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

WORD = re.compile(rb'"[^"\n]*"|-?[\d.]+|\w+')
ODD_WORDS = r"""
    0 1 -1 2 -0.0 1.5 1e999 1e-320 1e99 nan inf -inf 99999999999999999999 2147483648 1/0 "" "*" "1"
    [] {} [[]] [1] [0.5,0.5] {"a":1} {a=1} (0,0) true True null None ² ٣ "\ud800" "\u0000"
""".encode().split()
MOST_SECONDS = 2  # for one input


def mutate(data, size, seed):
    """Swapping whole words keeps the syntax sound, and so gets past the first parser."""
    chance, words = random.Random(seed), list(WORD.finditer(data))
    if not words or chance.random() < 0.4:
        return atheris.Mutate(data, size)
    if chance.random() < 0.2:
        lines = data.splitlines(keepends=True)
        lines[chance.randrange(len(lines))] *= chance.choice([0, 2])
        return b"".join(lines)[:size]
    new = chance.choice(ODD_WORDS) if chance.random() < 0.6 else chance.choice(words)[0]
    begin, end = chance.choice(words).span()
    return (data[:begin] + new + data[end:])[:size]


def fuzz(name, seconds):
    target, folder = importlib.import_module(f"tests.fuzz.{name}"), Path(tempfile.mkdtemp())
    from mctui.errors import InputError

    (corpus := folder / "corpus").mkdir()
    logging.disable()
    warnings.simplefilter("ignore")
    warnings.simplefilter("error", RuntimeWarning)
    for number, seed in enumerate(target.SEEDS):
        data = seed.encode() if isinstance(seed, str) else seed
        (corpus / str(number)).write_bytes(data)
        try:
            target.read(data, folder)
        except InputError as error:
            print(f"Seed {number} is refused: {error}")
    faults, tried, refused, end = set(), 0, 0, time.process_time() + seconds

    def report(place, text):
        if place not in faults:
            faults.add(place)
            print(text, flush=True)

    def try_one(data):
        nonlocal tried, refused
        tried, began = tried + 1, time.process_time()
        try:
            target.read(data, folder)
        except InputError:
            refused += 1
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [(it.filename, it.lineno) for it in frames if "site-packages" not in it.filename]
            report((type(error), own[-1]), f"Fault with {data!r}\n{traceback.format_exc()}")
        if time.process_time() - began > MOST_SECONDS:
            report(data, f"Fault: slow with {data!r}")
        if time.process_time() > end:
            print(f"{name}: {tried:,} inputs, {refused:,} refused, {len(faults)} faults", flush=True)
            with suppress(OSError):
                shutil.rmtree(folder)
            os._exit(bool(faults))  # libFuzzer would report any other exit as a crash

    options = ["-timeout=60", "-max_len=8000", "-verbosity=0", f"-artifact_prefix={folder}/", str(corpus)]
    atheris.Setup([name, *options], try_one, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    # Numba cannot compile instrumented functions, so the engine is left out.
    with atheris.instrument_imports(include=["mctui"], exclude=["mctui.engine"]):
        fuzz(sys.argv[1], float(sys.argv[2]) if sys.argv[2:] else 60)
