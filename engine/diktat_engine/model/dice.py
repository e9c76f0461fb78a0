"""A fast random number generator for rollouts: seeding `random.Random` costs several actions."""

from operator import mul
from random import Random
from typing import Final

from mypy_extensions import i64

# A multiplicative generator with a period of 2**35 - 32.
_MODULUS: Final = 34_359_738_337
_MULTIPLIER: Final = 185_852
_UINT64_MAX: Final = 2**64 - 1


class Dice:
    """A seeded generator with the same output on every platform. It is not cryptographic."""

    def __init__(self, seed: int = 0) -> None:
        """Seed the generator with `seed`."""
        # Hash the seed to decorrelate near seeds. For `mul`, see CONTRIBUTING.md, "Compiled code".
        mixed: int = mul(seed % _UINT64_MAX + 1, 0x9E3779B97F4A7C15) & _UINT64_MAX
        mixed = mul(mixed ^ mixed >> 30, 0xBF58476D1CE4E5B9) & _UINT64_MAX
        self._state: i64 = (mixed ^ mixed >> 27) % (_MODULUS - 1) + 1

    def random(self) -> float:
        """Return a float in [0, 1)."""
        self._state = self._state * _MULTIPLIER % _MODULUS
        return float(self._state) / _MODULUS


type Chance = Random | Dice
"""A random number generator.

Only its `random()` is called, which is stable across Python versions.
"""


def shuffle[T](items: list[T], rng: Chance) -> None:
    """Shuffle `items` in place, with the same result on every Python version."""
    for index in range(len(items) - 1, 0, -1):
        swap_index = int(rng.random() * (index + 1))
        items[index], items[swap_index] = items[swap_index], items[index]
