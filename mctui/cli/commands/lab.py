"""`mctui` and `mctui SCENARIO ...`: the home screen and the lab."""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from typing import TYPE_CHECKING, NamedTuple

from mctui.cli import options
from mctui.cli.main import COMMANDS
from mctui.cli.output import require_terminal, users_prints
from mctui.errors import InputError, unknown, within
from mctui.shells import command_line

if TYPE_CHECKING:
    from mctui.engine.agent import Agent
    from mctui.engine.scenario import Scenario
    from mctui.lab.presenting import Talk
    from mctui.lab.versus.matchup import Matchup
    from mctui.ui.app import MctuiApp


class _Opening(NamedTuple):
    scenario: "Scenario"
    agent: "Agent"
    rivals: "Matchup | None"


def add_arguments(parser: ArgumentParser) -> None:
    options.add_scenario(parser, several=True)
    parser.add_argument("--paused", action="store_true", help="wait for a key before playing")
    parser.add_argument("--manual", action="store_true", help="choose where each episode begins")
    parser.add_argument(
        "--versus",
        action="append",
        metavar="NAME=VALUE",
        help="show two learners side by side; the second uses this option, as in algorithm=sarsa",
    )
    options.add_speed(parser)
    options.add_theme(parser)
    options.add_seed(parser)
    options.add_environment(parser)
    options.add_method_options(parser)


def run(args: Namespace) -> int:
    theme, speed = options.theme(args), options.speed(args)
    if speed == "full" and (args.paused or args.manual):
        raise InputError("--speed full starts at once. Leave out --paused and --manual.")
    if not args.scenario:
        given = args.seed, args.paused, args.manual, args.versus, args.bins, args.env
        if options.method_options(args) or any(given):
            raise InputError("these options need a scenario, as in `mctui gridworld --paused`.")
        require_terminal("mctui run SCENARIO")
        from mctui.ui.app import launch

        return launch(lambda app: app.open_home(), theme, speed)

    # All are checked now, so that none fails in the middle of a talk.
    openings = [_prepare(source, args) for source in args.scenario]
    require_terminal(command_line("mctui", "compare" if args.versus else "run", args.scenario[0]))
    from mctui.ui.app import launch

    return launch(lambda app: _begin(app, openings, args), theme, speed)


def _prepare(source: str, args: Namespace) -> _Opening:
    from mctui.engine.agent import Agent

    try:
        scenario = options.open_scenario(args, source)
    except InputError as error:
        as_command = unknown("command", source, COMMANDS)
        mistyped = str(error).startswith("unknown scenario") and "Did you mean" not in str(error)
        raise as_command if mistyped and "Did you mean" in str(as_command) else error from None
    with within(source) if len(args.scenario) > 1 else nullcontext():
        with users_prints():
            agent = Agent(scenario, args.seed, **options.method_options(args))
        if not args.versus:
            return _Opening(scenario, agent, None)
        from mctui.lab.versus.matchup import matchup, read_differences

        with within("--versus"):
            rivals = matchup(agent.scenario, agent.method, read_differences(args.versus))
            if args.manual:
                rivals.require_manual_starts()
    return _Opening(scenario, agent, rivals)


def _begin(app: "MctuiApp", openings: list[_Opening], args: Namespace) -> None:
    from mctui.engine.agent import Agent
    from mctui.lab.presenting import Talk

    shown: set[int] = set()

    def show(talk: "Talk | None") -> None:
        place, in_place = talk.place if talk else 0, bool(shown)
        scenario, agent, rivals = openings[place]
        if rivals:
            app.open_versus(rivals, agent.seed, args.paused, args.manual, in_place, talk)
        else:
            if place in shown:  # it begins again, and gives the same run
                seed = args.seed if scenario.saved else agent.seed
                agent = Agent(scenario, seed, **options.method_options(args))
            app.open_agent(agent, args.paused, args.manual, in_place=in_place, talk=talk)
        shown.add(place)

    show(Talk([it.scenario.title for it in openings], show) if len(openings) > 1 else None)
