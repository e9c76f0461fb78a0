from random import Random

import pytest

from diktat_server.store.compact_format import DAMAGED_LOG, compact_log, expand_log, read_compacted

ACTED = b'{"is":"acted","seat":"%b","action":"%b","at":%b%b}'
ENTRIES = [
    '{"is":"talked","seat":"a","text":"Večer","at":5}'.encode(),
    ACTED % (b"a", b"spy card", b"1800000000000", b',"request":"act:12:x.9"'),
    ACTED % (b"b", b"stop", b"1799999999999", b',"timed_out":true'),
    ACTED % (b"a", b"extend", b"1800000000500", b',"request":"act:12:x.10"'),
]
VERSION_1 = bytes.fromhex(
    "0178bbded413609b36f188218e7c9088c80861a9477ac1390724615a3b69f21165ec6191881c184744d183c3d0c8"
    "aa42ef0893522d4e0392500c10c4c8674718817a39607e38c202f2d21136889fa7303032314e3ecfc0c0b8582226"
    "80e1ff59c6af933919180171604bde"
)


def compact_entries(entries):
    generator = compact_log(entries)
    with pytest.raises(StopIteration) as stop:  # noqa: PT012
        while True:
            next(generator)
    return stop.value.value


def test_version_1_value_is_readable_from_any_position():
    assert expand_log(VERSION_1) == ENTRIES
    for start in range(6):
        assert read_compacted(VERSION_1, start) == list(enumerate(ENTRIES))[start:]


def test_random_entries_round_trip():
    rng = Random(19)
    pieces = [b"0", b"00", b"1", b"9" * 12, b'"', b"}", b"\n", b"\\", b"\xff", b"-", b"%b", b"a"]

    def draw_bytes():
        return b"".join(rng.choices(pieces, k=rng.randrange(4)))

    def draw_entry():
        time = rng.choice([draw_bytes(), b"%d" % rng.randrange(10 ** rng.randrange(25))])
        request = rng.choice([b"", draw_bytes(), b',"request":"%b"' % draw_bytes()])
        return rng.choice(
            [
                draw_bytes(),
                *[ACTED % (rng.choice([b"a", draw_bytes()]), draw_bytes(), time, request)] * 3,
            ]
        )

    for length in [*range(100), 5_000]:
        entries = [draw_entry() for _ in range(length)]
        assert expand_log(compact_entries(entries)) == entries


def test_truncated_or_corrupted_value_never_decodes_to_different_entries():
    for index in range(1, len(VERSION_1)):
        changed = VERSION_1[:index] + bytes([VERSION_1[index] ^ 1]) + VERSION_1[index + 1 :]
        assert read_compacted(VERSION_1[:index], 0) == DAMAGED_LOG
        assert expand_log(changed) in (None, ENTRIES)
