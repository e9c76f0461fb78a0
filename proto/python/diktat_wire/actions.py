"""Encoding of actions, and validation of untrusted ones before they reach the rules."""

from typing import Final

from diktat.v1 import actions_pb2 as pb
from diktat.v1 import pieces_pb2
from diktat_engine import Action, Reason, Refusal
from diktat_wire.bounded_cache import BoundedCache
from diktat_wire.decoding import build_decoder
from diktat_wire.encoding import build_encoder

__all__ = ["MAX_ACTION_BYTES", "decode_action", "encode_action"]

MAX_ACTION_BYTES: Final = 16 * 1024

_SENDABLE: Final = {pieces_pb2.AGENT_CITIZEN, pieces_pb2.AGENT_GUARD, pieces_pb2.AGENT_EMISSARY}
_DISCARDABLE: Final = set(pieces_pb2.Piece.values())

_encode: Final = build_encoder(pb.Action.DESCRIPTOR)
_decode: Final = build_decoder(pb.Action.DESCRIPTOR)


def encode_action(action: Action) -> pb.Action:
    """Encode `action`. Raises `Refusal` if it is not representable, such as a negative bid."""
    try:
        return pb.Action(**_encode(action))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise _make_malformed_error(
            f"{action!r:.200} is not an action that can be sent: numbers must be non-negative "
            "integers, and a team must contain only the letters C, G and E."
        ) from error


def decode_action(message: pb.Action) -> Action:
    """Decode `message`. Raises `Refusal` if it is malformed, and so illegal in every position."""
    return _ACTION_CACHE[message.SerializeToString()]


def _parse_action(serialised: bytes) -> Action:
    if len(serialised) > MAX_ACTION_BYTES:
        raise _make_malformed_error(
            f"action must be at most {MAX_ACTION_BYTES:,} bytes, got {len(serialised):,}."
        )
    message = pb.Action.FromString(serialised)
    _validate_action(message)
    action: Action = _decode(message)
    return action


_ACTION_CACHE: Final = BoundedCache(_parse_action)


def _validate_action(message: pb.Action) -> None:
    match message.WhichOneof("kind"):
        case None:
            raise _make_malformed_error(
                "The action is empty, or of a kind that this server does not know."
            )
        case "send" if not _SENDABLE.issuperset(message.send.team):
            raise _make_malformed_error(
                "Each agent in send.team must be a Citizen, a Guard or an Emissary."
            )
        case "extend" if message.extend.discard not in _DISCARDABLE:
            raise _make_malformed_error("extend.discard must be an agent, a Spy or an Assassin.")
        case "special" | "manifest" as kind if not getattr(message, kind).element.ListFields():
            raise _make_malformed_error(f"{kind}.element must be a card, a marker or the faction.")
        case "choose" if message.choose.piece not in _DISCARDABLE:
            raise _make_malformed_error("choose.piece must be an agent.")
        case "accept" if not message.accept.offer_id:
            raise _make_malformed_error("accept.offer_id is required.")


def _make_malformed_error(message: str) -> Refusal:
    return Refusal(Reason.MALFORMED_ACTION, message)
