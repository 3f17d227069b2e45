"""`mctui` and `mctui SCENARIO`: the home screen and the lab."""

from argparse import ArgumentParser, Namespace

from mctui.cli import options
from mctui.cli.main import COMMANDS
from mctui.cli.output import require_terminal
from mctui.errors import InputError, unknown, within
from mctui.shells import command_line


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser, optional=True)
    parser.add_argument("--paused", action="store_true", help="wait for a key before playing")
    parser.add_argument("--manual", action="store_true", help="pick the starts yourself")
    parser.add_argument(
        "--versus",
        action="append",
        metavar="NAME=VALUE",
        help="show two learners side by side; the second differs by this method option (may be repeated)",
    )
    options.add_seed(parser)
    options.add_method_options(parser)


def run(args: Namespace) -> int:
    given = options.method_options(args)
    if args.scenario is None:
        if given or args.seed or args.paused or args.manual or args.versus:
            raise InputError("these options need a scenario, as in `mctui gridworld --paused`.")
        require_terminal("mctui run SCENARIO")
        from mctui.ui.app import launch

        return launch(lambda app: app.open_home())

    from mctui.engine.agent import Agent
    from mctui.storage.loading import load

    try:
        scenario = load(args.scenario)
    except InputError as error:
        as_command = unknown("command", args.scenario, COMMANDS)
        mistyped = str(error).startswith("unknown scenario") and "Did you mean" not in str(error)
        raise as_command if mistyped and "Did you mean" in str(as_command) else error from None
    agent = Agent(scenario, args.seed, **given)
    rivals = None
    if args.versus:
        from mctui.lab.versus.matchup import matchup, read_differences

        with within("--versus"):
            rivals = matchup(agent.scenario, agent.method, read_differences(args.versus))
    require_terminal(command_line("mctui", "compare" if rivals else "run", args.scenario))
    from mctui.ui.app import launch

    if rivals:
        return launch(lambda app: app.open_versus(rivals, agent.seed, args.paused, args.manual))
    return launch(lambda app: app.open_agent(agent, paused=args.paused, manual=args.manual))
