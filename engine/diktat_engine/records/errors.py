"""The exception for an invalid record."""

from typing import Any

from diktat_engine.model.errors import DiktatError


class RecordError(DiktatError):
    """An invalid record, or invalid action notation."""

    def __init__(self, message: str, line: int | None = None) -> None:
        """Store `line`, with `message` as the exception's text."""
        super().__init__(message)
        self.line = line
        """The line number, from 1, or `None` for a single action. `str()` does not include it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return RecordError, (str(self), self.line)
