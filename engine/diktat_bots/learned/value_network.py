"""Estimates each seat's win probability with the value network."""

from diktat_bots.learned.network import compute_softmax, load_network
from diktat_bots.learned.position_features import encode_position
from diktat_engine import View


def estimate_win_probabilities(view: View) -> list[float]:
    """Return each player's win probability. `view` must be omniscient. They sum to 1."""
    if view.winners:
        return [(player.seat in view.winners) / len(view.winners) for player in view.players]
    shared, rows = encode_position(view)
    return compute_softmax(load_network("value").score_rows(shared, rows))
