"""Episodes, and answers to check against them.

uv run --with atheris python -m tests.fuzz episodes
"""

from contextlib import suppress

from mctui.errors import InputError
from mctui.formats.documents import typeset
from mctui.homework.api import check, estimate
from mctui.homework.worked_solution import worked_solution
from mctui.lab.recorded_scenario import replay_scenario

# After an @ stand the answers to check, which also serve as a starting table.
SEEDS = [
    "Episode 1: (s0, go, R_1 = +2.0) → (s1, go, R_2 = −4) → end\n@s0 go=-2, V(s1)=1/2",
    r"$\tau_1 = (S_0 = s_0, A_0 = a_{\text{go}}, R_1 = \frac{1}{2}, S_1 = s_T)$",
    "A+3 → A+2 → B−4 → ...; X, 0, Y, 2@state,v\nA,1.5",
    "[((13, 2, True), np.int64(1), 0.0), (array([20, 2]), 'a\\n', Fraction(1, 2))]",
    "Episode 1\nB, east, C, -1\nC, exit, x, +10\nEpisode 2\nB, x, y, 1,5",
    "[('A', 'x', 1, 'B', False), Step(state='B', action='y', reward=2)]",
    'episode,step,state,action,reward,next_state,done,truncated\n1,0,"(0, 0)",a,1.5,B,0,0\n1,1,B,a,2,,1,0\n',
    "sep=;\r\nWeek 3;;\r\nEpisode;State;Reward\r\n1;A;1.000,5\r\n;;\r\n;B;(2)",
    '{"s": [0, 0], "a": "up", "r": 1, "done": false}\n{"s": 1, "a": 0, "r": 2, "done": true}@{"1": {"0": 2}}',
    '{"episodes": [{"states": ["A", "B"], "rewards": [1]}, {"steps": [{"state": 1, "reward": 2}]}]}',
    "--- Episode 1 ---\nStep 1: state=(0, 1), action='a', reward=1 | done: False\nt=2 s=B a=b r=2@,a,b\nB,,2",
    "   episode state action reward\n0  1  (2, 3) 0 1.0@defaultdict(<f>, {(2, 3): array([1.])})",
    "episode,state,action,reward\n1,0,0,1\n1,T,,\n2,(1, 2),0,3@[[1. 2.]\n [0. 0.]]",
    "γ = 1/2\n[A; x, 1, B; y, 2, C; …]@1) U(A)=2 2) Q(B,x)=nan, V(C)=0",
    "gamma,0.9\n| t | 0 | 1 | 2 |\n|-|-|\n| state | A | B | end |\n| reward | 1 | 2 | - |@s,u\nA,\nB,2",
    "seed,ep,s,a,r,sp,game_over,tide\n1,1,0,0,1,1,0,3\n1,1,1,0,2,2,1,3\n2,1,0,1,1,1,1,4@s,a0,a1\n1,3,1",
    '{"episode":[1,1],"s":[1,2],"r":[1,2],"done":[0,0]}\n{"episode":[1,2],"s":[1,2],"r":[1,2],"done":[1,1]}',
    "E1 = {A -x,1-> B --(y, 2)--> T}\n((0,0), →, -1)@A x=9, B y=2",
    "```\n[[{'state': (1, 2), 'reward': np.float64(1.0)}]]\n```@[[1.5]]",
]


def read(data, folder):
    episodes, _, answers = data.decode(errors="ignore").partition("@")
    with suppress(InputError):
        result = estimate(episodes, gamma=0.9)
        assert all(result.recorded.episodes())
        typeset.as_latex(worked_solution(result))
        replay_scenario(result.recorded, "fuzz", {})
        repr(check(result.recorded, answers, gamma=0.9))
    for algorithm, step_size in (("td", 0.5), ("sarsa", 0.5), ("q-learning", 0.5), ("model", None)):
        options = {
            "algorithm": algorithm,
            "step_size": step_size,
            "actions": None if algorithm == "td" else "seen",
        }
        with suppress(InputError):
            typeset.as_latex(worked_solution(estimate(episodes, initial=answers or None, **options)))
        with suppress(InputError):
            repr(check(episodes, answers, **options))
