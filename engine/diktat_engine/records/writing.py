"""Serializes a match as a record, and saves it with the pack file that it needs."""

import os
from collections.abc import Iterable
from pathlib import Path

from diktat_engine.model.actions import Action
from diktat_engine.model.options import Rules
from diktat_engine.model.pack import Pack
from diktat_engine.model.setup import Setup
from diktat_engine.packs import is_built_in
from diktat_engine.records.limits import FORMAT


def write_record(setup: Setup, actions: Iterable[tuple[str, Action]]) -> str:
    """Return the record text of `setup` and its `(seat, action)` pairs.

    It pins the revision, the pack's digest, the whole deck, and each rule option that differs from
    the pack's default.
    """
    pack = setup.pack
    lines = [
        f"diktat {FORMAT}",
        f"revision {setup.revision}",
        f"pack {pack.id if is_built_in(pack) else pack_file_name(pack)}",
        f"digest {pack.digest}",
        f"seats {' '.join(setup.seats)}",
        f"deck {' '.join([str(card) for card in setup.deck])}",
    ]
    for option, value, default in zip(Rules._fields, setup.rules, pack.rules, strict=True):
        if value != default:
            lines.append(f"rule {option} {str(value).lower()}")
    lines.append("")
    lines += [f"{seat} {action}" for seat, action in actions]
    return "\n".join(lines) + "\n"


def pack_file_name(pack: Pack) -> str:
    """Return the file name by which a record references `pack`, if the pack is not built in."""
    return f"{pack.id}-{pack.digest[:12]}.toml"


def save_record(path: str | os.PathLike[str], text: str, pack: Pack) -> None:
    """Write `text` to `path` and, unless `pack` is built in, write the pack's file beside it."""
    record = Path(path)
    record.parent.mkdir(parents=True, exist_ok=True)
    if not is_built_in(pack):
        _save_pack(record.parent / pack_file_name(pack), pack.toml.encode())
    record.write_bytes(text.encode())


def _save_pack(path: Path, content: bytes) -> None:
    """Write the pack file atomically, since concurrent writers of records share it."""
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return
    temporary_path = path.with_name(f".{path.name}.{os.urandom(8).hex()}")
    try:
        temporary_path.write_bytes(content)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
