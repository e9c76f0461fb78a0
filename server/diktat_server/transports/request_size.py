"""The maximum size of a request: `message_bytes`, plus a whole pack for `CreateLadder`."""

from typing import Final

from diktat_engine.packs.limits import MAX_PACK_BYTES
from diktat_server.limits import Limits
from diktat_server.rpc.endpoint import Endpoint

JSON_EXPANSION: Final = 3
"""The maximum factor by which JSON escapes grow a pack: a 2-byte character becomes 6 bytes."""


def get_max_request_bytes(endpoint: Endpoint, limits: Limits, pack_expansion: int = 1) -> int:
    """Return the limit for `endpoint`, in an encoding that grows a pack by `pack_expansion`."""
    pack_bytes = MAX_PACK_BYTES if endpoint.method.name == "CreateLadder" else 0
    return limits.message_bytes + pack_expansion * pack_bytes
