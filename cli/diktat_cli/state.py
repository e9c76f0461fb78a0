"""The per-user state directory, which holds keys and seat tokens."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from diktat_engine import DiktatError


def get_state_path() -> Path:
    if configured_path := os.environ.get("DIKTAT_STATE"):
        return Path(configured_path)
    with suppress(RuntimeError):  # With no home, platformdirs raises this or keeps the `~`.
        if (directory := user_state_path("diktat")).is_absolute():
            return directory
    raise DiktatError("No home directory was found. Set DIKTAT_STATE to a directory for seats.")


def write_private_file(file: Path, text: str) -> None:
    """Atomically write `file`, in a subdirectory of the state directory, with mode 0600."""
    file.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.parent.mkdir(mode=0o700, exist_ok=True)
    temporary_path = file.with_suffix(".draft")
    temporary_path.touch(mode=0o600)
    with temporary_path.open("w", encoding="utf-8") as opened:
        opened.write(text)
        opened.flush()
        os.fsync(opened.fileno())
    temporary_path.replace(file)
