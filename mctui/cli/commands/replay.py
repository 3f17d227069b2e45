"""`mctui replay`: recorded episodes, animated in the lab."""

from argparse import ArgumentParser, Namespace

from mctui.cli import options
from mctui.cli.commands.estimate import add_episodes
from mctui.cli.output import require_terminal, say
from mctui.errors import InputError, within


def add_arguments(parser: ArgumentParser) -> None:
    add_episodes(parser)
    parser.add_argument("--scenario", metavar="SCENARIO", help="the world to draw them in; also gives gamma")
    parser.add_argument("--paused", action="store_true", help="wait for a key before playing")


def run(args: Namespace) -> int:
    from mctui.engine.agent import Agent
    from mctui.episodes.reading import load_episodes
    from mctui.lab.recorded_scenario import replay_scenario
    from mctui.storage.loading import load

    if args.file == "-":
        raise InputError("the lab needs standard input for its keys. Put the episodes in a file.")
    recorded = load_episodes(args.file, args.layout)
    world = load(args.scenario) if args.scenario else None
    with within(args.file):
        agent = Agent(replay_scenario(recorded, args.file, options.method_options(args), world), seed=0)
    require_terminal(f"mctui estimate {args.file} --explain")
    from mctui.ui.app import MctuiApp, launch

    notes = [*recorded.reading.lines(), *(doubt[0].upper() + doubt[1:] for doubt in recorded.doubts())]

    def begin(app: MctuiApp) -> None:
        app.open_agent(agent, paused=args.paused)
        if notes:
            app.tell("\n".join(notes))

    for note in notes:  # they stay in the terminal after the lab has closed
        say(note)
    return launch(begin)
