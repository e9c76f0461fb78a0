"""A valid request and the required credentials for every RPC.

The tests that iterate over the descriptors fail for a new RPC until it is in `RPC_SPECS`.
"""

from typing import NamedTuple

from tests.server.games import A, build_action
from tests.support.ports import METHODS, RpcFailure, WebClient, build_request


class RpcSpec(NamedTuple):
    required_role: str
    """One of: anyone, viewer, seat, host, member (a seat or the host), player and admin."""
    state: str = "running"
    """A state of the match in which it can succeed."""
    fields: dict = {}  # noqa: RUF012


RPC_SPECS = {
    "GetServerInfo": RpcSpec("anyone"),
    "ListPacks": RpcSpec("anyone"),
    "GetPack": RpcSpec("anyone"),
    "ListMatches": RpcSpec("anyone"),
    "CreateMatch": RpcSpec("anyone", fields={"host_token": "h" * 32}),
    "JoinQueue": RpcSpec("anyone", fields={"seat_token": "q" * 32}),
    "GetMatch": RpcSpec("viewer"),
    "JoinMatch": RpcSpec("viewer", "lobby", {"seat_token": "j" * 32}),
    "GetView": RpcSpec("viewer"),
    "Poll": RpcSpec("viewer", fields={"max_wait": {}}),
    "GetRules": RpcSpec("viewer"),
    "Watch": RpcSpec("viewer"),
    "Play": RpcSpec("viewer"),
    "GetRecord": RpcSpec("viewer", "finished"),
    "ReplayMatch": RpcSpec("viewer", "finished", {"everything": True}),
    "GetReview": RpcSpec("viewer", "finished", {"everything": True}),
    "GetHint": RpcSpec("seat"),
    "Act": RpcSpec("seat", fields={"action": build_action(f"offer {A} give pp:1 get nothing")}),
    "Talk": RpcSpec("seat", fields={"text": "hello"}),
    "ReclaimSeat": RpcSpec("seat"),
    "Resign": RpcSpec("seat"),
    "Rematch": RpcSpec("seat", "finished", {"seat_token": "r" * 32}),
    "LeaveMatch": RpcSpec("member", "lobby", {"seat": "garde-noire"}),
    "AddBot": RpcSpec("host", "lobby"),
    "StartMatch": RpcSpec("host", "lobby"),
    "CancelMatch": RpcSpec("host", "lobby"),
    "RegisterPlayer": RpcSpec("anyone", fields={"name": "Visitor", "key": "v" * 32}),
    "GetPlayer": RpcSpec("anyone", fields={"player": "heuristic"}),
    "ListLadders": RpcSpec("anyone"),
    "GetLadder": RpcSpec("anyone"),
    "GetStandings": RpcSpec("anyone"),
    "GetResult": RpcSpec("viewer", "finished"),
    "ListResults": RpcSpec("anyone or player", fields={"ladder_id": "main"}),
    "ListMyMatches": RpcSpec("player"),
    "CreateLadder": RpcSpec("player or admin", fields={"ladder_id": "club"}),
    "UpdateLadder": RpcSpec("player or admin", fields={"ladder_id": "club"}),
    "EnterLadder": RpcSpec("player", fields={"max_wait": {"seconds": 600}}),
    "LeaveLadder": RpcSpec("player"),
    "ReplacePlayerKey": RpcSpec("player", fields={"new_key": "n" * 32}),
    "EndSession": RpcSpec("player"),
    "DeletePlayer": RpcSpec("player"),
    "ListAllMatches": RpcSpec("admin"),
    "InspectMatch": RpcSpec("admin"),
    "HandSeatToBot": RpcSpec("admin", fields={"seat": A}),
    "ExportRecord": RpcSpec("admin", "finished"),
    "AbortMatch": RpcSpec("admin"),
    "DeleteMatch": RpcSpec("admin"),
    "RepairMatch": RpcSpec("admin"),
    "GetStatus": RpcSpec("admin"),
    "ListStuckMatches": RpcSpec("admin", fields={"idle_for": {}}),
    "ListCallers": RpcSpec("admin"),
    "AbortCallerMatches": RpcSpec("admin", fields={"caller": "192.0.2.1"}),
    "BanPlayer": RpcSpec("admin", fields={"player": "Visitor", "lift": True}),
    "BanAddress": RpcSpec("admin", fields={"address": "192.0.2.1"}),
    "ListBans": RpcSpec("admin"),
    "RenamePlayer": RpcSpec("admin", fields={"player": "Visitor", "name": "Visitor"}),
    "VoidMatch": RpcSpec("admin"),
}


def supports_rpc(port, name):
    """Return whether `port` serves the RPC `name`.

    The web port lacks Play and the admin service.
    """
    return not (
        isinstance(port, WebClient) and (name == "Play" or RPC_SPECS[name].required_role == "admin")
    )


def build_valid_request(name, match_id):
    if name == "Play":
        return build_request(name, open={"match_id": match_id})
    message = build_request(name, **RPC_SPECS[name].fields)
    if hasattr(message, "match_id"):
        message.match_id = match_id
    return message


async def call_rpc(port, name, message, token="", metadata=None):
    """Return the bytes of the response or of a stream's first batch, or the `RpcFailure`."""
    try:
        if not METHODS[name].server_streaming:
            return await port.send(name, message, token, metadata)
        feed = await port.stream(name, message, token, metadata)
    except RpcFailure as failure:
        return failure
    await feed.close()
    return b"".join(feed.batches)
