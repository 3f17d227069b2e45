"""Tells the sentences of a pasted exercise from its episodes, and finds the methods that they ask for."""

import re

_PART = r"exercise|question|problem|task|part|episodes?|steps?|chapter|section|lecture"
# Digits in names, as in V(s1) and TD(0), and numbers that count or refer to something.
_NO_REWARD = re.compile(
    rf"""\b(?:V|Q|TD)[^\s(]{{0,4}}\([^()]{{0,40}}\)
    |\b(?:{_PART})\s\d[\d.]{{0,9}}(?:\sand\s\d{{1,9}})?
    |\b\d{{1,9}}[ -](?:{_PART}|points?|pts|marks?|decimals?|digits?|states|actions|trajectories)\b
    |\b[^\W\d]\w{{0,99}}""",
    re.IGNORECASE | re.VERBOSE,
)
_PART_OF_A_STEP = re.compile(r"[\d→⇒⟶\t]|->|--|\.\.\.|…")
_LEAD = re.compile(
    r"(?:compute|calculate|estimate|find|give|show|state|use|apply|consider|assume|suppose|repeat|explain"
    r"|what|which|how|why) \S",
    re.IGNORECASE,
)
_THREE_WORDS = re.compile(r"(?<!\S)[^\s,]{1,99} [^\s,]{1,99} [^\s,]")
_LONGEST, _LEAST_WORDS_WITHOUT_A_STOP = 2000, 7
_METHODS = {
    ("visits", "first"): r"first[- ]visits?",
    ("visits", "every"): r"every[- ]visits?",
    ("algorithm", "monte-carlo"): r"monte[- ]carlo|MC",
    ("algorithm", "td"): r"TD|temporal[- ]differences?",
    ("algorithm", "sarsa"): r"(?<!expected )sarsa",
    ("algorithm", "expected-sarsa"): r"expected sarsa",
    ("algorithm", "q-learning"): r"Q[- ]learning",
}


def is_sentence(line: str, has_stop: bool) -> bool:
    """Whether it reads as prose and holds nothing that could be a reward."""
    if len(line) > _LONGEST or _PART_OF_A_STEP.search(_NO_REWARD.sub("", line)):
        return False
    words = len(line.split())
    is_long = words >= _LEAST_WORDS_WITHOUT_A_STOP and words > 4 * line.count(",")
    return bool(_LEAD.match(line) or (_THREE_WORDS.search(line) and (has_stop or is_long)))


def methods_named(text: str) -> list[tuple[str, str]]:
    """Each as an option and its value."""
    return [it for it, words in _METHODS.items() if re.search(rf"\b(?:{words})\b", text, re.IGNORECASE)]
