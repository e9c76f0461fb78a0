"""The learned policy: a probability for each candidate move."""

from random import Random
from typing import Final

from diktat_bots.evaluation.board import BoardEvaluation
from diktat_bots.evaluation.scored_action import ScoredAction
from diktat_bots.learned.candidates import generate_escorted_teams, generate_moves
from diktat_bots.learned.move_features import MoveEncoder
from diktat_bots.learned.network import Network, compute_softmax
from diktat_bots.learned.view_features import ViewEncoder
from diktat_engine import Action, Choices, Send, View, shuffle


class PolicyDecision:
    """The features and the sampled result of one decision, recorded for training."""

    def __init__(self, shared: bytes, rows: bytes, chosen_index: int, probability: float) -> None:
        self.shared: Final = shared
        self.rows: Final = rows
        self.chosen_index: Final = chosen_index
        self.probability: Final = probability


class MovePolicy:
    """The policy network applied to one view."""

    def __init__(self, network: Network, view: View, rng: Random) -> None:
        self._network: Final = network
        self._board: Final = BoardEvaluation(view)
        self._rng: Final = rng
        self._move_encoder: MoveEncoder | None = None
        self._shared_features = b""
        self.decisions: Final[list[PolicyDecision]] = []

    def sample_action(self, choices: Choices) -> Action:
        return self.complete_action(
            self._sample_candidate(generate_moves(self._board, choices, self._rng), False)
        )

    def rank_moves(self, choices: Choices) -> list[ScoredAction]:
        """Return moves scored by probability, highest first. Each still needs `complete_action`."""
        candidates = generate_moves(self._board, choices, self._rng)
        probabilities = (
            self._compute_probabilities(self._encode_candidates(candidates, False))
            if len(candidates) > 1
            else [1.0]
        )
        scored = [
            ScoredAction(candidate.action, probabilities[index])
            for index, candidate in enumerate(candidates)
        ]
        return sorted(scored, key=lambda candidate: -candidate.score)

    def complete_action(self, action: Action) -> Action:
        """Sample an escort for a team and shuffle it. Return other actions unchanged."""
        if not isinstance(action, Send):
            return action
        send = self._sample_candidate(generate_escorted_teams(self._board.screen, action), True)
        assert isinstance(send, Send)
        agents = list(send.team)
        shuffle(agents, self._rng)
        return Send(send.sector, "".join(agents))

    def _sample_candidate(self, candidates: list[ScoredAction], has_escort: bool) -> Action:
        if len(candidates) == 1:
            return candidates[0].action
        rows = self._encode_candidates(candidates, has_escort)
        probabilities, random_value, chosen_index = (
            self._compute_probabilities(rows),
            self._rng.random(),
            0,
        )
        while chosen_index < len(candidates) - 1 and random_value >= probabilities[chosen_index]:
            random_value -= probabilities[chosen_index]
            chosen_index += 1
        self.decisions.append(
            PolicyDecision(self._shared_features, rows, chosen_index, probabilities[chosen_index])
        )
        return candidates[chosen_index].action

    def _encode_candidates(self, candidates: list[ScoredAction], has_escort: bool) -> bytes:
        if self._move_encoder is None:
            view_encoder = ViewEncoder(self._board)
            self._move_encoder, self._shared_features = (
                MoveEncoder(view_encoder),
                view_encoder.encode_shared(),
            )
        return self._move_encoder.encode_moves(candidates, has_escort)

    def _compute_probabilities(self, rows: bytes) -> list[float]:
        return compute_softmax(self._network.score_rows(self._shared_features, rows))
