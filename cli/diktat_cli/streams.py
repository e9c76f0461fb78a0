"""Handles standard streams that are closed, full or in a limited encoding."""

import io
import os
import sys
from typing import TextIO


def prepare_streams() -> None:
    """Replace closed streams with the null device, and escape unencodable output characters."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # Occupy the stream's descriptor, the lowest free one, before a store or socket does.
            null = os.open(os.devnull, os.O_RDWR)
            os.set_inheritable(null, True)
            setattr(sys, name, os.fdopen(null, mode, encoding="utf-8", closefd=False))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def flush_or_discard(stream: TextIO) -> None:
    """Flush `stream`. If that fails, redirect it to the null device so that exit cannot fail."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
