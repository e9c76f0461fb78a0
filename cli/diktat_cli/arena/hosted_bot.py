"""The arena's proxy for a Python entrant that runs in a subprocess."""

import json
import pickle
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final, cast

from diktat_bots import MAX_TRADES_IN_A_ROW
from diktat_cli.arena.bot_process import BotProcess
from diktat_cli.arena.entrants import PythonBot
from diktat_cli.arena.faults import MAX_PROCESS_FAILURES, Fault, SeatLog
from diktat_cli.arena.plan import Tournament
from diktat_cli.arena.stopwatch import POLL_SECONDS, Stopwatch
from diktat_engine import Action, Choices, OpenOffer, Talk, TradeAction, View
from diktat_engine.packs import Pack
from diktat_engine.records import RecordError, parse_action

_HOST_COMMAND: Final = (sys.executable, "-P", "-m", "diktat_cli.arena.host")
_MAX_REPLY_BYTES: Final = 2**16


class HostedBot:
    """A bot proxy that always returns a legal answer, and records faults in the seat's log.

    Its process is reused between games. A restarted process receives the game's events again.
    """

    def __init__(self, bot: PythonBot, plan: Tournament) -> None:
        self._bot = bot
        self._plan = plan
        self._process: BotProcess | None = None
        self._log = SeatLog()

    def start_game(self, seed: int, log: SeatLog) -> None:
        """Create the bot's instance, and set `hear` and `explain` if the bot implements them."""
        self._seed, self._log = seed, log
        self._event_history: list[tuple[View, object]] = []
        self.hear: Callable[[View, object], Talk | None] | None = None
        self.explain: Callable[[View, OpenOffer], Talk | None] | None = None
        if self._process is not None:
            self._process.log = log
        try:
            self._create_instance()
        except Fault as fault:
            log.record_fault(fault)

    def __call__(self, view: View, choices: Choices) -> Action:
        action: Action | None = self._call_bot("choose", view, choices)
        self._log.lost_turns += action is None
        return choices.default_action if action is None else action

    def accepts(self, view: View, offer: OpenOffer) -> object:
        return self._call_bot("accepts", view, offer)

    def out_of_trades(self) -> None:
        self._log.lost_turns += 1
        self._log.record_fault(
            Fault("illegal", f"it tried over {MAX_TRADES_IN_A_ROW} trades in a row")
        )

    def end_game(self) -> None:
        if self._process is not None:
            self._process.drain_output()

    def load(self) -> None:
        """Start the process and import the bot. Raise `Fault` on failure."""
        self._socket, child_socket = socket.socketpair()
        with child_socket:
            self._process = BotProcess(
                [*_HOST_COMMAND, str(child_socket.fileno())], {}, self._log, child_socket.fileno()
            )
        try:
            plan = self._plan
            self._send_request(plan.start_limit, "load", *self._bot, plan.pack, plan.time_limit)
        except Fault:
            self.close()
            raise

    def close(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._socket.close()
        self._process = None

    def _hear(self, view: View, event: object) -> Talk | None:
        talk_fields = self._call_bot("hear", view, event)
        self._event_history.append((_strip_pack(view), event))
        return None if talk_fields is None else Talk(*talk_fields)

    def _explain(self, view: View, offer: OpenOffer) -> Talk | None:
        talk_fields = self._call_bot("explain", view, offer)
        return None if talk_fields is None else Talk(*talk_fields)

    def _call_bot(self, method: str, view: View, subject: object) -> Any:
        """Return the bot's answer, or `None` if it fails or is disqualified."""
        if self._log.disqualified:
            return None
        try:
            if self._process is None:
                self._create_instance()
            answer = self._send_request(self._plan.time_limit, method, _strip_pack(view), subject)
            return _parse_legal_action(answer, subject) if isinstance(answer, str) else answer
        except Fault as fault:
            self._log.record_fault(fault)
            return None

    def _create_instance(self) -> None:
        try:
            if self._process is None:
                self.load()
            methods = self._send_request(self._plan.start_limit, "begin", self._seed)
            if "hear" in methods:
                self.hear = self._hear
            if "explain" in methods:
                self.explain = self._explain
        except Fault as fault:
            raise Fault(fault.kind, f"as it started, {fault}", MAX_PROCESS_FAILURES) from None
        if self._event_history:
            self._send_request(self._plan.time_limit, "recall", self._event_history)

    def _send_request(self, timeout: float, method: str, *arguments: object) -> Any:
        process, stopwatch = self._process, Stopwatch()
        assert process is not None
        try:
            reply = json.loads(
                self._exchange(pickle.dumps((method, arguments)), stopwatch, timeout)
            )
        except OSError, ValueError:
            has_exited = process.wait_for_exit(max(timeout - stopwatch.get_elapsed(), 0))
            self.close()
            if has_exited:
                raise Fault("crashed", process.describe_exit(), failure_count=1) from None
            raise Fault("stalled", f"it gave no answer in {timeout:g} s", failure_count=1) from None
        if "fault" in reply:
            raise Fault(reply["fault"], reply["detail"])
        return reply["value"]

    def _exchange(self, request: bytes, stopwatch: Stopwatch, timeout: float) -> bytes:
        """Send `request` and return the reply line.

        Polls, so that suspended time is not counted.
        """
        self._socket.settimeout(min(timeout, POLL_SECONDS))
        reply = b""
        while not reply.endswith(b"\n"):
            if stopwatch.get_elapsed() > timeout:
                raise TimeoutError
            with suppress(TimeoutError):
                if request:
                    request = request[self._socket.send(request) :]
                elif data := self._socket.recv(_MAX_REPLY_BYTES - len(reply)):
                    reply += data
                else:
                    raise ConnectionError
        return reply


def _parse_legal_action(text: str, subject: object) -> Action:
    try:
        action = parse_action(text)
    except RecordError:
        raise Fault("illegal", f"'{text[:100]}' is not an action") from None
    if isinstance(action, TradeAction) or not isinstance(subject, Choices) or action in subject:
        return action
    raise Fault("illegal", f"'{action}' was not among its choices")


def _strip_pack(view: View) -> View:
    return view._replace(pack=cast(Pack, None))
