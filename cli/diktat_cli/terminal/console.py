"""Terminal input and output. Output scrolls above the input line."""

import asyncio
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Final, NamedTuple

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.utils import is_dumb_terminal
from rich.console import Console, RenderableType

from diktat_cli.output import escape_control_characters
from diktat_cli.terminal.completion import Suggestion
from diktat_cli.terminal.layout import render_text

MAX_LINE_CHARACTERS: Final = 2_000
_MAX_COLUMNS: Final = 100
_MENU_LINES: Final = 6


class TypedLine(NamedTuple):
    text: str
    start_time: float
    """The `time.monotonic()` value at the line's first key press."""


class PlainConsole:
    """A line-based console, for a pipe or a terminal without cursor movement."""

    def __init__(self) -> None:
        self.scripted = not sys.stdin.isatty()
        """Whether stdin is a file or a pipe, whose lines must be held until the player's turn."""
        self._rich = Console(highlight=False, markup=False, emoji=False)
        self._lines: asyncio.Queue[TypedLine | None] = asyncio.Queue()

    def show(self, *parts: RenderableType) -> None:
        self._write(self._render(parts))

    def show_unwrapped(self, line: str) -> None:
        """Print `line` without wrapping, so that it can be copied as a command."""
        self._write(f"{escape_control_characters(line)}\n")

    async def read_line(self) -> TypedLine | None:
        """Return the next input line, or None at end of input."""
        line = await self._lines.get()
        if line is not None and self.scripted:
            self.show(render_text(f"> {line.text}"))
            return TypedLine(line.text, time.monotonic())
        return line

    def redraw(self) -> None:
        """Redraw the status line. A plain console has none."""

    async def run(self) -> None:
        """Read stdin until cancelled."""
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._read_lines, args=(loop,), daemon=True).start()
        await loop.create_future()

    def _read_lines(self, loop: asyncio.AbstractEventLoop) -> None:
        # Unbuffered, because a thread blocked in a buffered read breaks interpreter shutdown.
        stdin = os.fdopen(sys.stdin.fileno(), "rb", buffering=0, closefd=False)
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(OSError):
                for raw in iter(stdin.readline, b""):
                    line = raw.decode("utf-8-sig", "replace").strip()
                    loop.call_soon_threadsafe(
                        self._lines.put_nowait, TypedLine(line, time.monotonic())
                    )
            loop.call_soon_threadsafe(self._lines.put_nowait, None)

    def _render(self, parts: Iterable[RenderableType]) -> str:
        with self._rich.capture() as captured:
            for part in parts:
                self._rich.print(part, width=_MAX_COLUMNS)
        lines = [line.rstrip() for line in captured.get().split("\n")]
        return "".join(f"{line}\n" for line in lines if line)

    def _write(self, output: str) -> None:
        sys.stdout.write(output)
        sys.stdout.flush()


class LiveConsole(PlainConsole):
    """A console with a status line, history and completion, using one prompt for the whole game."""

    def __init__(
        self, get_status: Callable[[], str], suggest: Callable[[str], list[Suggestion]]
    ) -> None:
        super().__init__()
        self._get_status = get_status
        self._typing_start_time: float | None = None
        keys = KeyBindings()
        keys.add("c-c")(self._on_ctrl_c)
        self._session: PromptSession[str] = PromptSession(
            self._render_prompt,
            completer=_Completer(suggest),
            complete_while_typing=False,
            reserve_space_for_menu=_MENU_LINES,
            key_bindings=keys,
            erase_when_done=True,
            enable_suspend=True,
            refresh_interval=0.5,
        )
        if isinstance(output := self._session.output, Vt100_Output):
            output.enable_cpr = (
                False  # Output moves the cursor, so its reported row would be stale.
            )
        self._session.default_buffer.accept_handler = self._on_accept
        self._session.default_buffer.on_text_changed += self._on_text_changed

    def redraw(self) -> None:
        self._session.app.invalidate()

    async def run(self) -> None:
        with suppress(EOFError, KeyboardInterrupt):
            await self._session.prompt_async(set_exception_handler=False)
        self._lines.put_nowait(None)
        await asyncio.get_running_loop().create_future()

    def _write(self, output: str) -> None:
        # Not `run_in_terminal`: it leaves raw mode, and a key pressed meanwhile can be lost.
        if output and self._session.app.is_running:
            self._session.app.renderer.erase()
            self.redraw()
        super()._write(output)

    def _render_prompt(self) -> StyleAndTextTuples:
        max_width = self._session.output.get_size().columns - 3
        return [
            ("reverse", f" {escape_control_characters(self._get_status())[:max_width]} "),
            ("", "\n"),
            ("bold", "> "),
        ]

    def _on_text_changed(self, buffer: Buffer) -> None:
        self._typing_start_time = (
            (self._typing_start_time or time.monotonic()) if buffer.text else None
        )

    def _on_accept(self, buffer: Buffer) -> bool:
        self.show(render_text(f"> {buffer.text[:MAX_LINE_CHARACTERS]}", "bold"))
        self._lines.put_nowait(TypedLine(buffer.text, self._typing_start_time or time.monotonic()))
        self._typing_start_time = None
        buffer.reset(append_to_history=True)
        return False

    def _on_ctrl_c(self, event: KeyPressEvent) -> None:
        """Clear the input line, or quit if it is empty."""
        if event.current_buffer.text:
            event.current_buffer.text = ""
        else:
            event.app.exit(exception=KeyboardInterrupt)


class _Completer(Completer):
    def __init__(self, suggest: Callable[[str], list[Suggestion]]) -> None:
        self._suggest = suggest

    def get_completions(self, document: Document, _: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        partial = line.rpartition(" ")[2]
        for completion, description in self._suggest(line):
            yield Completion(
                completion, -len(partial), display_meta=escape_control_characters(description)
            )


def open_console(
    get_status: Callable[[], str], suggest: Callable[[str], list[Suggestion]]
) -> PlainConsole:
    if sys.stdin.isatty() and sys.stdout.isatty() and not is_dumb_terminal():
        return LiveConsole(get_status, suggest)
    return PlainConsole()
