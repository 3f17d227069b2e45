import io
import logging
import re
import sys
from base64 import b64decode
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

import mctui
from mctui.figures.drawing import Dots, Label, Lines, Raster, Shapes
from mctui.figures.pictures import draw
from mctui.figures.pictures.parts import round_ticks

pytestmark = pytest.mark.filterwarnings("error")
BUNDLED = [path.stem for path in sorted((Path(__file__).parents[2] / "scenarios").glob("*.toml"))]
CORRIDOR = 'step_reward = -1\ntiles.G = { then = "end" }\nmap = "S..G"\n'


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def panels(result):
    return [panel for row in draw(result.subject()).rows for panel in row]


def marks(panel, kind):
    return [mark for mark in panel.marks if isinstance(mark, kind)]


def labels(panel):
    return {(round(label.x), round(label.y)): label.text for label in marks(panel, Label)}


def arrows(panel):
    """Each as its tail and its tip."""
    outlines = [np.array(it) for shapes in marks(panel, Shapes) for it in shapes.outlines if len(it) == 7]
    return [((outline[0] + outline[-1]) / 2, outline[3]) for outline in outlines]


def table(states):
    return mctui.load({"gamma": 0.9, "states": states})


def text_outside(figure):
    FigureCanvasAgg(figure).draw()
    page = figure.bbox.padded(1)
    shown = figure.texts + [
        text
        for axes in figure.axes
        for text in (*axes.texts, axes.title, axes.xaxis.label, axes.yaxis.label, *axes.get_yticklabels())
    ]
    corners = {text: text.get_window_extent().corners() for text in shown if text.get_text()}
    return [text.get_text() for text, points in corners.items() if page.count_contains(points) < 4]


@pytest.mark.parametrize("name", BUNDLED)
def test_every_bundled_world_is_drawn_both_ways_with_the_same_words_all_on_the_page(name):
    scenario = mctui.load(name)
    assert scenario.title in texts(mctui.Agent(scenario).svg())  # before any episode
    assert scenario.title in texts(mctui.solve(scenario, policy="random").svg())
    agent = mctui.Agent(scenario, seed=1).run(30)
    figure = agent.figure()
    assert text_outside(figure) == []
    drawn = {text.get_text() for text in figure.findobj(matplotlib.text.Text)}
    assert set(texts(agent.svg())) == drawn - {""}


def test_a_grid_has_each_value_and_arrow_in_its_cell_and_a_colour_bar(world):
    grid, bar, _ = panels(mctui.solve(world(CORRIDOR)))
    numbers = [(label.x, label.text) for label in marks(grid, Label) if label.text not in "SG"]
    assert numbers == [(0, "−3"), (1, "−2"), (2, "−1")]
    assert [(round(tail[0]), *np.sign(tip - tail).round()) for tail, tip in arrows(grid)] == [
        (column, 1, 0) for column in range(3)
    ]
    assert (bar.y.start, bar.y.end) == (-3, -1)
    assert marks(grid, Lines)[0].paths[0][:, 0].tolist() == [0, 1, 2, 3]


def test_a_kings_diagonal_points_at_the_goal(world):
    king = world('moves = "king"\nstep_reward = -1\ntiles.G = { then = "end" }\nmap = """\n#G\nS#\n"""')
    [(tail, tip)] = arrows(grid := panels(mctui.solve(king))[0])
    assert np.sign(tip - tail).tolist() == [1, -1]
    assert grid.y.start > grid.y.end  # row 0 is at the top


def test_a_state_without_an_estimate_has_no_arrow(world):
    agent = mctui.Agent(world(CORRIDOR))
    agent.learn([("0,2", "right", -1)])
    assert [round(tail[0]) for tail, _ in arrows(panels(agent)[0])] == [2]
    assert "no value yet" in agent.svg()


def test_blackjacks_charts_are_the_textbooks():
    soft, soft_values, _, hard, *_ = panels(mctui.solve(mctui.load("blackjack")))
    assert (soft.title, soft_values.title) == ("Policy, usable ace", "Values, usable ace")
    for chart, total, row in ((soft, 18, "HSSSSSSSHH"), (hard, 12, "HHHSSSHHHH"), (hard, 17, "S" * 10)):
        assert chart.y.ticks[21 - total] == str(total)
        assert "".join(labels(chart)[dealer, 21 - total] for dealer in range(10)) == row
    assert len(marks(soft_values, Shapes)[-1].outlines) == 9 * 9


def test_the_racing_line_has_a_dot_for_each_step(world):
    solution = mctui.solve(world('kind = "racetrack"\nnoise = 0\nmap = "S.....F"'))
    [dots] = marks(panels(solution)[0], Dots)
    assert np.array(dots.points).tolist() == [[0, 0], [1, 0], [3, 0], [6, 0]]  # speeds 1, 2 and 3
    assert "in 3 steps" in solution.svg()


def test_a_small_table_is_a_graph_with_its_values_and_rewards():
    shown = set(texts(mctui.solve(mctui.load("safe-risky")).svg()))
    assert shown >= {"s0", "s1", "safe", "Q = 4.60", "risky", "Q = 8.00", "start · V = 8.00", "+1", "+8"}


def test_numbered_states_stand_at_their_numbers():
    stairs = {str(n): {"1": {"reward": n}, "2": {"reward": 20}} for n in range(10, 40)}
    values, policy = panels(mctui.solve(table(stairs)))
    assert marks(values, Dots)[0].points.tolist() == [[n, max(n, 20)] for n in range(10, 40)]
    taken = {(state, policy.y.ticks[action]) for state, action in marks(policy, Dots)[0].points.tolist()}
    assert taken == {(n, "2") for n in range(10, 21)} | {(n, "1") for n in range(20, 40)}


def test_pairs_of_numbers_make_a_map_for_each_flag():
    states = {
        f"{a},{b},{flag}": {"go": {"reward": a * b + 100 * flag}}
        for a in range(3, 7)
        for b in range(4)
        for flag in (0, 1)
    }
    maps = {panel.title: labels(panel) for panel in panels(mctui.solve(table(states)))}
    assert (maps["Values of (…, …, 0)"][2, 5], maps["Values of (…, …, 1)"][3, 6]) == ("10", "118")


@pytest.mark.parametrize(
    ("count", "says"), [(30, "Q of each action"), (300, "Highest value: 299, in room 299a.")]
)
def test_other_tables_are_listed_or_summed_up(count, says):
    states = {f"room {n}a": {"stay": {"reward": n}, "go": {}} for n in range(count)}
    assert says in mctui.solve(table(states)).svg()


def test_a_huge_grid_is_an_image_of_its_cells(world):
    rows = "\n".join(["S" + "." * 199, *["." * 200] * 148, "." * 199 + "G"])
    solution = mctui.solve(world(f'step_reward = -1\ntiles.G = {{ then = "end" }}\nmap = """\n{rows}"""'))
    image = Image.open(io.BytesIO(b64decode(re.search('base64,([^"]+)', svg := solution.svg())[1])))
    assert np.array_equal(image, marks(panels(solution)[0], Raster)[0].pixels)
    assert image.size == (200, 150)
    assert len(svg) < 100_000


def test_a_score_frames_its_wrong_states(world):
    score = mctui.score(world(CORRIDOR + "gamma = 0.5"), {"0,0": "right", "0,1": "up", "0,2": "right"})
    [frame] = marks(panels(score)[0], Lines)[-1].paths
    assert frame[:4].mean(axis=0) == pytest.approx([1, 0])
    assert "not a best one" in score.svg()
    assert "wrong state" in score._repr_html_()


def test_a_mixed_policy_is_shown_by_its_chances(world):
    mixed = {"*": {"right": 0.875, "left": 0.125}}
    assert {"87.5", "12.5"} <= set(texts(mctui.solve(world(CORRIDOR), policy=mixed).svg()))
    cards = mctui.solve(mctui.load("blackjack"), policy={"*": {"hit": 0.3, "stick": 0.7}})
    assert set(labels(panels(cards)[0]).values()) == {"30"}
    assert "50%" in texts(mctui.Agent(mctui.load("safe-risky"), policy="random").svg())


def test_names_stay_text_whatever_matplotlibs_settings(caplog):
    names = ["$\\frac{$", "<b>&amp;", "_a%#"]
    scenario = mctui.load(
        {"title": "$x^$ \U00013000\U00020000", "states": {it: {it: {}, "b": {}} for it in names}}
    )
    solution = mctui.solve(scenario)
    assert {*names, scenario.title} <= set(texts(solution.svg()))
    with matplotlib.rc_context({"text.usetex": True, "figure.autolayout": True}):
        figure = solution.figure()
    figure.savefig(io.BytesIO(), format="pdf")
    assert set(names) <= {text.get_text() for text in figure.axes[0].texts}
    assert [it.name for it in caplog.records if it.levelno >= logging.WARNING] in ([], ["mctui"])


@st.composite
def small_tables(choose):
    name = st.text("ab $<北W_1,", min_size=1, max_size=40).map(lambda text: f"s{text}s".replace(" ", "_"))
    states = choose(st.lists(name, min_size=1, max_size=14, unique=True))
    reward = st.sampled_from([0, 1, -1, 1e-9, 1e12, -0.04])
    outcome = st.fixed_dictionaries({"to": st.sampled_from([*states, "end"]), "reward": reward})
    outcomes = st.lists(outcome, min_size=1, max_size=2).map(
        lambda them: [{**it, "p": 1 / len(them)} for it in them]
    )
    actions = st.dictionaries(name, outcomes, min_size=1, max_size=choose(st.integers(1, 3)))
    return {
        "gamma": choose(st.sampled_from([0.5, 1])),
        "states": {state: choose(actions) for state in states},
    }


@given(small_tables(), st.sampled_from([None, "random"]))
def test_any_small_table_gives_a_figure_with_all_its_text_on_the_page(document, policy):
    solution = mctui.solve(mctui.load(document), policy=policy)
    assert not re.search(r"\b(nan|inf)\b", solution.svg())
    page = draw(solution.subject()).page
    for panel, left, top in page.panels:
        for label in marks(panel, Label):
            assert 0 < left + panel.width * panel.x.share(label.x) < page.width
            assert 0 < top + panel.height * (1 - panel.y.share(label.y)) < page.height


@given(st.floats(-1e12, 1e12), st.floats(1e-8, 10))
def test_ticks_are_in_range_and_differ(low, share):
    high = low + share * max(abs(low), 1e-6)
    ticks = round_ticks(low, high)
    assert 2 <= len(set(ticks.values())) == len(ticks) <= 7
    for place, text in ticks.items():
        assert float(text.replace("−", "-")) == pytest.approx(place, abs=(high - low) / 100)


@pytest.mark.parametrize(("suffix", "begins"), [("png", b"\x89PNG"), ("SVG", b"<svg"), ("pdf", b"%PDF")])
@pytest.mark.parametrize(
    "command", ["run cliff --episodes 9", "solve easy21 --json", "score safe-risky p.csv"]
)
def test_plot_writes_the_format_that_is_named_and_replaces_nothing(cli, write, command, suffix, begins):
    write("state,action\ns0,safe\ns1,proceed\n", "p.csv")
    assert cli(*command.split(), "--plot", f"a.{suffix}")[::2] == (0, "")
    assert Path(f"a.{suffix}").read_bytes().startswith(begins)
    status, output, message = cli(*command.split(), "--plot", f"a.{suffix}")
    assert (status, output, "--force" in message) == (2, "", True)


@pytest.mark.parametrize(
    ("more", "says"),
    [("a.jpg", ".png, .svg or .pdf"), ("no/a.png", "no such"), ("a.svg --log a.svg", "both name")],
)
def test_a_bad_name_is_refused_before_the_run(cli, more, says):
    status, output, message = cli("run", "cliff", "--episodes", "1e12", "--plot", *more.split())
    assert (status, output, says in message) == (2, "", True)


def test_svg_needs_no_matplotlib(cli, monkeypatch):
    for name in [name for name in sys.modules if name.startswith("matplotlib")]:
        monkeypatch.setitem(sys.modules, name, None)
    assert cli("solve", "cliff", "--plot", "a.svg")[0] == 0
    status, _, message = cli("solve", "cliff", "--plot", "a.png")
    assert (status, "pip install matplotlib" in message, ".svg works" in message) == (2, True, True)
