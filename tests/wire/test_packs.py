import pytest

from diktat.v1 import pack_pb2 as pb
from diktat_engine import Rules, SetupError
from diktat_engine.packs import describe_element
from diktat_wire.packs import (
    decode_rule_options,
    decode_rules,
    encode_pack,
    encode_rule_options,
    encode_rules,
)
from tests.wire.games import FIXTURE, PRAGUE

EFFECTS = ("development", "on_take", "special", "manifestation", "standing")


@pytest.mark.parametrize("pack", [PRAGUE, FIXTURE], ids=lambda pack: pack.id)
def test_a_pack_is_sent_whole_with_the_text_of_each_element(pack):
    message = encode_pack(pack)
    assert (message.id, message.name, message.digest) == (pack.id, pack.name, pack.digest)
    assert decode_rules(message.rules) == pack.rules
    assert [(f.id, f.rank) for f in message.factions] == [(f.id, f.rank) for f in pack.factions]
    sent = [c.element for c in message.cards] + [f for s in message.sectors for f in s.faces]
    elements = [c.element for c in pack.cards] + [f for s in pack.sectors for f in s.faces]
    for element_message, element in zip(sent, elements, strict=True):
        assert element_message.text == describe_element(element)
        for effect in EFFECTS:
            assert element_message.HasField(effect) == (getattr(element, effect) is not None)
        if element.special is not None:
            assert element_message.special.gain.pieces.pp == element.special.gain.pieces.pp


def test_rules_round_trip():
    rules = Rules(cycles=5, develop_cost=0, keep_tokens=True, trading=False)
    assert decode_rules(encode_rules(rules)) == rules


def test_an_option_set_to_zero_or_false_differs_from_one_left_out():
    options = {"develop_cost": 0, "trading": False}
    serialised = encode_rule_options(options).SerializeToString()
    assert decode_rule_options(pb.RuleOptions.FromString(serialised)) == options
    assert decode_rule_options(pb.RuleOptions()) == {}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"cycle": 2}, "Did you mean 'cycles'"), ({"cycles": -1}, "from 1"), ({"trading": 1}, "true")],
)
def test_invalid_option_error_gives_cause(options, cause):
    with pytest.raises(SetupError, match=cause):
        encode_rule_options(options)
