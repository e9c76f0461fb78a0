"""Numeric actions and observations, shared by both adapters and the policies trained on them."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Final, Self

import numpy as np
from numpy.typing import NDArray

from diktat_bots.bot import Bot
from diktat_bots.research.bounds import compute_max_stack_height
from diktat_bots.research.observation import Floats, ObservationEncoder, Parts
from diktat_bots.research.steps import StepTable
from diktat_engine import (
    Action,
    Choices,
    DiktatError,
    SetupError,
    View,
    check_player_count,
    rules_for,
)
from diktat_engine.packs import Pack, load_pack

__all__ = ["Encoding"]

DEFAULT_MAX_BID: Final = 30
MAX_BID_LIMIT: Final = 10_000
MAX_OBSERVATION_SIZE: Final = 2**22

type Mask = NDArray[np.int8]
type PackSource = Pack | str | os.PathLike[str]


class Encoding:
    """The steps and observations for one pack, player count and set of rule options.

    In each method, `team` is the agents that the seat has added to its unsent team, top first.
    """

    def __init__(
        self,
        players: int = 4,
        pack: PackSource = "velvet",
        rules: Mapping[str, object] | None = None,
        max_bid: int = DEFAULT_MAX_BID,
    ) -> None:
        """Build the encoding. `rules` overrides rule options, and `max_bid` is the highest bid.

        Raise `SetupError` if trading is on or an argument is out of range.
        """
        options = {"trading": False, **(rules or {})}
        self.players = players
        """The number of players."""
        self.pack = pack if isinstance(pack, Pack) else load_pack(pack)
        """The content pack."""
        self.rules = rules_for(self.pack, options)
        """The effective rule options, with trading off."""
        self.max_bid = max_bid
        """The highest bid that has a step number."""
        check_player_count(self.pack, players)
        if self.rules.trading:
            raise SetupError("The rule option trading must be false: trades have no step numbers.")
        if not 0 <= max_bid <= MAX_BID_LIMIT:
            raise SetupError(f"max_bid must be from 0 to {MAX_BID_LIMIT:,}, got {max_bid}.")
        height = compute_max_stack_height(self.pack, players)
        self._observation_encoder = ObservationEncoder(self.pack, self.rules, players, height)
        self.size = self._observation_encoder.size
        """The length of an observation."""
        if self.size > MAX_OBSERVATION_SIZE:
            raise SetupError(
                f"An observation would have {self.size:,} numbers, and the limit is "
                f"{MAX_OBSERVATION_SIZE:,}. Lower stacks_per_sector."
            )
        self._step_table = StepTable(self.pack, self.rules, players, height, max_bid)
        self.step_names = self._step_table.names
        """The name of each step, indexed by step number."""

    def observe(self, view: View, team: str = "") -> Floats:
        """Encode `view` as a flat `float32` array of length `size`."""
        return self._observation_encoder.encode(view, team)

    def parts(self, observation: Floats) -> Parts:
        """Return the parts of `observation` by name, as shaped views of the same memory."""
        return self._observation_encoder.split_parts(observation)

    def legal_steps(self, view: View, choices: Choices, team: str = "") -> list[int]:
        """Return the numbers of the legal steps, in ascending order."""
        return self._step_table.get_legal_steps(view, choices, team)

    def mask(self, steps: list[int]) -> Mask:
        """Return an `int8` array with 1 at each of `steps`, and 0 elsewhere."""
        mask = np.zeros(len(self.step_names), np.int8)
        flags = mask.data
        for step in steps:
            flags[step] = 1
        return mask

    def take(self, view: View, choices: Choices, team: str, step: int) -> tuple[str, Action | None]:
        """Return the team after `step`, and the action that it completes or `None`.

        Raise `DiktatError` if `step` is not legal.
        """
        return self.take_legal_step(self.legal_steps(view, choices, team), view, team, step)

    def take_legal_step(
        self, legal: list[int], view: View, team: str, step: int
    ) -> tuple[str, Action | None]:
        """Do as `take`, given the result of `legal_steps` as `legal`."""
        if step not in legal:
            known = step in range(len(self.step_names))
            name = f" ({self.step_names[step]})" if known else ""
            raise DiktatError(f"Step {step}{name} is not legal now: see the action mask.")
        return self._step_table.apply_step(view, team, step)

    def steps_of(self, view: View, action: Action) -> list[int]:
        """Return the steps that play `action`. A bid above `max_bid` is capped."""
        return self._step_table.encode_action(view, action)

    def bot(self, policy: Callable[[Floats, Mask], int]) -> Bot:
        """Wrap `policy(observation, mask) -> step` as a bot for a simulation, arena or server."""
        return partial(self._choose_action, policy)

    def _choose_action(
        self, policy: Callable[[Floats, Mask], int], view: View, choices: Choices
    ) -> Action:
        expected = (self.pack, self.players, self.rules.stacks_per_sector)
        actual = (view.pack, len(view.players), view.rules.stacks_per_sector)
        if expected != actual or view.rules.cycles > self.rules.cycles:
            raise DiktatError(
                f"This policy requires pack {self.pack.id!r}, {self.players} players, "
                f"stacks_per_sector={self.rules.stacks_per_sector} and at most "
                f"{self.rules.cycles} cycles, got pack {view.pack.id!r}, "
                f"{len(view.players)} players, "
                f"stacks_per_sector={view.rules.stacks_per_sector} and {view.rules.cycles} cycles."
            )
        team, action = "", None
        while action is None:
            legal = self.legal_steps(view, choices, team)
            step = policy(self.observe(view, team), self.mask(legal))
            team, action = self.take_legal_step(legal, view, team, step)
        return action

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, (self.players, self.pack, self.rules._asdict(), self.max_bid)
