"""Notes where each episode of a round went, for engine/rounds/ to read when the round ends."""

from mctui.engine.kernel.layout import END, EVALUATION_ROUND, SEARCH_ROUND, Memory, Record, Rules, Tape, U


def tally_episode(rules: Rules, memory: Memory, tape: Tape, last_state: int) -> None:
    clock = memory.clock[0]
    if last_state != END:
        memory.round.tallies[U(last_state)]["cuts"] += 1
    if rules.round_kind == SEARCH_ROUND and last_state == END:
        for t in range(clock["begin"], clock["end"]):
            tally = tally_at(memory, tape, t)
            if tally["distance"] == 0 or clock["end"] - t < tally["distance"]:
                tally["distance"], tally["way_out"] = clock["end"] - t, tape.path[U(t)]["pair"]
    if rules.round_kind == EVALUATION_ROUND and clock["episodes"] < memory.round.start_ends[0]:
        tally_at(memory, tape, clock["begin"])["starts"] += 1
        discount = 1.0
        for t in range(clock["begin"], clock["end"]):
            tally_at(memory, tape, t)["occupancy"] += discount
            discount = discount * rules.gamma if discount > 1e-30 else 0.0  # tiny floats are slow


def tally_at(memory: Memory, tape: Tape, t: int) -> Record:
    return memory.round.tallies[memory.pairs[tape.path[U(t)]["pair"]]["state"]]
