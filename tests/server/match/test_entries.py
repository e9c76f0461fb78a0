"""The stored JSON of each log entry. Stores of earlier releases contain these tags and keys."""

import json

import pytest

from diktat_server.match.entries import Entry, decode_entry, encode_entry

# Every field has a value other than its default, because a default is not stored.
STORED_ENTRIES = [
    '{"is":"created","at":1,"request":"r","pack":"ab","revision":1,"rules":{"cycles":1},'
    '"deck":[2,1],"table_size":2,"name":"n","host":"h","invitation":"i","time_limit":3,'
    '"bot_pace":4,"start_when_full":true,"chosen_deck":true,"bots":[{"seat":"a","name":"n"}],'
    '"kept_seats":["a"],"account":"ac","ladder":"l","creator":"c","host_player":"p"}',
    '{"is":"joined","occupant":{"seat":"a","name":"n","token":"t","bot":"b","reclaimable":true,'
    '"wait_until":2,"player":"p","spare_token":"s"},"queued":true,"at":1}',
    '{"is":"left","seat":"a","at":1}',
    '{"is":"started","at":1}',
    '{"is":"acted","seat":"a","action":"extend","timed_out":true,"stood_in":true,"at":1}',
    '{"is":"talked","seat":"a","text":"Yes","to":"b","translations":[["fr","Oui"]],"at":1}',
    '{"is":"handedover","seat":"a","bot":"b","reason":"resigned","at":1}',
    '{"is":"reclaimed","seat":"a","at":1}',
    '{"is":"clockrestarted","at":1}',
    '{"is":"aborted","reason":"abandoned","at":1}',
]


def get_tag(stored):
    return json.loads(stored)["is"]


@pytest.mark.parametrize("stored", STORED_ENTRIES, ids=get_tag)
def test_stored_entry_round_trips_byte_for_byte(stored):
    entry = decode_entry(stored.encode())
    assert (encode_entry(entry), entry.kind) == (stored, get_tag(stored))


def test_every_entry_type_has_a_stored_example():
    decoded_types = {type(decode_entry(stored.encode())) for stored in STORED_ENTRIES}
    assert decoded_types == set(Entry.__subclasses__())
