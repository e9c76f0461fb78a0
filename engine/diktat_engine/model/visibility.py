"""The rule that selects which form of an event a viewer receives."""

from diktat_engine.model.view import OMNISCIENT


def select_event[E](notice: tuple[E | None, E | None, tuple[str, ...]], viewer: str) -> E | None:
    """Return the event that `viewer` receives from a `(public, private, insiders)` notice."""
    public, private, insiders = notice
    if private is not None and (viewer in insiders or viewer == OMNISCIENT):
        return private
    return public
