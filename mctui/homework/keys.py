"""What a value belongs to: a state and an action for Q, or a state alone for V."""

Key = tuple[str, str | None]  # a pair, or a state and None


def typed_name(key: Key) -> str:
    return key[0] if key[1] is None else f"{key[0]} {key[1]}"


def label(key: Key) -> str:
    return f"V({key[0]})" if key[1] is None else f"Q({key[0]}, {key[1]})"
