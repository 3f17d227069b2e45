"""`mctui` and `mctui SCENARIO`: the home screen and the lab."""

from argparse import ArgumentParser, Namespace

from mctui.cli import options
from mctui.cli.main import COMMANDS
from mctui.cli.output import require_terminal
from mctui.errors import InputError, unknown


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser, optional=True)
    parser.add_argument("--paused", action="store_true", help="wait for a key before playing")
    parser.add_argument("--manual", action="store_true", help="pick the starts yourself")
    options.add_seed(parser)
    options.add_method_options(parser)


def run(args: Namespace) -> int:
    given = options.method_options(args)
    if args.scenario is None:
        if given or args.seed or args.paused or args.manual:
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
    require_terminal(f"mctui run {args.scenario}")
    from mctui.ui.app import launch

    return launch(lambda app: app.open_agent(agent, paused=args.paused, manual=args.manual))
