"""The output directory of records and `matches.jsonl`. Each file is replaced atomically."""

import json
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, Final

from diktat_cli.ratings import format_iso_time, result_to_json
from diktat_client import MatchInfo, MatchResult, Record
from diktat_engine import DiktatError
from diktat_engine.packs import parse_pack
from diktat_engine.records import save_record

INDEX_FILE_NAME: Final = "matches.jsonl"

_SAFE_ID: Final = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_TALK: Final = re.compile(r"^# (?:say (\S+)|whisper (\S+) (\S+)): (.*)$", re.MULTILINE)
_parse_pack_cached: Final = lru_cache(maxsize=8)(parse_pack)


class ExportDirectory:
    def __init__(self, path: Path, index: IO[bytes], ids: sqlite3.Connection, talk: bool) -> None:
        self._path = path
        self._index = index
        self._ids = ids
        self._talk = talk
        self.written_count = 0
        self.kept_count = 0
        """The number of index lines kept from earlier exports."""

    def add_match(self, match: MatchInfo, record: Record, result: MatchResult) -> None:
        if not _SAFE_ID.fullmatch(match.id):
            raise DiktatError(f"The match id {match.id[:64]!r} is not a valid file name.")
        file = self._path / f"{match.id}.diktat"
        with _replace_atomically(file) as temporary_path:
            if record.pack_toml:
                save_record(temporary_path, record.text, _parse_pack_cached(record.pack_toml))
            else:
                record.save(temporary_path)
        line = result_to_json(result) | {
            "record": file.name,
            "created": format_iso_time(match.create_time),
            "pack_digest": match.pack_digest,
            "winners": match.winners,
        }
        if self._talk:
            line["talk"] = _parse_talk(record.text)
        self._index.write(f"{json.dumps(line)}\n".encode())
        self._ids.execute("INSERT OR IGNORE INTO written VALUES (?)", [match.id])
        self.written_count += 1

    def keep_earlier_lines(self) -> None:
        """Copy the old index lines of matches not exported now, which may have been deleted."""
        with suppress(FileNotFoundError), (self._path / INDEX_FILE_NAME).open("rb") as earlier:
            for line in earlier:
                query = self._ids.execute(
                    "SELECT 1 FROM written WHERE id = ?", [_parse_match_id(line)]
                )
                if line.strip() and query.fetchone() is None:
                    self._index.write(line.removeprefix(b"\xef\xbb\xbf").rstrip() + b"\n")
                    self.kept_count += 1


@contextmanager
def open_export_directory(path: Path, talk: bool) -> Iterator[ExportDirectory]:
    path.mkdir(parents=True, exist_ok=True)
    # An unnamed SQLite database is a temporary file, so memory use stays constant.
    with (
        _replace_atomically(path / INDEX_FILE_NAME) as temporary_path,
        temporary_path.open("wb") as index,
        closing(sqlite3.connect("")) as ids,
    ):
        ids.execute("CREATE TABLE written (id TEXT PRIMARY KEY) WITHOUT ROWID")
        directory = ExportDirectory(path, index, ids, talk)
        yield directory
        directory.keep_earlier_lines()


@contextmanager
def _replace_atomically(file: Path) -> Iterator[Path]:
    temporary_path = file.with_name(f".{file.name}.{secrets.token_hex(4)}")
    try:
        yield temporary_path
        temporary_path.replace(file)
    finally:
        temporary_path.unlink(missing_ok=True)


def _parse_talk(record: str) -> list[dict[str, Any]]:
    return [
        {"faction": speaker or whisperer, "to": to or None, "text": text}
        for speaker, whisperer, to, text in _TALK.findall(record)
    ]


def _parse_match_id(line: bytes) -> str:
    with suppress(ValueError, KeyError, TypeError, RecursionError):  # Keep unknown lines.
        return str(json.loads(line)["match"])
    return ""
