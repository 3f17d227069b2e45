"""`mctui list`: the bundled scenarios."""

from argparse import ArgumentParser, Namespace

from mctui.cli import options


def add_arguments(parser: ArgumentParser) -> None:
    options.add_formats(parser, "json")


def run(args: Namespace) -> None:
    from mctui.formats.exports import to_json
    from mctui.formats.toml_files import BUNDLED
    from mctui.storage.loading import load
    from mctui.text_tables import aligned

    rows = [
        {"name": it.name, "title": it.title, "kind": it.kind, "states": it.model.state_count}
        for it in map(load, BUNDLED)
    ]
    if args.json:
        print(to_json(rows), end="")
    else:
        print(aligned([list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)], left=3))
        print("\nWatch one with `mctui NAME`, or learn it without a screen with `mctui run NAME`.")
