"""The `random` bot."""

from random import getrandbits

from diktat_engine import Action, Choices, Dice, View


class RandomBot:
    """A bot that plays a random legal action, and makes no offers."""

    def __init__(self, seed: int | None = None) -> None:
        """Create the bot. With a `seed`, it is deterministic."""
        self._rng = Dice(getrandbits(64) if seed is None else seed)

    def __call__(self, view: View, choices: Choices) -> Action:
        """Return a random legal action."""
        return self.pick(choices)

    def pick(self, choices: Choices) -> Action:
        """Return a random legal action, for a caller that has no view."""
        return choices.draw(self._rng)
