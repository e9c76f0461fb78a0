"""Loads packs from files, including the built-in packs.

A built-in pack is `ID.toml` in this directory. When a released one changes, its old file moves to
`older/ID-DIGEST.toml` (the digest's first 12 digits), so that records that pin it still replay.
"""

import os
from functools import cache
from pathlib import Path

from diktat_engine.model.pack import Pack
from diktat_engine.model.text_input import decode_text, read_bytes
from diktat_engine.packs.errors import PackError
from diktat_engine.packs.limits import MAX_PACK_BYTES
from diktat_engine.packs.parsing import make_too_large_error, parse_pack


def load_pack(id_or_path: str | os.PathLike[str]) -> Pack:
    """Load a built-in pack by id, such as `"velvet"`, or a pack file by path.

    Raises `PackError`.
    """
    if isinstance(id_or_path, str) and id_or_path in built_in_packs():
        return _load_built_in_file(f"{id_or_path}.toml")
    source = os.fspath(id_or_path)
    try:
        content = read_bytes(Path(source), MAX_PACK_BYTES)
    except FileNotFoundError:
        problem = f"There is no such file. The built-in packs are: {', '.join(built_in_packs())}."
        raise PackError(source, problem) from None
    except OSError as error:
        raise PackError(source, f"The file cannot be read: {error.strerror}.") from None
    except ValueError:
        raise PackError(ascii(source), "The path is not a valid file name.") from None
    if content is None:
        raise make_too_large_error(source)
    try:
        return parse_pack(decode_text(content), source)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise PackError(source, "This is not UTF-8. Save the file as UTF-8.", line=line) from None


@cache
def built_in_packs() -> tuple[str, ...]:
    """Return the ids of the built-in packs, sorted."""
    return tuple(sorted([path.stem for path in _get_pack_directory().glob("*.toml")]))


def is_built_in(pack: Pack) -> bool:
    """Return whether `pack` has the digest of a current or earlier version of a built-in pack."""
    return find_built_in_pack(pack.id, pack.digest) is not None


def find_built_in_pack(pack_id: str, digest: str) -> Pack | None:
    if pack_id not in built_in_packs():
        return None
    for name in (f"{pack_id}.toml", *_list_older_files(pack_id)):
        if _load_built_in_file(name).digest == digest:
            return _load_built_in_file(name)
    return None


@cache
def _list_older_files(pack_id: str) -> tuple[str, ...]:
    paths = _get_pack_directory().glob(f"older/{pack_id}-{'?' * 12}.toml")
    return tuple([f"older/{path.name}" for path in paths])


@cache
def _load_built_in_file(name: str) -> Pack:
    return load_pack(_get_pack_directory() / name)


def _get_pack_directory() -> Path:
    return Path(__file__).parent
