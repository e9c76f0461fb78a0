"""Converts a record to the updates that a server would have sent. This module is public."""

from collections.abc import Iterator

from diktat.v1.updates_pb2 import Update
from diktat_engine.records import Replay
from diktat_wire.steps import GameStep

__all__ = ["replay_updates"]


def replay_updates(replay: Replay, viewer: str) -> Iterator[Update]:
    """Yield the updates of `viewer`, each with a view. Raises `RecordError` at an invalid line."""
    for step in _iterate_steps(replay):
        if (update := step.serialise_update(viewer, always_view=True)) is not None:
            yield Update.FromString(update)


def _iterate_steps(replay: Replay) -> Iterator[GameStep]:
    yield (step := GameStep.create_initial(replay.setup))
    for seat, action in replay:
        yield (step := step.apply_action(seat, action, forfeits=replay.forfeits))
