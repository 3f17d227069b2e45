"""One entry of a table, with what its step size depends on."""

from mctui.homework.working.numbers import Number


class RunningValue:
    __slots__ = ("n", "sign", "sign_changes", "total", "value")

    def __init__(self, value: Number) -> None:
        self.value, self.total = value, 0
        self.n = self.sign = self.sign_changes = 0

    def step_size(self, rule: Number, one: Number) -> Number:
        """`rule` is a number, "mean" or "adaptive". `one` is 1 as a Fraction or as a float."""
        if isinstance(rule, str):
            return one / (self.n if rule == "mean" else 1 + self.sign_changes)
        return rule

    def visit(self, error: Number, rule: Number, one: Number) -> Number:
        """Adds 1 to N, and returns the step size for this visit."""
        self.n += 1
        rate = self.step_size(rule, one)
        if self.n > 1 and error != 0:
            sign = 1 if error > 0 else -1
            self.sign_changes += sign == -self.sign
            self.sign = sign
        return rate
