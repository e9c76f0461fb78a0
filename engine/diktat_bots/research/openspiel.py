"""Diktat as an OpenSpiel game. Importing this module registers it as `python_diktat`."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any, Final

from diktat_bots.research.extras import require_extra

with require_extra("openspiel"):
    import numpy as np
    import pyspiel

from diktat_bots.research.bounds import compute_max_game_length
from diktat_bots.research.encoding import DEFAULT_MAX_BID, Encoding
from diktat_bots.research.episode import Episode
from diktat_bots.research.view_text import format_view
from diktat_engine import (
    MAX_PLAYERS,
    MIN_PLAYERS,
    OMNISCIENT,
    Choices,
    DiktatError,
    Match,
    Rules,
    Setup,
    SetupError,
    View,
    checked_seats,
)

__all__ = ["DiktatGame", "DiktatState", "Encoding"]

_UNSET_RULE_OPTIONS: Final = {
    option: False if isinstance(default, bool) else -1
    for option, default in Rules()._asdict().items()
    if option != "trading"
}
"""OpenSpiel requires a value for every parameter. These sentinels keep the pack's rule option."""

_DEFAULTS: Final = {
    "players": 4,
    "pack": "velvet",
    "factions": "",
    "max_bid": DEFAULT_MAX_BID,
    **_UNSET_RULE_OPTIONS,
}
_GAME_TYPE: Final = pyspiel.GameType(
    short_name="python_diktat",
    long_name="Diktat",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=MIN_PLAYERS,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_DEFAULTS,
)


class DiktatGame(pyspiel.Game):  # type: ignore[misc]
    """The OpenSpiel game. Create it with `pyspiel.load_game("python_diktat", parameters)`."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        """Take `players`, `pack`, `factions`, `max_bid` and rule options from `params`."""
        parameters: dict[str, Any] = {**_DEFAULTS, **(params or {})}
        options = {
            name: parameters[name]
            for name, unset in _UNSET_RULE_OPTIONS.items()
            if parameters[name] != unset
        }
        encoding = Encoding(
            parameters["players"], parameters["pack"], options, parameters["max_bid"]
        )
        pack, players = encoding.pack, encoding.players
        factions = tuple(parameters["factions"].split())
        if factions and len(checked_seats(pack, factions)) != players:
            raise SetupError(f"factions must have {players} items, got {len(factions)}.")
        info = pyspiel.GameInfo(
            num_distinct_actions=len(encoding.step_names),
            max_chance_outcomes=len(pack.factions) + len(pack.cards),
            num_players=players,
            min_utility=-1 / players,
            max_utility=1 - 1 / players,
            utility_sum=0.0,
            max_game_length=compute_max_game_length(pack, encoding.rules, players),
        )
        super().__init__(_GAME_TYPE, info, parameters)
        self.encoding = encoding
        """The game's `Encoding`."""
        self._factions = factions

    def new_initial_state(self) -> DiktatState:
        """Return the state before the first chance node."""
        return DiktatState(self, self._factions)

    def max_chance_nodes_in_history(self) -> int:
        """Return the number of factions and cards that chance can draw."""
        return self.encoding.players + _count_cards_in_play(self.encoding.rules)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> _Observer:
        """Return an observer of one player's public and private information."""
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        is_single_player = (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        if params or not is_single_player:
            raise DiktatError(
                "iig_obs_type must select public and single-player private information, "
                "and params must be empty."
            )
        return _Observer(self.encoding, kind.perfect_recall)

    def __reduce__(self) -> tuple[Any, ...]:
        return DiktatGame, (self.get_parameters(),)


class DiktatState(pyspiel.State):  # type: ignore[misc]
    """An OpenSpiel state.

    Chance draws the factions and then the whole deck before the first move.
    """

    def __init__(self, game: DiktatGame, factions: tuple[str, ...]) -> None:
        """Create the initial state of `game`. If `factions` is empty, chance draws them."""
        super().__init__(game)
        self._encoding = game.encoding
        self._seats = factions
        self._deck: tuple[int, ...] = ()
        self._episode: Episode | None = None

    def current_player(self) -> int:
        """Return the index of the player to move, or OpenSpiel's chance or terminal ID."""
        if self._episode is None:
            return int(pyspiel.PlayerId.CHANCE)
        mover = self._episode.mover
        return int(pyspiel.PlayerId.TERMINAL) if mover is None else mover

    def is_terminal(self) -> bool:
        """Return whether the game is over."""
        return self._episode is not None and self._episode.match.over

    def returns(self) -> list[float]:
        """Return each player's share of the win minus 1/players, or zeros before the end."""
        return self._episode.get_returns() if self._episode else [0.0] * self._encoding.players

    def chance_outcomes(self) -> list[tuple[int, float]]:
        """Return `(action, probability)` for each faction or card that chance can draw next."""
        kind = str if len(self._seats) < self._encoding.players else int
        drawn = {*self._seats, *self._deck}
        items = enumerate(self._list_chance_items())
        remaining = [
            number for number, item in items if isinstance(item, kind) and item not in drawn
        ]
        return [(number, 1 / len(remaining)) for number in remaining]

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> DiktatState:
        """Return a state sampled from `player`'s information set. It has no `history()`."""
        rng = Random(sampler())
        sample = DiktatState(self.get_game(), self._seats)
        if self._episode is not None:
            sample._episode = self._episode.resample(player, rng)
        else:
            sample._deck = tuple(rng.sample([*self._encoding.pack.card_by_number], len(self._deck)))
        return sample

    def view(self, player: int) -> View:
        """Return the view from which `player`'s observation is encoded."""
        return self._require_episode().get_view(player)

    def choices(self, player: int) -> Choices:
        """Return the legal choices of `player`, who must be the current player."""
        return self._require_episode().match.choices(self._seats[player])

    def _legal_actions(self, player: int) -> list[int]:
        return self._require_episode().get_legal_steps(player)

    def _apply_action(self, action: int) -> None:
        if self._episode is not None:
            if self._episode.match.over:
                raise DiktatError(f"Cannot apply action {action}: the state is terminal.")
            self._episode.step(action)
            return
        if action not in dict(self.chance_outcomes()):
            raise DiktatError(f"action must be in chance_outcomes(), got {action}.")
        item, encoding = self._list_chance_items()[action], self._encoding
        if isinstance(item, str):
            self._seats += (item,)
        else:
            self._deck += (item,)
        if len(self._deck) == _count_cards_in_play(encoding.rules):
            setup = Setup(encoding.pack, self._seats, self._deck, encoding.rules)
            self._episode = Episode(encoding, Match.begin(setup, narrated=True))

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.CHANCE:
            return f"draw {self._list_chance_items()[action]}"
        return self._encoding.step_names[action]

    def _list_chance_items(self) -> list[str | int]:
        """List the faction IDs and card numbers, indexed by chance action."""
        return [*self._encoding.pack.faction_by_id, *self._encoding.pack.card_by_number]

    def _require_episode(self) -> Episode:
        if self._episode is None:
            raise DiktatError("The game has not started: the state is still a chance node.")
        return self._episode

    def __str__(self) -> str:
        if (episode := self._episode) is None:
            return f"factions: {self._seats}\ndeck: {self._deck}"
        text = format_view(episode.match.view(OMNISCIENT), episode.get_team(episode.mover or 0))
        return f"{text}\ndeck: {episode.match.setup.deck}"


class _Observer:
    """An OpenSpiel observer. With perfect recall it has only text: the view, then all events."""

    def __init__(self, encoding: Encoding, perfect_recall: bool) -> None:
        self._perfect_recall = perfect_recall
        self.tensor = None if perfect_recall else np.zeros(encoding.size, np.float32)
        self.dict = {} if self.tensor is None else encoding.parts(self.tensor)

    def set_from(self, state: DiktatState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = state._episode.observe(player) if state._episode else 0

    def string_from(self, state: DiktatState, player: int) -> str:
        if (episode := state._episode) is None:
            return f"player: {player}\nfactions: {state._seats}\ncards drawn: {len(state._deck)}"
        history = episode.get_event_history(player) if self._perfect_recall else ()
        text = format_view(episode.get_view(player), episode.get_team(player))
        return "\n".join([text, *map(repr, history)])


def _count_cards_in_play(rules: Rules) -> int:
    return rules.cycles * (rules.face_up_cards + 1)


pyspiel.register_game(_GAME_TYPE, DiktatGame)
