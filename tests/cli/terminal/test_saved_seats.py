from dataclasses import replace

import pytest

from diktat_cli.terminal.saved_seats import SavedSeat, StateDirectory

SEAT = SavedSeat("example.org:50051", True, None, "../../match", "polisec", "secret", "", "")


@pytest.fixture
def state_directory(state, monkeypatch):
    monkeypatch.setenv("DIKTAT_STATE", str(state))
    with StateDirectory() as directory:
        yield directory


def test_saved_seat_is_listed_per_server_until_deleted(state_directory):
    state_directory.save_seat(SEAT)
    state_directory.save_seat(replace(SEAT, server="example.com:50051"))
    assert list(StateDirectory().list_seats(SEAT.server)) == [SEAT]
    state_directory.delete_seat(SEAT)
    assert not list(state_directory.list_seats(SEAT.server))


def test_saved_token_is_readable_only_by_owner(state_directory, state):
    state_directory.save_seat(SEAT)
    (file,) = state.glob("seats/*.json")
    assert file.stat().st_mode & 0o077 == state.stat().st_mode & 0o077 == 0
    assert "secret" not in repr(SEAT)


def test_seat_lock_is_exclusive(state_directory):
    with StateDirectory() as other:
        other.save_seat(SEAT)
        assert not state_directory.lock_seat(SEAT)
    assert state_directory.lock_seat(SEAT)


@pytest.mark.parametrize("content", [b"", b"\xff", b"[]", b'{"server": 1}'])
def test_corrupt_seat_file_is_skipped(state_directory, state, content):
    state_directory.save_seat(SEAT)
    (state / "seats" / "damaged.json").write_bytes(content)
    assert list(state_directory.list_seats(SEAT.server)) == [SEAT]
