"""Drives `diktat play` through an 80 by 24 pseudo-terminal."""

import os
import re
import subprocess
import sys
import termios
import time

import pexpect
import pyte
from pexpect.fdpexpect import fdspawn

TIMEOUT_SECONDS = 90
QUESTION = (
    r"^(Who manoeuvres first|Your turn:|\d+ (look|strike)s? left:|Which sector|Bid in secret"
    r"|Take a trophy|(Your|\S+'s) (card:\d+|marker:\S+\.|faction\.))"
)
GAME_OVER = "^The game is over"


def build_environment(state, **variables):
    inherited = {k: v for k, v in os.environ.items() if not re.match("DIKTAT_|.*COLOR|COLUMNS", k)}
    return inherited | {"DIKTAT_STATE": str(state), "TERM": "xterm", "PYTHONUTF8": "1"} | variables


class _Screen(pyte.Screen):
    """A screen that keeps the lines that scroll off its top."""

    def __init__(self):
        self.scrolled = []
        super().__init__(80, 24)

    def index(self):
        if self.cursor.y == self.lines - 1:
            self.scrolled.append(self.get_row(0))
        super().index()

    def get_row(self, y):
        return "".join(self.buffer[y][x].data for x in range(self.columns)).rstrip()


class TerminalDriver:
    def __init__(self, state, *arguments, **variables):
        # Not `pexpect.spawn`: a child forked beside gRPC's threads can hang before it starts.
        master_fd, slave_fd = os.openpty()
        termios.tcsetwinsize(slave_fd, (24, 80))
        self._process = subprocess.Popen(
            [sys.executable, "-m", "diktat_cli", "play", *map(str, arguments)],
            env=build_environment(state, **variables),
            stdin=slave_fd,
            stdout=slave_fd,
            stderr=slave_fd,
            start_new_session=True,
        )
        os.close(slave_fd)
        self._terminal = fdspawn(master_fd, use_poll=True)
        self._screen = _Screen()
        self._stream = pyte.ByteStream(self._screen)
        self._read_offset = 0
        self._ended = False
        self.raw = b""

    @property
    def lines(self):
        rows = map(self._screen.get_row, range(self._screen.cursor.y + 1))
        return [*self._screen.scrolled, *rows]

    @property
    def transcript(self):
        """All output so far, excluding the status line and the input line."""
        return "\n".join(self.lines if self._ended else self.lines[:-2])

    def press(self, keys):
        self._terminal.send(keys.encode())

    def type_line(self, line):
        self.wait_until(lambda: self.lines[-1].startswith(">"), "a prompt")
        self.press(f"{line}\r")

    def expect_output(self, pattern):
        """Wait for `pattern` in the output after the previous match, and return the match."""
        regex = re.compile(pattern, re.MULTILINE)
        match = self.wait_until(lambda: regex.search(self.transcript, self._read_offset), pattern)
        self._read_offset = match.end()
        return match

    def expect_status(self, status="", typed=""):
        """Wait until the status line matches `status` and the input line equals `typed`."""

        def is_shown():
            above, line = ["", *self.lines][-2:]
            return re.search(status, above) and line == f"> {typed}".rstrip()

        self.wait_until(is_shown, f"the status {status!r} above {typed!r}")

    def play_hinted_move(self):
        self.type_line("hint")
        self.type_line(self.expect_output("^A bot would play: (.*)")[1])

    def play_until(self, pattern, get_move=None):
        """Answer prompts with `get_move()`, or else with the hint, until `pattern` is printed."""
        while self.expect_output(f"(?P<goal>{pattern})|{QUESTION}")["goal"] is None:
            self.type_line(get_move()) if get_move else self.play_hinted_move()

    def wait_for_exit(self):
        self.wait_until(lambda: self._ended, "the program to end")
        return self._process.wait()

    def send_signal(self, number):
        self._process.send_signal(number)

    def kill(self):
        self._process.kill()
        self._process.wait()
        self._terminal.close()

    def wait_until(self, condition, description):
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while not (result := condition()):
            if self._ended or time.monotonic() > deadline:
                raise AssertionError("\n".join([f"Waited for {description}:", *self.lines[-40:]]))
            try:
                data = self._terminal.read_nonblocking(65536, timeout=1)
            except pexpect.TIMEOUT:
                continue
            except pexpect.EOF:
                self._ended = True
                continue
            self.raw += data
            self._stream.feed(data)
        return result
