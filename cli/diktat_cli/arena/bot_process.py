"""A bot's subprocess, with captured output and a process group that exits with the arena."""

import os
import select
import signal
import subprocess
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Final

from diktat_cli.arena.faults import SeatLog

_CHUNK_BYTES: Final = 2**20
_TAIL_BYTES: Final = 1_000

_WATCHDOG: Final = ("/bin/sh", "-c", "trap '' HUP INT TERM TSTP; read _; kill -s KILL 0")
"""The command that leads a bot's process group, and kills the group when its stdin closes.

The bot cannot do this itself: it may be blocked, or written in any language.
"""

_process_groups: Final[set[int]] = set()
"""The process groups of this process's bots."""


class BotProcess:
    def __init__(
        self, command: Sequence[str], variables: Mapping[str, str], log: SeatLog, *pass_fds: int
    ) -> None:
        self.log = log
        self._tail = b""
        self._read_lock = threading.Lock()
        # The user's DIKTAT_* variables refer to other servers than the arena's.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("DIKTAT_")}
        devnull = subprocess.DEVNULL
        self._watchdog = subprocess.Popen(
            _WATCHDOG, stdin=subprocess.PIPE, stdout=devnull, stderr=devnull, process_group=0
        )
        try:
            self._process = subprocess.Popen(
                command,
                stdin=devnull,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env={"PYTHONHASHSEED": "0", "PYTHONUNBUFFERED": "1", **inherited, **variables},
                pass_fds=pass_fds,
                process_group=self._watchdog.pid,
            )
        except BaseException:
            self._watchdog.communicate()
            raise
        _process_groups.add(self._watchdog.pid)
        if signal.getsignal(signal.SIGTSTP) is signal.SIG_DFL:
            signal.signal(signal.SIGTSTP, _handle_sigtstp)
        assert self._process.stdout is not None
        self._pipe = self._process.stdout
        os.set_blocking(self._pipe.fileno(), False)
        threading.Thread(target=self._read_output_loop, daemon=True).start()

    def wait_for_exit(self, timeout: float) -> bool:
        """Wait up to `timeout` seconds, and return whether the process has exited."""
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        return self._process.returncode is not None

    def stop(self) -> None:
        if self._watchdog.returncode is None:
            _process_groups.discard(self._watchdog.pid)
            _signal_groups([self._watchdog.pid], signal.SIGKILL)
            self._process.kill()  # It may have left the group.
            self._process.wait()
            self._watchdog.communicate()
            self.drain_output()

    def drain_output(self) -> bool:
        """Append the available output to the log. Return False at end of file."""
        with self._read_lock:
            if self._pipe.closed:
                return False
            try:
                data = os.read(self._pipe.fileno(), _CHUNK_BYTES)
            except BlockingIOError:
                return True
            self.log.add_output(data)
            self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
            return bool(data)

    def describe_exit(self) -> str:
        """Describe the stopped process's exit status and its last line of output."""
        status = self._process.returncode
        outcome = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        lines = self._tail.decode(errors="replace").strip().splitlines()
        return f"its process {outcome}" + (f", after printing: {lines[-1]}" if lines else "")

    def _read_output_loop(self) -> None:
        poll = select.poll()
        poll.register(self._pipe, select.POLLIN)
        while self.drain_output():
            poll.poll()
        with self._read_lock:
            self._pipe.close()


def _handle_sigtstp(*_: object) -> None:
    """Suspend and resume the bots' process groups with the arena's.

    Ctrl-Z reaches only the arena's group, and a program left running would time out on its server.
    """
    _signal_groups(_process_groups, signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    signal.raise_signal(signal.SIGTSTP)
    signal.signal(signal.SIGTSTP, _handle_sigtstp)
    _signal_groups(_process_groups, signal.SIGCONT)


def _signal_groups(groups: Iterable[int], signal_number: int) -> None:
    for group in groups:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(group, signal_number)
