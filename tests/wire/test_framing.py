import pytest

from diktat.v1 import updates_pb2, view_pb2
from diktat_wire.framing import encode_field, get_varint_tag


@pytest.mark.parametrize("size", [1, 127, 128, 16_383, 16_384, 3_000_000])
def test_length_delimited_field_matches_protobuf(size):
    assert encode_field(21, b"x" * size) == view_pb2.View(winners=["x" * size]).SerializeToString()


@pytest.mark.parametrize("value", [0, 1, 127, 128, 300, 2**32 - 1])
def test_varint_field_matches_protobuf(value):
    assert (
        get_varint_tag(12).encode_varint(value)
        == view_pb2.View(face_down_card=value).SerializeToString()
    )


def test_joined_fields_are_a_message_and_an_empty_one_is_present():
    update = updates_pb2.Update.FromString(
        get_varint_tag(1).encode_varint(9) + encode_field(4, b"")
    )
    assert update == updates_pb2.Update(cursor=9, view={})


def test_a_negative_varint_is_an_error():
    with pytest.raises(ValueError, match="-1"):
        get_varint_tag(1).encode_varint(-1)
