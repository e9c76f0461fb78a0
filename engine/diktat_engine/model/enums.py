"""The base class of the enums that views contain."""

from enum import Enum


class IdentityHashEnum(Enum):
    """An enum hashed by identity, in C. `Enum.__hash__` is Python code, and slows serialization."""

    __hash__ = object.__hash__
