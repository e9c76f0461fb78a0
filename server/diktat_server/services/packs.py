"""`GetServerInfo`, `ListPacks` and `GetPack`."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Final

from diktat.v1 import lobby_pb2 as pb
from diktat_bots import BUILT_IN_BOTS
from diktat_engine.packs import Pack
from diktat_server.config import Config
from diktat_server.hosting.packs import PackRegistry
from diktat_server.rate_limits.rate_limiter import RateLimiter
from diktat_server.rpc.call import Call
from diktat_server.telemetry.metrics import VERSION
from diktat_wire.packs import encode_pack

_PARSE_COST: Final = 25  # In calls.


@dataclass
class PackService:
    _packs: PackRegistry
    _rates: RateLimiter
    _config: Config
    grpc_port: int = 0
    web_port: int = 0

    async def get_server_info(
        self, request: pb.GetServerInfoRequest, call: Call
    ) -> pb.GetServerInfoResponse:
        self._rates.charge(call)
        return pb.GetServerInfoResponse(
            version=VERSION,
            house_bots=BUILT_IN_BOTS,
            api_key_required=bool(self._config.api_keys),
            registration_closed=not self._config.registration,
            grpc_port=self.grpc_port,
            web_port=self.web_port,
            anonymous=call.anonymous,
        )

    async def list_packs(self, request: pb.ListPacksRequest, call: Call) -> pb.ListPacksResponse:
        self._rates.charge(call)
        packs = self._packs.offered.values()
        return pb.ListPacksResponse(
            packs=[pb.PackSummary(id=pack.id, name=pack.name, digest=pack.digest) for pack in packs]
        )

    async def get_pack(self, request: pb.GetPackRequest, call: Call) -> pb.GetPackResponse:
        packs = self._packs
        needs_parsing = request.digest and not packs.is_in_memory(request.digest)
        self._rates.charge(call, _PARSE_COST if needs_parsing else 1)
        pack = (
            await packs.load_by_digest(request.digest)
            if request.digest
            else packs.get_by_id(request.id)
        )
        return _build_pack_response(pack)


@lru_cache(maxsize=16)
def _build_pack_response(pack: Pack) -> pb.GetPackResponse:
    return pb.GetPackResponse(pack=encode_pack(pack), toml=pack.toml)
