"""The subprocess that runs a Python entrant. It receives only what its seat may know.

Requests are pickles. Replies are JSON lines, so that the arena never unpickles a bot's objects.
"""

import asyncio
import inspect
import json
import pickle
import random
import socket
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any, Final

from diktat_cli.arena import bot_loader
from diktat_cli.arena.faults import Fault
from diktat_engine import Action, Choices, DiktatError, Offer, OpenOffer, Talk, View
from diktat_engine.packs import Pack

_MAX_ACTION_CHARACTERS: Final = 4_000
_LOOP: Final = asyncio.new_event_loop()


class BotHost:
    """Handles the arena's requests. Views arrive without their pack, which is large."""

    _pack: Pack
    _target: Any
    _bot: Any
    _time_limit: float
    request_time: float

    def load_bot(self, source: str, attribute: str, pack: Pack, time_limit: float) -> None:
        self._pack, self._time_limit = pack, time_limit
        self._target = bot_loader.load_attribute(source, attribute)
        if not callable(self._target):
            raise Fault("crashed", f"{attribute} is neither a function nor a class")

    def start_game(self, seed: int) -> list[str]:
        """Create the bot for a new game, and return which of `hear` and `explain` it has."""
        random.seed(seed)
        if "numpy" in sys.modules:
            sys.modules["numpy"].random.seed(seed % 2**32)
        self._bot = bot_loader.create_bot(self._target, seed)
        return [name for name in ("hear", "explain") if getattr(self._bot, name, None) is not None]

    def replay_history(self, history: list[tuple[View, object]]) -> None:
        """Pass `history` to a restarted bot's `hear`, discarding its replies."""
        for view, event in history:
            self._call_bot(self._bot.hear, view, event)

    def deliver_event(self, view: View, event: object) -> tuple[object, ...] | None:
        return _serialize_talk(self._call_bot(self._bot.hear, view, event), view)

    def explain_offer(self, view: View, offer: OpenOffer) -> tuple[object, ...] | None:
        return _serialize_talk(self._call_bot(self._bot.explain, view, offer), view)

    def choose_action(self, view: View, choices: Choices) -> str:
        return _serialize_action(self._call_bot(self._bot, view, choices))

    def answer_offer(self, view: View, offer: OpenOffer) -> bool | str:
        accepts = getattr(self._bot, "accepts", None)
        answer = accepts and self._call_bot(accepts, view, offer)
        return _serialize_action(answer) if isinstance(answer, Offer) else bool(answer)

    def _call_bot(self, method: Callable[..., Any], view: View, subject: object) -> Any:
        if (on_clock := getattr(self._bot, "on_clock", None)) is not None:
            _resolve_awaitable(
                on_clock(max(self.request_time + self._time_limit - time.monotonic(), 0.0))
            )
        return _resolve_awaitable(method(view._replace(pack=self._pack), subject))


_HANDLERS: Final[dict[str, Callable[..., object]]] = {
    "load": BotHost.load_bot,
    "begin": BotHost.start_game,
    "recall": BotHost.replay_history,
    "hear": BotHost.deliver_event,
    "explain": BotHost.explain_offer,
    "choose": BotHost.choose_action,
    "accepts": BotHost.answer_offer,
}
"""The handler of each request name that `HostedBot` sends."""


def _resolve_awaitable(answer: object) -> Any:
    return _LOOP.run_until_complete(answer) if inspect.isawaitable(answer) else answer


def _serialize_talk(talk: object, view: View) -> tuple[object, ...] | None:
    if isinstance(talk, Talk):
        with suppress(DiktatError):  # Validated here too, to bound the reply's size.
            return astuple(talk.checked([player.seat for player in view.players]))
    return None


def _serialize_action(action: object) -> str:
    if not isinstance(action, Action):
        raise Fault("illegal", f"it returned a {type(action).__name__}, not an action")
    if len(text := str(action)) > _MAX_ACTION_CHARACTERS:
        raise Fault("illegal", f"its action has over {_MAX_ACTION_CHARACTERS:,} characters")
    return text


def _handle_request(host: BotHost, method: str, arguments: tuple[object, ...]) -> dict[str, object]:
    try:
        return {"value": _HANDLERS[method](host, *arguments)}
    except Fault as fault:
        return {"fault": fault.kind, "detail": str(fault)}
    except BaseException as error:
        traceback.print_exc()
        detail = f"{type(error).__name__}: {str(error)[:200]}"
        frames = traceback.extract_tb(error.__traceback__)
        bot_frames = [
            frame for frame in frames if frame.filename not in (__file__, bot_loader.__file__)
        ]
        if bot_frames and not bot_frames[-1].filename.startswith("<"):
            detail += f" ({Path(bot_frames[-1].filename).name}, line {bot_frames[-1].lineno})"
        return {"fault": "crashed", "detail": detail}


def main() -> None:
    connection = socket.socket(fileno=int(sys.argv.pop()))
    connection.set_inheritable(False)
    host, requests = BotHost(), connection.makefile("rb")
    while requests.peek():
        host.request_time = time.monotonic()
        connection.sendall(
            json.dumps(_handle_request(host, *pickle.load(requests))).encode() + b"\n"
        )


if __name__ == "__main__":
    main()
