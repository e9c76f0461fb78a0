"""Formats a match review: each seat's win probability over time, and the costliest moves."""

from collections.abc import Iterator, Sequence
from typing import Final

from diktat_bots import Review
from diktat_engine import SPECTATOR, Action, Match, Setup

_COLUMNS: Final = 54
_ROWS: Final = 3
_LABEL_WIDTH: Final = 14
_BLOCKS: Final = " ▁▂▃▄▅▆▇█"
_ASCII_BLOCKS: Final = " __..::##"


def format_review(
    setup: Setup, actions: Sequence[tuple[str, Action]], review: Review, encoding: str
) -> Iterator[str]:
    """Format a match review as lines of at most 80 columns."""
    blocks = (
        _BLOCKS
        if "?" not in _BLOCKS.encode(encoding, "replace").decode(encoding)
        else _ASCII_BLOCKS
    )
    cycles = _list_cycles(setup, actions)
    action_numbers = [round(column * len(actions) / (_COLUMNS - 1)) for column in range(_COLUMNS)]
    yield "Odds of winning, from 0 to 100%, for a judge who sees every secret:"
    for seat_index, seat in enumerate(setup.seats):
        probabilities = [review.odds[number][seat_index] for number in action_numbers]
        for row in reversed(range(_ROWS)):
            bars = "".join(
                blocks[_get_bar_height(probability, row)] for probability in probabilities
            )
            label, end = ("", "") if row else (seat[:_LABEL_WIDTH], f" {probabilities[-1]:4.0%}")
            yield f"{label:<{_LABEL_WIDTH}} |{bars}|{end}"
    starts = {cycles.index(cycle): str(cycle) for cycle in reversed(cycles)}
    yield _format_axis("cycle", starts, len(actions))
    if not review.costly_moves:
        yield from ("", "No move cost much.")
        return
    ranked = list(enumerate(review.costly_moves, 1))
    yield _format_axis(
        "costly move", {move.number: str(rank) for rank, move in ranked}, len(actions)
    )
    yield from ("", "The moves that cost most, by what their player knew then:")
    for rank, move in ranked:
        when = f"Cycle {cycles[move.number - 1]}, action {move.number}"
        yield f"{rank}. {when}: {move.seat} {move.action}"
        yield f"   Cost: {move.cost:.0%} of a win. Better: {move.better}"


def _get_bar_height(probability: float, row: int) -> int:
    """Return the index in `_BLOCKS` of the bar for `probability` in `row`."""
    full = len(_BLOCKS) - 1
    return min(max(round(probability * _ROWS * full) - row * full, 0), full)


def _format_axis(label: str, marks: dict[int, str], action_count: int) -> str:
    """Format an axis with each of `marks` at its action's column, or at the next free one."""
    line = ""
    for number, mark in sorted(marks.items()):
        line = line.ljust(round(number * (_COLUMNS - 1) / max(action_count, 1))) + mark
    return f"{label:<{_LABEL_WIDTH}}  {line[: _COLUMNS + 8]}"


def _list_cycles(setup: Setup, actions: Sequence[tuple[str, Action]]) -> list[int]:
    """Return the cycle number at the start and after each action."""
    match = Match.begin(setup)
    cycles = [match.view(SPECTATOR).cycle]
    for seat, action in actions:
        match.apply(seat, action)
        cycles.append(match.view(SPECTATOR).cycle)
    return cycles
