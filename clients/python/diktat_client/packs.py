"""A process-wide cache of packs by digest. The content for a digest never changes."""

from typing import Final

from diktat.v1 import lobby_pb2
from diktat_client.connection import ServerConnection
from diktat_engine.packs import Pack, built_in_packs, load_pack, parse_pack

_MAX_CACHED_PACKS: Final = 64
_cache: Final[dict[str, Pack]] = {}


async def get_pack_by_digest(connection: ServerConnection, digest: str) -> Pack:
    """Return the pack with `digest`, from the cache, the built-in packs or the server."""
    if pack := _cache.get(digest):
        return pack
    for pack_id in built_in_packs():
        if load_pack(pack_id).digest == digest:
            return _cache_pack(load_pack(pack_id))
    return await fetch_pack(connection, lobby_pb2.GetPackRequest(digest=digest))


async def fetch_pack(connection: ServerConnection, request: lobby_pb2.GetPackRequest) -> Pack:
    response = await connection.call(request, lobby_pb2.GetPackResponse)
    return _cache.get(response.pack.digest) or _cache_pack(
        parse_pack(response.toml, "the server's pack")
    )


def _cache_pack(pack: Pack) -> Pack:
    """Cache `pack` under its computed digest, so that a server cannot poison the cache."""
    if len(_cache) >= _MAX_CACHED_PACKS:
        _cache.clear()
    _cache[pack.digest] = pack
    return pack
