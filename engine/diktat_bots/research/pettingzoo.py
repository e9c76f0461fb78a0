"""Diktat as a turn-based (AEC) PettingZoo environment."""

import operator
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any, ClassVar, Final, SupportsIndex

from diktat_bots.research.extras import require_extra

with require_extra("pettingzoo"):
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv

from diktat_bots.research.encoding import DEFAULT_MAX_BID, Encoding, PackSource
from diktat_bots.research.episode import Episode
from diktat_bots.research.view_text import format_view
from diktat_engine import (
    SPECTATOR,
    Choices,
    DiktatError,
    Match,
    Setup,
    SetupError,
    View,
    checked_seats,
    shuffled_deck,
)
from diktat_engine.records import write_record

__all__ = ["DiktatEnv", "Encoding", "env"]

_MAX_FLOAT32: Final = float(np.finfo(np.float32).max)


class DiktatEnv(AECEnv):  # type: ignore[misc]
    """An AEC environment whose agents are `player_0`, `player_1` and so on, clockwise.

    Each game draws its deck and, unless `factions` names one for each player, its factions.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "diktat_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }
    """PettingZoo's metadata: the name and the render modes."""

    def __init__(
        self,
        players: int = 4,
        *,
        pack: PackSource = "velvet",
        rules: Mapping[str, object] | None = None,
        factions: Sequence[str] = (),
        max_bid: int = DEFAULT_MAX_BID,
        render_mode: str | None = None,
    ) -> None:
        """Create the environment. docs/research.md describes the arguments."""
        super().__init__()
        self.encoding = Encoding(players, pack, rules, max_bid)
        """The environment's `Encoding`."""
        if factions and len(checked_seats(self.encoding.pack, factions)) != players:
            raise SetupError(f"factions must have {players} items, got {len(factions)}.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise SetupError(f"render_mode must be 'ansi', 'human' or None, got {render_mode!r}.")
        self.render_mode = render_mode
        """`"ansi"`, `"human"` or `None`."""
        self.possible_agents = [f"player_{number}" for number in range(players)]
        """The names of all agents, clockwise."""
        self.agents: list[str] = []
        """The agents that are still in the current game."""
        steps = len(self.encoding.step_names)
        self.action_spaces = {agent: spaces.Discrete(steps) for agent in self.possible_agents}
        """Each agent's action space, by name."""
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, _MAX_FLOAT32, (self.encoding.size,), np.float32),
                action_mask=spaces.Box(0, 1, (steps,), np.int8),
            )
            for agent in self.possible_agents
        }
        """Each agent's observation space, by name."""
        self._factions = tuple(factions)
        self._rng = Random()
        self._current_episode: Episode | None = None

    def observation_space(self, agent: str) -> spaces.Dict:
        """Return the space of `agent`'s `observation` and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        """Return the space of `agent`'s step numbers."""
        return self.action_spaces[agent]

    def reset(self, seed: SupportsIndex | None = None, options: object = None) -> None:
        """Start a new game. `seed` also determines the games of later resets without a seed."""
        if seed is not None:
            self._rng = Random(operator.index(seed))
        encoding, rng = self.encoding, self._rng
        drawn = sorted(encoding.pack.faction_by_id, key=lambda _: rng.random())[: encoding.players]
        deck = shuffled_deck(encoding.pack, rng)
        setup = Setup(encoding.pack, self._factions or drawn, deck, encoding.rules)
        self._current_episode = Episode(encoding, Match.begin(setup))
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {
            agent: {"faction": seat} for agent, seat in zip(self.agents, setup.seats, strict=True)
        }
        self.agent_selection = self.agents[self._current_episode.mover or 0]
        self._update_rewards()

    def step(self, action: SupportsIndex | None) -> None:
        """Apply the step `action`. If it is masked, raise `DiktatError` and change nothing."""
        if self._episode.match.over:
            if not self.agents:
                raise DiktatError("The game is over: call reset().")
            self._was_dead_step(action)
        elif action is None:
            raise DiktatError(
                f"action must not be None: agent {self.agent_selection!r} is not terminated."
            )
        else:
            self._episode.step(operator.index(action))
            self._select_next_agent()
            if self.render_mode == "human":
                self.render()

    def observe(self, agent: str) -> dict[str, Any]:
        """Return `agent`'s `observation` and `action_mask`."""
        player = self.possible_agents.index(agent)
        return {
            "observation": self._episode.observe(player),
            "action_mask": self.encoding.mask(self._episode.get_legal_steps(player)),
        }

    def view(self, agent: str) -> View:
        """Return the view from which `agent`'s observation is encoded."""
        return self._episode.get_view(self.possible_agents.index(agent))

    def choices(self, agent: str) -> Choices:
        """Return the legal choices of `agent`, which must be the selected agent."""
        match = self._episode.match
        return match.choices(match.setup.seats[self.possible_agents.index(agent)])

    def record(self) -> str:
        """Return the game's record so far, including hidden state, for `diktat replay`."""
        return write_record(self._episode.match.setup, self._episode.actions)

    def render(self) -> str | None:
        """Return the spectator's view as text, or print it if `render_mode` is `"human"`."""
        text = format_view(self._episode.match.view(SPECTATOR))
        if self.render_mode == "human":
            print(text, end="\n\n")
            return None
        return text

    def close(self) -> None:
        """Do nothing: the environment holds no resources."""

    @property
    def _episode(self) -> Episode:
        if self._current_episode is None:
            raise DiktatError("There is no game yet: call reset().")
        return self._current_episode

    def _select_next_agent(self) -> None:
        mover = self._episode.mover
        self.agent_selection = self.agents[mover or 0]
        if mover is None:
            self._update_rewards()

    def _update_rewards(self) -> None:
        """Update rewards and terminations, which change only when a game starts or ends."""
        episode = self._episode
        self.terminations = dict.fromkeys(self.agents, episode.match.over)
        self.rewards = dict(zip(self.agents, episode.get_returns(), strict=True))
        self._accumulate_rewards()


env: Final = DiktatEnv
"""An alias of `DiktatEnv`, following PettingZoo's convention."""
