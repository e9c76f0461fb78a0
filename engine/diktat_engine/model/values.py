"""The base class of the values that rollouts allocate most often.

Under mypyc a dataclass takes ten times as long to construct as a plain class with `Final`
attributes, so these values are plain classes, and `Value` supplies the methods of a frozen
dataclass. The most frequent ones have slots, which speeds up the interpreter, and are marked
acyclic, so that the garbage collector skips them.

Treat them as immutable: matches, clones and views share them.
"""

from typing import Any, Final

from mypy_extensions import mypyc_attr

make_named_tuple: Final = tuple.__new__
"""Call as `make_named_tuple(Slot, fields)`. It is twice as fast as the class's own constructor."""


@mypyc_attr(acyclic=True)
class Value:
    """Compares, hashes, prints and pickles by the attributes that `__match_args__` names."""

    __slots__ = ()

    def _get_field_names(self) -> tuple[str, ...]:
        names: tuple[str, ...] = getattr(self, "__match_args__", ())
        return names

    def _get_field_values(self) -> tuple[object, ...]:
        return tuple([getattr(self, name) for name in self._get_field_names()])

    def __eq__(self, other: object) -> bool:
        if other is self:
            return True
        if not isinstance(other, Value) or type(other) is not type(self):
            return False
        return self._get_field_values() == other._get_field_values()

    def __hash__(self) -> int:
        return hash(self._get_field_values())

    def __repr__(self) -> str:
        fields = ", ".join([f"{name}={getattr(self, name)!r}" for name in self._get_field_names()])
        return f"{type(self).__name__}({fields})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._get_field_values()
