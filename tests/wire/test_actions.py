import pytest

from diktat.v1 import actions_pb2 as pb
from diktat.v1.pieces_pb2 import (
    AGENT_CITIZEN,
    AGENT_EMISSARY,
    AGENT_GUARD,
    AGENT_HIDDEN,
    AGENT_UNSPECIFIED,
    PIECE_SPY,
)
from diktat_engine import (
    Accept,
    Bid,
    Extend,
    Goods,
    Manifest,
    Offer,
    Piece,
    Pieces,
    Reason,
    Refusal,
    Send,
    Special,
    Stop,
    TakeMarker,
)
from diktat_wire.actions import decode_action, encode_action
from diktat_wire.choices import UNKNOWN_ACTION
from diktat_wire.framing import encode_field


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (
            Send("harbour", "GEC"),
            {"send": {"sector": "harbour", "team": [AGENT_GUARD, AGENT_EMISSARY, AGENT_CITIZEN]}},
        ),
        (Send("harbour", ""), {"send": {"sector": "harbour"}}),
        (Stop(), {"stop": {}}),
        (Extend(), {"extend": {}}),
        (Extend(Piece.SPY), {"extend": {"discard": PIECE_SPY}}),
        (Bid(0), {"bid": {}}),
        (Special(0), {"special": {"element": {"card": 0}}}),
        (Manifest("mint"), {"manifest": {"element": {"marker": "mint"}}}),
        (TakeMarker(), {"take_marker": {}}),
        (TakeMarker("mint"), {"take_marker": {"clear": "mint"}}),
        (Accept("polisec", 3), {"accept": {"seat": "polisec", "offer_id": 3}}),
    ],
    ids=str,
)
def test_action_encodes_to_expected_message(action, message):
    assert encode_action(action) == pb.Action(**message)
    assert decode_action(pb.Action(**message)) == action


def test_a_client_may_leave_out_the_empty_parts_of_an_offer():
    message = pb.Action(offer={"seat": "polisec", "get": {"cards": [7]}})
    assert decode_action(message) == Offer("polisec", Goods(), Goods(cards=(7,)))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (pb.Action(), "empty"),
        (pb.Action.FromString(encode_field(99, b"")), "kind"),
        (pb.Action(send={"team": [AGENT_GUARD, AGENT_HIDDEN]}), "Each agent"),
        (pb.Action(send={"team": [AGENT_UNSPECIFIED]}), "Each agent"),
        (pb.Action(send={"team": [77]}), "Each agent"),
        (pb.Action(extend={"discard": 77}), "discard"),
        (pb.Action(special={}), "element"),
        (pb.Action(manifest={"element": {}}), "element"),
        (pb.Action(accept={"seat": "polisec"}), "offer_id"),
        (pb.Action(send={"team": [AGENT_GUARD] * 100_000}), "16,384 bytes"),
        (pb.Action(first={"seat": "x" * 100_000}), "16,384 bytes"),
        (pb.Action(offer={"give": {"markers": ["mint"] * 10_000}}), "16,384 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_message_is_refused_with_its_cause(message, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        decode_action(message)
    assert refused.value.reason is Reason.MALFORMED_ACTION


@pytest.mark.parametrize(
    "action",
    [
        Bid(-1),
        Bid(2**32),
        Send("harbour", "GX"),
        Offer("polisec", Goods(Pieces(pp=-2))),
        UNKNOWN_ACTION,
        None,
        "extend",
    ],
    ids=repr,
)
def test_unencodable_action_is_refused(action):
    with pytest.raises(Refusal, match="not an action that can be sent") as refused:
        encode_action(action)
    assert refused.value.reason is Reason.MALFORMED_ACTION
