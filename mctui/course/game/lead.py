"""How clearly the best action is ahead, judged from the returns alone."""

import math

import numpy as np

from mctui.engine.learner import Learner
from mctui.engine.model import Floats


def pooled_errors(learner: Learner) -> Floats:
    """Each Q's standard error. The variance is pooled, as two equal returns would else give an error of 0."""
    pairs = learner.memory.pairs
    freedom = np.maximum(pairs["n"] - 1, 0).sum()
    variance = pairs["m2"].sum() / freedom if freedom else math.nan
    errors: Floats = np.sqrt(variance / np.where(pairs["n"] > 0, pairs["n"], np.nan))
    return errors


def lead_of(learner: Learner) -> float:
    """The least gap between a start's best action and a rival, in standard errors. 0 if one is untried."""
    model, errors = learner.model, pooled_errors(learner)
    q, leads = learner.estimates.q_array, [math.inf]
    for state in model.next_state[model.start_outcomes].tolist():
        pairs = model.pairs_of(state) if state >= 0 else ()
        if np.isnan(errors[list(pairs)]).any():
            return 0.0
        ranked = sorted(pairs, key=lambda pair: -q[pair])
        for rival in ranked[1:]:
            gap, error = q[ranked[0]] - q[rival], math.hypot(errors[ranked[0]], errors[rival])
            leads.append(float(gap / error) if error else math.inf if gap else 0.0)
    return min(leads)
