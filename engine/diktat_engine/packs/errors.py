"""The exception for an invalid pack."""

from typing import Any

from diktat_engine.model.errors import DiktatError


class PackError(DiktatError):
    """An invalid or unreadable pack.

    `str()` is `SOURCE:LINE: PLACE: PROBLEM`, omitting unknown parts.
    """

    def __init__(self, source: str, problem: str, place: str = "", line: int | None = None) -> None:
        """Store the fields, and format the message from them."""
        where = source if line is None else f"{source}:{line}"
        super().__init__(f"{where}: {place}: {problem}" if place else f"{where}: {problem}")
        self.source = source
        """The file's path, or the `source` argument of `parse_pack`."""
        self.problem = problem
        """The description of the error, with a suggested fix."""
        self.place = place
        """The key path, such as `cards[7].special`, or the column of a syntax error, or empty."""
        self.line = line
        """The line number, from 1, or `None`."""

    def __reduce__(self) -> tuple[Any, ...]:
        return PackError, (self.source, self.problem, self.place, self.line)
