"""A `Play` stream. Requests are handled sequentially, and replies are sent among the updates."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Final

from diktat.v1.play_pb2 import PlayRequest
from diktat.v1.updates_pb2 import Reply, StreamItem
from diktat_server.errors import make_invalid_request_error
from diktat_server.hosting.matches.live_match import LiveMatch
from diktat_server.hosting.streams.subscription import Subscription
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.admission import Admission
from diktat_server.rpc.auth import make_seat_only_error, make_token_required_error
from diktat_server.rpc.call import Call
from diktat_server.rpc.endpoint import CallerDisconnected
from diktat_server.rpc.status import build_refusal
from diktat_server.rpc.validation import MAX_REQUEST_ID_LENGTH
from diktat_server.services.actions import ActionHandler
from diktat_wire.framing import get_length_delimited_tag, get_varint_tag

ReadRequest = Callable[[], Awaitable[PlayRequest | None]]
"""Returns the next request, or `None` after the client half-closes the stream."""

_MAX_UNREAD_REPLIES: Final = 64
_BACKOFF_SECONDS: Final = 0.05

_REPLY_TAG: Final = get_length_delimited_tag(StreamItem.REPLY_FIELD_NUMBER)
_REQUEST_ID_TAG: Final = get_length_delimited_tag(Reply.REQUEST_ID_FIELD_NUMBER)
_CURSOR_TAG: Final = get_varint_tag(Reply.CURSOR_FIELD_NUMBER)
_REFUSAL_TAG: Final = get_length_delimited_tag(Reply.REFUSAL_FIELD_NUMBER)


class PlayStreamHandler:
    """Serves one `Play` stream.

    Only the transport writes, via `next_batch`, so writes never overlap.
    """

    def __init__(
        self,
        action_handler: ActionHandler,
        rates: RateLimiter,
        admission: Admission,
        match: LiveMatch,
        stream: Subscription,
        read: ReadRequest,
        call: Call,
    ) -> None:
        self._action_handler = action_handler
        self._rates = rates
        self._admission = admission
        self._match = match
        self._stream = stream
        self._call = call
        self._echoed_long_id = False
        self.read_batch = stream.read_batch
        self._reader_task: asyncio.Task[None] | None = asyncio.create_task(
            self._read_requests(read)
        )

    def close(self) -> None:
        """Close the subscription.

        The reader task is not cancelled, which would leak memory in gRPC.
        """
        self._reader_task = None
        self._stream.close()

    def _is_open(self) -> bool:
        return self._reader_task is not None

    async def _read_requests(self, read: ReadRequest) -> None:
        stream = self._stream
        try:
            while (request := await read()) is not None and self._is_open():
                delay_seconds = await self._handle_request(request)
                del request  # Otherwise an idle stream retains its last request's arena.
                # Apply backpressure to a client that floods requests or does not read replies.
                if delay_seconds:
                    await asyncio.sleep(delay_seconds)
                max_backlog = 0 if self._echoed_long_id else _MAX_UNREAD_REPLIES
                while stream.pending_item_count > max_backlog and self._is_open():  # noqa: ASYNC110
                    await asyncio.sleep(_BACKOFF_SECONDS)
        except CallerDisconnected:
            pass
        except Exception as error:
            stream.fail(self._admission.record_failure(error, self._call))

    async def _handle_request(self, request: PlayRequest) -> float:
        """Reply to `request`, and return the delay in seconds before the next read."""
        match, call = self._match, self._call
        kind = request.WhichOneof("kind")
        payload: Any = request.talk if kind == "talk" else request.act
        self._stream.has_pending_reply = True
        self._admission.admit_request(call)
        if call.anonymous:
            await self._admission.smooth_burst(call)
        try:
            is_other_match = payload.match_id.strip().lower() not in ("", match.id)
            if not call.seat or kind not in ("act", "talk") or is_other_match:
                self._rates.charge(call)
                raise self._make_misplaced_request_error(kind)
            if kind == "act":
                cursor = await self._action_handler.handle_act(match, payload, call)
            else:
                cursor = await self._action_handler.handle_talk(match, payload, call)
        except Exception as error:
            rpc_error = self._admission.record_failure(error, call)
            refusal = build_refusal(rpc_error)
            self._send_reply(
                payload.request_id,
                _REFUSAL_TAG.encode_length_delimited(refusal.SerializeToString()),
            )
            return max(rpc_error.delay_seconds, _BACKOFF_SECONDS if refusal.retryable else 0)
        is_prompt_reply = kind == "act" and payload.prompt_id > 0
        self._send_reply(
            payload.request_id, _CURSOR_TAG.encode_varint(cursor), may_wait=is_prompt_reply
        )
        return 0

    def _send_reply(self, request_id: str, outcome: bytes, may_wait: bool = False) -> None:
        """Send `outcome`.

        Even an oversized `request_id` is echoed whole: the client waits for it.
        """
        self._echoed_long_id = len(request_id) > MAX_REQUEST_ID_LENGTH
        echo = _REQUEST_ID_TAG.encode_length_delimited(request_id.encode()) if request_id else b""
        self._stream.has_pending_reply = False
        self._stream.send_item(_REPLY_TAG, echo + outcome, may_wait, private=True)

    def _make_misplaced_request_error(self, kind: str | None) -> Exception:
        if kind not in ("act", "talk"):
            return make_invalid_request_error(
                "kind", "A Play request after `open` must be `act` or `talk`."
            )
        if not self._call.seat:
            return (
                make_seat_only_error()
                if self._call.token
                else make_token_required_error("a seat's")
            )
        return make_invalid_request_error(
            "match_id", f"match_id must be empty or this stream's match, {self._match.id}."
        )
