"""Structured logging. A thread writes the lines, so that a blocked pipe cannot stall a match.

An exception is logged with its type and stack only, because its message may contain a secret.
"""

import logging
import sys
import threading
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Final, Protocol

import msgspec
import structlog
from structlog.typing import FilteringBoundLogger, Processor

Log = FilteringBoundLogger

LOG_LEVELS: Final = ("debug", "info", "warning", "error")
"""The valid values of `log_level`, from most to least verbose."""

_MAX_QUEUED_LINES: Final = 50_000
_FLUSH_SECONDS: Final = 0.1
_ATOMIC_BYTES: Final = 4_096


class LogContext(Protocol):
    """The source of a log entry's context fields, usually a `Call`."""

    def get_log_fields(self) -> dict[str, str]: ...


def get_exception_fields(error: BaseException) -> dict[str, str]:
    """Return the log fields for `error`: its type and stack, without its message."""
    frames = traceback.walk_tb(error.__traceback__)
    stack = [f"{frame.f_globals.get('__name__')}:{line}" for frame, line in frames]
    return {"error": type(error).__name__, "stack": " > ".join(stack)}


def create_default_log() -> Log:
    """Return an error-level logger that uses the host program's structlog configuration."""
    log: Log = structlog.wrap_logger(
        None, wrapper_class=structlog.make_filtering_bound_logger(logging.ERROR)
    )
    return log


@contextmanager
def open_stderr_log(level: str, as_json: bool | None = None) -> Iterator[Log]:
    """Yield a logger that writes to standard error, and also receives library warnings."""
    processors: list[Processor] = [structlog.processors.add_log_level]
    if as_json or (as_json is None and not sys.stderr.isatty()):
        processors.append(structlog.processors.TimeStamper("iso"))
        processors.append(structlog.processors.JSONRenderer(_encode_json))
    else:
        processors.append(structlog.processors.TimeStamper("%H:%M:%S", utc=False))
        processors.append(structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty()))
    writer = _LogWriter()
    log: Log = structlog.make_filtering_bound_logger(level)(writer, processors, {})  # type: ignore[call-arg]
    handler = _LibraryHandler(log)
    logging.getLogger().addHandler(handler)
    try:
        yield log
    finally:
        logging.getLogger().removeHandler(handler)
        writer.close()


def _encode_json(fields: object, **_: Any) -> str:
    return msgspec.json.encode(fields, enc_hook=repr).decode()


class _LogWriter:
    """Writes queued lines from a thread. If standard error blocks, the oldest lines are dropped."""

    def __init__(self) -> None:
        self._lines: deque[str] = deque(maxlen=_MAX_QUEUED_LINES)
        self.debug = self.info = self.warning = self.error = self._lines.append
        self._closing = threading.Event()
        self._thread = threading.Thread(
            target=self._write_until_closed, name="log-writer", daemon=True
        )
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join(timeout=1)

    def _write_until_closed(self) -> None:
        # Unbuffered, so that a blocked write holds no lock that interpreter shutdown needs.
        with open(sys.stderr.fileno(), "wb", buffering=0, closefd=False) as output:
            closing = False
            while not closing:
                closing = self._closing.wait(_FLUSH_SECONDS)
                lines = [self._lines.popleft() for _ in range(len(self._lines))]
                with suppress(OSError):
                    for text in _chunk_lines(lines):
                        while text:
                            text = text[output.write(text) :]


def _chunk_lines(lines: list[str]) -> Iterator[bytes]:
    """Join `lines` into chunks that a pipe writes atomically, so that workers do not interleave."""
    chunk = b""
    for line in lines:
        encoded = line.encode(errors="replace") + b"\n"
        if len(chunk) + len(encoded) > _ATOMIC_BYTES:
            yield chunk
            chunk = b""
        chunk += encoded
    yield chunk


class _LibraryHandler(logging.Handler):
    def __init__(self, log: Log) -> None:
        super().__init__(logging.WARNING)
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        """Log the first line of the record's template. Its arguments may contain callers' data."""
        error = record.exc_info[1] if record.exc_info else None
        write_log = self._log.error if record.levelno >= logging.ERROR else self._log.warning
        template = str(record.msg).strip().partition("\n")[0]
        write_log(
            template[:200], library=record.name, **(get_exception_fields(error) if error else {})
        )
