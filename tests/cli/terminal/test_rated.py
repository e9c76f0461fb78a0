"""Names, rated games and muting, through a pseudo-terminal."""

import signal

import pytest

from diktat_client import Client
from diktat_engine.records import parse_action
from tests.cli.terminal.driver import GAME_OVER, QUESTION
from tests.sdk.ladders import SHORT_LADDER_SETTINGS, generate_name


@pytest.fixture
def owner(server):
    with Client(server.address) as client:
        key = client.register(generate_name("owner")).key
    with Client(server.address, player_key=key) as client:
        yield client


def test_rated_game_resumes_from_another_state_directory(start_terminal, server, owner, tmp_path):
    rated = (
        "--server",
        server.address,
        "--ladder",
        owner.create_ladder(generate_name("cup"), **SHORT_LADDER_SETTINGS).id,
    )
    name, first = generate_name("[b]Ada"), start_terminal(*rated)
    for attempt, typed in enumerate([owner.get_player().player.name, name], 1):
        first.wait_until(lambda n=attempt: "".join(first.lines).count("Pick a name") == n, "a name")
        first.press(f"{typed}\r")
    key = first.expect_output(r"^  ([0-9a-f]{48})$")[1]
    first.expect_output(QUESTION)
    assert f"You are {name}." in first.transcript
    first.kill()

    second = start_terminal(*rated, "--key", key, DIKTAT_STATE=str(tmp_path / "elsewhere"))
    second.expect_output("^Welcome back")
    second.expect_output(QUESTION)
    second.type_line("hint")
    second.expect_output("^Refused: Hints are only for an unrated match")
    second.type_line("")
    with Client(server.address, player_key=key) as client:
        ((_, ticket),) = client.my_matches(unfinished=True)

        def get_default_move():
            with client.open(ticket) as table:
                return next(str(table.prompt.choices.default_action) for _ in table if table.prompt)

        second.play_until(GAME_OVER, get_default_move)
    assert second.wait_for_exit() == 0
    (result,) = owner.list_results(player=name)
    (seat,) = [seat for seat in result.seats if seat.name == name]
    assert f"rating {seat.after} ({round(seat.after.value) - 1500:+})" in second.transcript

    third = start_terminal(
        "--server", server.address, "--as", name, "--players", 2, "--bots", "random"
    )
    third.expect_output(QUESTION)
    with Client(server.address, player_key=key) as client:
        ((match, _),) = client.my_matches(unfinished=True)
    assert not match.ladder_id


def test_sigint_cancels_pairing_and_resignation_ranks_last(start_terminal, server, owner):
    ladder = owner.create_ladder(generate_name("cup"), **SHORT_LADDER_SETTINGS).id
    rated, name = ("--server", server.address, "--ladder", ladder), generate_name("Ada")
    ada = start_terminal(*rated, "--name", name, "--max-wait", 600)
    ada.wait_until(lambda: "Waiting for players" in "".join(ada.lines), "the wait")
    ada.send_signal(signal.SIGINT)
    assert ada.wait_for_exit() == 130
    assert owner.list_matches(player=name) == []

    ada = start_terminal(*rated)
    ada.expect_output(QUESTION)
    ada.type_line("resign yes")
    ada.expect_output(r"^You come last|^Result: 2nd of 2 \(forfeited\)")
    assert ada.wait_for_exit() == 0


def test_muted_seats_talk_is_hidden_until_unmuted(start_terminal, server):
    with Client(server.address) as client:
        lobby = client.create_match(seats=2)
        ticket = client.join(lobby, faction="coordination")
        ada = start_terminal(lobby.link, "--faction", "polisec")
        ada.expect_status("Waiting for coordination")
        ada.type_line("mute coordinaton")
        ada.expect_output(r"Did\s+you\s+mean\s+'coordination'")
        ada.type_line("mute Coordination")
        ada.expect_output("^Muted: coordination")
        with client.open(ticket) as table:
            table.talk("Rude")
            table.talk("Ruder", to="polisec")
            while table.prompt is None:
                table.next(60)
            table.act(parse_action("first polisec"), table.prompt)
            ada.expect_output("^Your turn")
            ada.type_line("unmute")
            ada.expect_output("^Nobody is muted")
            table.talk("Sorry")
        ada.expect_output("^<coordination> Sorry")
        assert "Rude" not in ada.transcript
