"""`mctui replay`: recorded episodes, animated in the lab."""

from argparse import ArgumentParser, Namespace

from mctui.cli import options
from mctui.cli.commands.estimate import add_episodes
from mctui.cli.output import require_terminal, say
from mctui.errors import InputError, within
from mctui.homework.options import ALGORITHMS, COUNTING
from mctui.shells import command_line


def add_arguments(parser: ArgumentParser) -> None:
    add_episodes(parser, [name for name in ALGORITHMS if name not in COUNTING])
    parser.add_argument("--paused", action="store_true", help="wait for a key before playing")
    options.add_speed(parser)
    options.add_theme(parser)


def run(args: Namespace) -> int:
    from mctui.engine.agent import Agent
    from mctui.episodes.reading import load_episodes
    from mctui.homework.problem import read_approach
    from mctui.lab.recorded_scenario import replay_scenario
    from mctui.storage.loading import load

    if args.file == "-":
        raise InputError("the lab needs standard input for its keys. Put the episodes in a file.")
    given, theme, speed = options.method_options(args), options.theme(args), options.speed(args)
    recorded = load_episodes(args.file, args.layout, loose := read_approach(given).is_one_step)
    world = load(args.scenario) if args.scenario else None
    with within(args.file):
        agent = Agent(replay_scenario(recorded, args.file, given, world, args.actions), seed=0)
    require_terminal(command_line("mctui", "estimate", str(args.file), "--explain"))
    from mctui.ui.app import MctuiApp, launch

    notes = [*recorded.reading.lines(), *(doubt[0].upper() + doubt[1:] for doubt in recorded.doubts(loose))]

    def begin(app: MctuiApp) -> None:
        app.open_agent(agent, paused=args.paused)
        if notes:
            app.tell("\n".join(notes))

    for note in notes:  # they stay in the terminal after the lab has closed
        say(note)
    return launch(begin, theme, speed)
