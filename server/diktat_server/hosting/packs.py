"""The packs that are offered for new matches, and the packs of stored matches."""

import asyncio
import re
from collections import OrderedDict
from collections.abc import Sequence
from typing import Final

from diktat_engine.packs import Pack, PackError, built_in_packs, load_pack, parse_pack
from diktat_server.config import Config
from diktat_server.errors import RpcError, ServerReason, StartupError, sanitize_text
from diktat_server.store.base import Store

_DIGEST_PATTERN: Final = re.compile(r"[0-9a-f]{1,128}")

MAX_CACHED_PACKS: Final = 32
"""The size of the LRU cache of packs that are not on offer. A live match keeps its own pack."""


class PackRegistry:
    def __init__(
        self, files: Sequence[str], store: Store, default_id: str = Config.default_pack
    ) -> None:
        """Load the built-in packs and `files`. A file replaces a built-in pack with its id."""
        self._store = store
        self.offered = {name: load_pack(name) for name in built_in_packs()}
        file_by_id: dict[str, str] = {}
        for file in files:
            pack = load_pack(file)
            if pack.id in file_by_id and pack != self.offered[pack.id]:
                raise StartupError(f"{file_by_id[pack.id]} and {file} both have the id {pack.id}.")
            file_by_id[pack.id] = file
            self.offered[pack.id] = pack
        if default_id not in self.offered:
            raise StartupError(
                f"--default-pack must be the id of an offered pack ({', '.join(self.offered)}), "
                f"got {sanitize_text(default_id)!r}. Offer a file with --pack."
            )
        self._default_id = default_id
        self.offered = {default_id: self.offered[default_id], **self.offered}
        self._offered_by_digest = {pack.digest: pack for pack in self.offered.values()}
        self._cache: OrderedDict[str, Pack] = OrderedDict()

    async def save_offered_packs(self) -> None:
        """Write the offered packs to the store, so that editing a file affects no match."""
        for pack in self.offered.values():
            await self._store.save_pack(pack.digest, pack.toml)

    def get_by_id(self, pack_id: str) -> Pack:
        """Return an offered pack, or the default pack if `pack_id` is empty."""
        pack = self.offered.get(pack_id or self._default_id)
        if pack is None:
            raise self._make_not_found_error(pack_id)
        return pack

    def is_in_memory(self, digest: str) -> bool:
        return digest in self._offered_by_digest or digest in self._cache

    async def load_by_digest(self, digest: str) -> Pack:
        """Return a pack from memory or from the store, or raise `RpcError`."""
        if digest in self._offered_by_digest:
            return self._offered_by_digest[digest]
        if digest not in self._cache:
            self._cache.setdefault(digest, await self._load_stored(digest))
            if len(self._cache) > MAX_CACHED_PACKS:
                self._cache.popitem(last=False)
        self._cache.move_to_end(digest)
        return self._cache[digest]

    async def parse_custom_pack(self, toml: str) -> Pack:
        """Parse a league's own pack, without offering it for other matches."""
        try:
            return await asyncio.to_thread(parse_pack, toml)
        except PackError as error:
            raise RpcError(ServerReason.INVALID_SETUP, sanitize_text(str(error), 1_000)) from None

    async def _load_stored(self, digest: str) -> Pack:
        toml = await self._store.load_pack(digest) if _DIGEST_PATTERN.fullmatch(digest) else None
        if toml is None:
            raise self._make_not_found_error(digest)
        try:
            return await asyncio.to_thread(parse_pack, toml)
        except PackError:
            message = "This server cannot parse the pack, which may need a newer server. Retry."
            raise RpcError(ServerReason.STORE_UNAVAILABLE, message) from None

    def _make_not_found_error(self, name: str) -> RpcError:
        return RpcError(
            ServerReason.PACK_NOT_FOUND,
            f"This server has no pack {sanitize_text(name)!r}. "
            f"Available: {', '.join(self.offered)}.",
            pack=sanitize_text(name),
        )
