"""Students who fill in their sheets from the text alone, by the textbook's definitions."""

import re
from statistics import mean

_NAME = r"\([^()]*\)|[^,()]+"


def episodes_on(sheet):
    """Each as a list of (state, action, reward), with the names as the sheet writes them."""
    step = re.compile(rf"\(({_NAME}), ({_NAME}), ([^,()]+)\)")
    return [
        [(state, action, float(reward.replace("−", "-"))) for state, action, reward in step.findall(line)]
        for line in sheet.splitlines()
        if line.startswith("Episode ")
    ]


def labels_on(sheet):
    return re.findall(r"(?m)^\[\d+\] (.*) = _+$", sheet)


def monte_carlo(sheet, mistake="", slip=None):
    """The answers in order. `slip` is an episode and a step whose return comes out 10 too high."""
    gamma = 1 if mistake == "no-discount" else float(re.search(r"γ = ([\d.]+)\. ", sheet)[1])
    answers, returns = {}, {}
    for number, steps in enumerate(episodes_on(sheet), 1):
        g, seen = 0, {}
        for t, (state, action, reward) in reversed(list(enumerate(steps))):
            later, g = g, reward + gamma * g + 10 * (slip == (number, t))
            used = {"reward-shift": later, "discount-from-start": gamma**t * g}.get(mistake, g)
            answers[f"episode {number}, G{t}"] = used
            seen.setdefault((state, action), []).insert(0, used)
        for pair, gs in seen.items():
            kept = {"last-visit": gs[-1:], "every-visit": gs}.get(mistake, gs[:1])
            returns.setdefault(("first", *pair), []).extend(kept)
            returns.setdefault(("every", *pair), []).extend(gs[:1] if mistake == "first-visit" else gs)
    q = {key: (sum if mistake == "sum-not-mean" else mean)(gs) for key, gs in returns.items()}
    answers |= {f"{rule}-visit Q({state}, {action})": value for (rule, state, action), value in q.items()}
    return _in_order(sheet, answers, {key[1:]: value for key, value in q.items() if key[0] == "first"})


def one_step(sheet, algorithm, slip=None):
    """Sarsa, Q-learning in a grid, or TD(0), with the step size 0.5."""
    gamma, answers, q = float(re.search(r"γ = ([\d.]+)\. ", sheet)[1]), {}, {}
    for number, steps in enumerate(episodes_on(sheet), 1):
        keys = [step[: 1 if algorithm == "td" else 2] for step in steps]
        for t, (key, following) in enumerate(zip(keys, [*keys[1:], None], strict=True)):
            onward = q.get(following, 0)
            if algorithm == "q-learning" and following:
                onward = max(q.get((following[0], action), 0) for action in ("up", "right", "down", "left"))
            q[key] = (q.get(key, 0) + steps[t][2] + gamma * onward) / 2 + 10 * (slip == (number, t))
            answers[f"episode {number}, step {t}, new {'VQ'[len(key) - 1]}({', '.join(key)})"] = q[key]
    return _in_order(sheet, answers, q)


def _in_order(sheet, answers, q):
    for key in sorted(q, key=q.get):
        answers[f"greedy action in {key[0]}"] = key[-1]
    return [answers[label] for label in labels_on(sheet)]


def filled(sheet, answers, style="{:.3f}"):
    texts = iter(answer if isinstance(answer, str) else style.format(answer) for answer in answers)
    return re.sub(r"(?m)_+$", lambda _: next(texts), sheet)
