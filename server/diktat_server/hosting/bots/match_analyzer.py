"""Computes hints and reviews in worker processes, and caches recent reviews.

A job that has started runs to completion and is charged even if its caller cancels, because
stopping it would require a new process.
"""

import asyncio
from array import array
from collections import OrderedDict
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, Final, NamedTuple

from diktat_bots import Hint, Review, hint, review
from diktat_engine import OMNISCIENT, SPECTATOR, Action, Match, Rules, Setup
from diktat_engine.packs import Pack
from diktat_server.errors import RpcError, ServerReason
from diktat_server.hosting.bots.fair_pool import FairPool
from diktat_server.hosting.bots.house_bots import CPU_LIMIT_NAME, HouseBots, Requester
from diktat_server.hosting.bots.worker_pool import WorkerPool
from diktat_server.hosting.work_queue import Work, WorkQueue
from diktat_server.match.entries import Acted, is_excluded_from_replays
from diktat_server.match.history import History
from diktat_server.rate_limits.token_buckets import TokenBuckets
from diktat_server.tasks import await_shielded

_MAX_PENDING_REVIEWS: Final = 8
"""At this queue length, only a caller with no pending review may add one."""
_MAX_REVIEW_SECONDS: Final = 60
_MAX_CACHED_POINTS: Final = 100_000
"""About 20 MB, or 400 matches."""


class ReviewedMatch(NamedTuple):
    review: Review
    cursors: dict[str, array[int]]
    """For each viewer, the replay cursor at the start and after each action."""


class _ReplayInput(NamedTuple):
    """The picklable data from which a worker replays a match."""

    setup: tuple[Pack, tuple[str, ...], tuple[int, ...], Rules, int]
    actions: list[tuple[str, Action]]


ReviewKey = tuple[str, int | None]
"""A match id and end time. A match that is restored from a backup may end differently."""


class MatchAnalyzer:
    def __init__(self, bots: HouseBots, token_buckets: TokenBuckets, work_queue: WorkQueue) -> None:
        self._bots = bots
        self._token_buckets = token_buckets
        self._work_queue = work_queue
        # A separate pool: a review takes as long as many moves, and must not delay them.
        self._review_pool = FairPool(WorkerPool(1, _MAX_REVIEW_SECONDS), 1, _MAX_REVIEW_SECONDS)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._pending_reviews: dict[ReviewKey, tuple[Requester, asyncio.Task[ReviewedMatch]]] = {}
        self._review_cache: OrderedDict[ReviewKey, ReviewedMatch] = OrderedDict()
        self._cached_point_count = 0
        self._pending_hint_accounts: set[str] = set()

    async def get_hint(self, history: History, seat: str, requester: Requester) -> Hint:
        """Compute a hint for `seat`, or raise `OVERLOADED`.

        An anonymous caller may have one pending hint, so none queues behind an exhausted allowance.
        """
        account = requester.account
        if not self._bots.has_capacity(requester) or account in self._pending_hint_accounts:
            raise _make_overloaded_error("hint")
        task = self._start_task(
            self._bots.run_job(requester, _compute_hint, _build_replay_input(history), seat)
        )
        if account:
            self._pending_hint_accounts.add(account)
            task.add_done_callback(lambda _: self._pending_hint_accounts.discard(account))
        return await _await_result(task, "hint")

    async def get_review(
        self, history: History, requester: Requester, charge_quota: Callable[[], None]
    ) -> ReviewedMatch:
        """Return the review of an ended match, or raise `OVERLOADED`.

        `charge_quota` is called, and may raise, only if the review is neither cached nor pending.
        """
        key = history.head.header.id, history.head.header.ended_at
        if key in self._review_cache:
            self._review_cache.move_to_end(key)
            return self._review_cache[key]
        if key not in self._pending_reviews:
            queued = [other for other, _ in self._pending_reviews.values()]
            if requester in queued and (requester.account or len(queued) >= _MAX_PENDING_REVIEWS):
                raise _make_overloaded_error("review")
            charge_quota()
            self._pending_reviews[key] = (
                requester,
                self._start_task(self._run_review(key, history, requester)),
            )
        return await _await_result(self._pending_reviews[key][1], "review")

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._review_pool.close()

    def _start_task[T](self, coroutine: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `coroutine` in a task that `close` cancels, and that need not be awaited."""
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda _: task.cancelled() or task.exception())  # Mark it retrieved.
        return task

    async def _run_review(
        self, key: ReviewKey, history: History, requester: Requester
    ) -> ReviewedMatch:
        charge_cpu = partial(self._token_buckets.debit, CPU_LIMIT_NAME, requester.account)
        try:
            game = _build_replay_input(history)
            result = await self._review_pool.run_job(
                requester.queue_key, charge_cpu, _compute_review, game
            )
            reviewed = ReviewedMatch(
                result, await self._work_queue.submit(_compute_replay_cursors(history))
            )
        finally:
            del self._pending_reviews[key]
        self._review_cache[key] = reviewed
        self._cached_point_count += len(result.odds)
        while self._cached_point_count > _MAX_CACHED_POINTS:
            self._cached_point_count -= len(self._review_cache.popitem(last=False)[1].review.odds)
        return reviewed


async def _await_result[T](task: asyncio.Task[T], job_name: str) -> T:
    try:
        return await await_shielded(task)
    except TimeoutError:
        raise _make_overloaded_error(job_name) from None


def _make_overloaded_error(job_name: str) -> RpcError:
    return RpcError(ServerReason.OVERLOADED, f"The server is too busy for a {job_name}. Retry.")


def _build_replay_input(history: History) -> _ReplayInput:
    setup = history.head.step.game.setup
    actions = [(entry.seat, entry.action) for entry in history.entries if isinstance(entry, Acted)]
    return _ReplayInput((setup.pack, setup.seats, setup.deck, setup.rules, setup.revision), actions)


def _compute_hint(game: _ReplayInput, seat: str) -> Hint:
    """Replay `game` and return a hint that uses only the view and events of `seat`."""
    match = Match.begin(Setup(*game.setup), narrated=True)
    events = list(match.events(seat))
    for acting_seat, action in game.actions:
        match.apply(acting_seat, action)
        events += match.events(seat)
    return hint(match.view(seat), match.choices(seat), events)


def _compute_review(game: _ReplayInput) -> Review:
    return review(Setup(*game.setup), game.actions)


def _compute_replay_cursors(history: History) -> Work[dict[str, array[int]]]:
    viewers = (SPECTATOR, OMNISCIENT, *history.head.step.game.setup.seats)
    cursors = {viewer: array("I", [1]) for viewer in viewers}
    snapshot = history.get_snapshot(1)
    for entry in history.entries[1:]:
        if not is_excluded_from_replays(entry):
            snapshot = snapshot.apply_entry(entry)
        if isinstance(entry, Acted):
            for viewer in viewers:
                cursors[viewer].append(snapshot.get_cursor(viewer))
        yield
    return cursors
