"""Creates and calls house bots. If a bot fails, its driver receives a fallback result."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import Final, NamedTuple, Self
from weakref import WeakValueDictionary

from diktat_bots import Bot, make_bot
from diktat_bots.driver import BotCall, BotDriver
from diktat_bots.search.cpu_limit import call_with_cpu_limit
from diktat_engine import Action, Choices, OpenOffer, TradeAction, View
from diktat_server.hosting.bots.fair_pool import FairPool
from diktat_server.hosting.bots.fair_queue import FairQueue, QueueKey
from diktat_server.hosting.bots.worker_pool import WorkerPool
from diktat_server.match.header import MatchHeader
from diktat_server.match.identifiers import derive_account_id
from diktat_server.match.seating import DEFAULT_BOT, is_slow_bot
from diktat_server.rate_limits.token_buckets import TokenBuckets
from diktat_server.telemetry.logs import Log, get_exception_fields
from diktat_server.telemetry.metrics import Metrics

CPU_LIMIT_NAME: Final = "anonymous_search_seconds_per_minute"
_MOVE_LIMIT_NAME: Final = "anonymous_moves_per_second"

_MAX_LADDER_WORKERS: Final = min(max((os.process_cpu_count() or 1) - 1, 1), 8)
_MAX_UNRATED_JOBS: Final = 16 * _MAX_LADDER_WORKERS
_SEARCH_CPU_SECONDS: Final = 3
"""After this much CPU time a search returns its best move so far."""
_MAX_CPU_SECONDS: Final = 10
_TIMEOUT_SECONDS: Final = 30
_HEAVY_USE_SECONDS: Final = 3
_MOVE_COST: Final = 2  # The server both computes and applies a house bot's move.


class Requester(NamedTuple):
    """The caller that a job is charged to. `account` is empty unless anonymous limits apply."""

    queue_key: QueueKey
    account: str

    @classmethod
    def from_header(cls, header: MatchHeader) -> Self:
        """Return the requester of a match's bot jobs.

        A match with no recorded caller, such as a ladder's, is charged to its first named player.
        """
        created = header.created
        player_id = next((seat.player for seat in header.seats if seat.player), header.id)
        caller = created.account or created.creator or player_id
        return cls(QueueKey(created.ladder, caller), created.account)

    @classmethod
    def from_caller(cls, caller: str, account: str) -> Self:
        """Return the requester of a hint or review. It shares a key with `caller`'s matches."""
        return cls(QueueKey("", derive_account_id(caller)), account)

    def with_trade_account(self) -> Self:
        """Return a copy with its own allowance, so callers at one address cannot detect trades."""
        return self._replace(account=self.account and f"{self.account}:trades")


class HouseBots:
    def __init__(self, token_buckets: TokenBuckets, metrics: Metrics, log: Log) -> None:
        self._token_buckets = token_buckets
        self._metrics = metrics
        self._log = log
        self._fallback_bot = make_bot(DEFAULT_BOT)
        # Two pools, because a process cannot raise its priority again. The first has one extra
        # worker, which serves the other ladders while one ladder is at its limit.
        self._normal_pool = _create_pool(_MAX_LADDER_WORKERS + 1, idle_only=False)
        self._idle_pool = _create_pool(_MAX_LADDER_WORKERS, idle_only=True)
        self._unrated_jobs: Counter[str] = Counter()
        self._account_queues: WeakValueDictionary[str, FairQueue] = WeakValueDictionary()

    def create_bot(self, name: str) -> Bot:
        """Return a new instance of the bot `name`, or of the default bot if that fails."""
        try:
            return make_bot(name)
        except Exception as error:  # A newer replica may have created the match with a new bot.
            self._record_failure(name, error)
            return make_bot(DEFAULT_BOT)

    def run_callback(self, name: str, call: BotCall) -> object:
        """Return the bot's response to an event or offer, or `None` if it raises an exception.

        `None` sends no talk, and declines an offer.
        """
        try:
            return call.method(call.view, call.argument)
        except Exception as error:
            self._record_failure(name, error)
            return None

    async def evaluate_offer(
        self, name: str, requester: Requester, driver: BotDriver, call: BotCall
    ) -> object:
        """Return the bot's answer to an offer. A slow bot declines if the workers are full."""
        if not (call.method_name and is_slow_bot(name)):
            return self.run_callback(name, call)
        if not self.has_capacity(requester):
            return None
        try:
            arguments = driver.bot, call.method_name, call.view, call.argument
            answer, driver.bot = await self.run_job(
                requester.with_trade_account(), _call_method, *arguments
            )
        except Exception as error:
            self._record_failure(name, error)
            return None
        return answer

    async def choose_action(
        self, name: str, requester: Requester, driver: BotDriver, view: View, choices: Choices
    ) -> tuple[Action, bool]:
        """Return a trade or a legal move, and whether the default bot chose it as a fallback."""
        await self._token_buckets.throttle(_MOVE_LIMIT_NAME, requester.account, _MOVE_COST)
        action = await self._call_bot(name, requester, driver, view, choices)
        if action is not None:
            return action, False
        try:
            return _choose_legal_action(self._fallback_bot, view, choices), True
        except Exception as error:
            self._record_failure(DEFAULT_BOT, error)
            return choices.default_action, True

    def has_capacity(self, requester: Requester) -> bool:
        """Return whether to accept a job. A full pool refuses only callers that already have one.

        A ladder's job always waits, or a losing player could void a match by loading the server.
        """
        ladder, caller = requester.queue_key
        jobs = self._unrated_jobs
        return bool(ladder) or caller not in jobs or jobs.total() < _MAX_UNRATED_JOBS

    async def run_job[T](
        self, requester: Requester, function: Callable[..., T], *arguments: object
    ) -> T:
        """Return `function(*arguments)` from a worker. Raises `TimeoutError`.

        An anonymous caller's jobs run one at a time and within its allowance. After heavy use, its
        unrated jobs run only on idle processors.
        """
        key, account = requester
        job = partial(call_with_cpu_limit, _SEARCH_CPU_SECONDS, function)
        async with AsyncExitStack() as stack:
            if not key.ladder:
                self._unrated_jobs[key.caller] += 1
                stack.callback(self._remove_unrated_job, key.caller)
            if account:
                queue = self._account_queues.setdefault(account, FairQueue(1, 1))
                await stack.enter_async_context(queue.acquire_slot(key))
                await self._token_buckets.throttle(CPU_LIMIT_NAME, account, cost=0)
            is_heavy = self._token_buckets.get_usage(CPU_LIMIT_NAME, account) > _HEAVY_USE_SECONDS
            pool = self._idle_pool if is_heavy and not key.ladder else self._normal_pool
            charge_cpu = partial(self._token_buckets.debit, CPU_LIMIT_NAME, account)
            return await pool.run_job(key, charge_cpu, job, *arguments)

    def close(self) -> None:
        """Terminate the workers, including those that are running a job."""
        self._normal_pool.close()
        self._idle_pool.close()

    def _remove_unrated_job(self, caller: str) -> None:
        self._unrated_jobs -= Counter([caller])

    async def _call_bot(
        self, name: str, requester: Requester, driver: BotDriver, view: View, choices: Choices
    ) -> Action | None:
        """Return the bot's own action, or `None` if it failed or the workers are full."""
        try:
            if not is_slow_bot(name):
                return _choose_legal_action(driver.bot, view, choices)
            if self.has_capacity(requester):
                arguments = driver.bot, view, choices
                action, driver.bot = await self.run_job(requester, _choose_in_worker, *arguments)
                return action
            self._metrics.bot_fallbacks.inc()
        except Exception as error:
            self._record_failure(name, error)
        return None

    def _record_failure(self, name: str, error: Exception) -> None:
        self._metrics.bot_fallbacks.inc()
        self._log.error("a house bot failed", bot=name, **get_exception_fields(error))


def _create_pool(size: int, idle_only: bool) -> FairPool:
    pool = WorkerPool(size, _MAX_CPU_SECONDS, idle_only)
    return FairPool(pool, _MAX_LADDER_WORKERS, _TIMEOUT_SECONDS)


def _choose_legal_action(bot: Bot, view: View, choices: Choices) -> Action:
    """Return the bot's action. Raises `ValueError` unless it is a trade or in `choices`."""
    action = bot(view, choices)
    if not isinstance(action, TradeAction) and action not in choices:
        raise ValueError("the bot must return a trade or an action that is in choices")
    return action


def _choose_in_worker(bot: Bot, view: View, choices: Choices) -> tuple[Action, Bot]:
    """Return the action and the bot, whose copy in the worker has the updated memory."""
    return _choose_legal_action(bot, view, choices), bot


def _call_method(bot: Bot, method: str, view: View, offer: OpenOffer) -> tuple[object, Bot]:
    return getattr(bot, method)(view, offer), bot
