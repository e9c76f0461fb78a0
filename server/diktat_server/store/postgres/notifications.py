"""Notifications between replicas, by NOTIFY. They may be lost, and a failure is not reported.

They are sent after the commit, in batches, on a connection of their own: a transaction that
notifies holds one lock for the whole server while it waits for the disk. A match's notification
is sent at once if another replica has recently reported streams of that match. With routing by
match none has, and a few notifications a second carry everything.
"""

import asyncio
from collections.abc import Sequence
from contextlib import aclosing, suppress
from time import monotonic
from typing import Final

import msgspec
import psycopg

from diktat_server.store.base import Listener, StoreError
from diktat_server.store.postgres.connection import PostgresConnection
from diktat_server.store.postgres.url import PostgresUrl
from diktat_server.store.postgres.writes import encode_json

_MAX_PAYLOAD_BYTES: Final = 7_999
_MIN_INTERVAL_SECONDS: Final = 0.005
_MAX_DELAY_SECONDS: Final = 0.1

# An idle connection is tested at this interval, so that a broken one is reopened.
_HEALTH_CHECK_INTERVAL_SECONDS: Final = 1.0

# The longest wait between tests of a listener that has received nothing.
_MAX_PROBE_SECONDS: Final = 30.0

# Longer than the interval at which replicas republish their connected seats.
_SHARED_MATCH_TTL_SECONDS: Final = 30.0

_Change = tuple[str, int | Sequence[str]]
"""A match id, with either its log length or the seats connected to the sender."""

_DECODER: Final = msgspec.json.Decoder(tuple[str, list[_Change]])


class Notifier:
    def __init__(self, url: PostgresUrl, replica: str) -> None:
        self.listener: Listener | None = None
        self._url = url
        self._probe_at, self._probe_seconds = 0.0, _HEALTH_CHECK_INTERVAL_SECONDS
        self._replica = replica
        self._own_prefix = encode_json([replica])[:-1]
        self._db = PostgresConnection(url, on_notify=self._handle_notification)
        self._pending: dict[tuple[str, bool], _Change] = {}
        self._shared_match_ids: set[str] = set()
        self._previous_shared_match_ids: set[str] = set()
        self._send_event = asyncio.Event()
        self._sender: asyncio.Task[None] | None = None
        self._closing = False

    @property
    def is_receiving(self) -> bool:
        return self._db.notified_while_idle

    async def start(self) -> None:
        if self._url.notify:
            await self._send_pending()
            self._sender = asyncio.create_task(self._run_sender())

    async def flush(self) -> None:
        """Send the pending notifications, including this replica's disconnections, and stop."""
        self._closing = True
        self._send_event.set()
        if self._sender is not None:
            await self._sender

    async def aclose(self) -> None:
        if self._sender is not None:
            self._sender.cancel()
            self._sender = None
        await self._db.aclose()

    def publish(self, match_id: str, value: int | Sequence[str]) -> None:
        """Enqueue a notification. It replaces a pending `value` of the same type for `match_id`."""
        if self._sender is not None:
            self._pending[match_id, isinstance(value, int)] = match_id, value
            if match_id in self._shared_match_ids or match_id in self._previous_shared_match_ids:
                self._send_event.set()

    async def _run_sender(self) -> None:
        loop = asyncio.get_running_loop()
        check_at = expire_at = 0.0
        while not self._closing or self._pending:
            timer = loop.call_later(_MAX_DELAY_SECONDS, self._send_event.set)
            await self._send_event.wait()
            timer.cancel()
            self._send_event.clear()
            now = loop.time()
            if now > expire_at:
                self._shared_match_ids, self._previous_shared_match_ids = (
                    set(),
                    self._shared_match_ids,
                )
                expire_at = now + _SHARED_MATCH_TTL_SECONDS
            if self._pending or now > check_at:
                check_at = now + _HEALTH_CHECK_INTERVAL_SECONDS
                await self._send_pending()
                await asyncio.sleep(_MIN_INTERVAL_SECONDS)

    async def _send_pending(self) -> None:
        payloads = self._encode_payloads(list(self._pending.values())) if self._pending else []
        self._pending = {}
        with suppress(StoreError):
            await self._db.query("SELECT pg_notify('diktat', %s);" * len(payloads), *payloads)
            if self.is_receiving:
                self._probe_at, self._probe_seconds = 0.0, _HEALTH_CHECK_INTERVAL_SECONDS
            elif not self._closing and monotonic() >= self._probe_at:
                await self._probe_listener()

    async def _probe_listener(self) -> None:
        """Notify the listener from another connection, as another replica would."""
        self._probe_at = monotonic() + self._probe_seconds
        self._probe_seconds = min(2 * self._probe_seconds, _MAX_PROBE_SECONDS)
        async with aclosing(PostgresConnection(self._url)) as connection:
            await connection.query("SELECT pg_notify('diktat', %s)", *self._encode_payloads([]))

    def _encode_payloads(self, changes: list[_Change]) -> list[str]:
        payload = msgspec.json.encode((self._replica, changes))
        if len(payload) <= _MAX_PAYLOAD_BYTES:
            return [payload.decode()]
        half = len(changes) // 2
        return (
            self._encode_payloads(changes[:half]) + self._encode_payloads(changes[half:])
            if half
            else []
        )

    def _handle_notification(self, notification: psycopg.Notify) -> None:
        if self.listener is None or notification.payload.startswith(self._own_prefix):
            return
        try:
            replica, changes = _DECODER.decode(notification.payload)
        except msgspec.DecodeError:
            return  # The payload may come from another release.
        for match_id, value in changes:
            if isinstance(value, int):
                self.listener.on_log_append(match_id, value)
            else:
                self._shared_match_ids.add(match_id)
                self.listener.on_seats_connected(match_id, replica, value)
