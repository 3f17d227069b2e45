"""A puzzle's rules, paths and updates in words."""

from mctui.course.puzzles.board import ARROWS, END, TIE, Path, Position, PuzzleBoard
from mctui.course.puzzles.turns import RecordUpdate, Turn
from mctui.notation import brief, signed


def number(value: float, decimals: int = 2) -> str:
    return brief(round(value, decimals) + 0.0, 6)


def rules(board: PuzzleBoard) -> list[str]:
    return [
        f"step to a room {signed(board.step_reward)}",
        *[f"γ {brief(board.gamma)}"] * (board.gamma < 1),
        *["every visit"] * (board.visits == "every"),
        *([f"step size {brief(board.step_size)}"] if board.step_size else []),
    ]


def rules_in_full(board: PuzzleBoard) -> str:
    steps = f"pays {signed(board.step_reward)}" if board.step_reward else "is free"
    discount = f"A reward is multiplied by γ = {brief(board.gamma)} for each step before it. "
    visits = "Every visit counts. " if board.visits == "every" else ""
    if board.step_size:
        learning = f"Q moves {brief(board.step_size)} of the way to each new return."
    else:
        learning = "Q is the mean of the returns."
    return f"A step into a room {steps}. {discount * (board.gamma < 1)}{visits}{learning}"


def path_text(board: PuzzleBoard, path: Path) -> str:
    """Such as `A → B ↓ +10`."""
    actions = [board.actions[action] for action in path]
    steps, last = "".join(f"{board.names[it.room]} {ARROWS[it.direction]} " for it in actions), actions[-1]
    return steps + (signed(last.reward) if last.to == END else f"{board.names[last.to]}, cut")


def route_text(board: PuzzleBoard, position: Position) -> str:
    route = board.route(position.arrows)
    now = f"returns {number(board.returns(route)[0])}" if board.ends(route) else "never ends"
    return f"The route from S {now}. The best route returns {number(board.best_return)}."


def working(board: PuzzleBoard, update: RecordUpdate) -> str:
    """The sum that gives the new Q."""
    (q, n), g, result = update.before, update.g, number(update.after.q)
    if board.step_size:
        return f"{number(q)} + {brief(board.step_size)} × ({number(g)} {_term(-q)}) = {result}"
    return f"({number(q)}×{n} {_term(g)}) / {n + 1} = {result}" if n else f"first return: {result}"


def turn_text(board: PuzzleBoard, turn: Turn) -> str:
    """What the first step learned, and which arrows turned."""
    first = next(it for it in turn.updates if it.t == 0)
    label, g = board.label(first.action), number(first.g)
    cut = "" if board.ends(turn.path) else f"The episode was cut after {board.max_steps} steps. "
    if first.before.n or board.step_size:
        learned = f"{label} got the return {g}, so its Q is {working(board, first)}."
    else:
        learned = f"{label} got its first return, so its Q is {g}."
    return f"{cut}{learned} {_arrows_text(board, turn)}"


def _arrows_text(board: PuzzleBoard, turn: Turn) -> str:
    after, sentences = turn.after, []
    if turned := [board.label(after.arrows[room]) for room in turn.turned_rooms]:
        sentences.append(f"New arrow{'s' * (len(turned) > 1)}: {', '.join(turned)}.")
    for room in dict.fromkeys(board.actions[action].room for action in turn.path):
        arrow = after.arrows[room]
        rivals = [after.records[it] for it in board.actions_in[room] if it != arrow]
        if any(it.n and abs(it.q - after.records[arrow].q) < TIE for it in rivals):
            rule = "the first clockwise from up wins" if room in turn.turned_rooms else "the arrow stays"
            sentences.append(f"{board.names[room]} has a tie, so {rule}.")
    return " ".join(sentences) or "No arrow turns."


def _term(value: float) -> str:
    return f"{'−' if round(value, 2) < 0 else '+'} {number(abs(value))}"
