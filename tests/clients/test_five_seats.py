"""Python, TypeScript, Go, Java and a house bot at one table."""

import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from diktat_bots import RandomBot
from diktat_client import Client, MatchState
from diktat_engine import OMNISCIENT, Goods, Offer, Pieces
from diktat_engine.events import Traded
from tests.clients.programs import TIMEOUT_SECONDS
from tests.clients.projects import LANGUAGES
from tests.support.servers import DIKTAT, ServerProcess

pytestmark = pytest.mark.tools


def test_four_language_match_survives_sigkill(start_program, tmp_path):
    halfway, restarted = threading.Event(), threading.Event()
    random_bot = RandomBot(1)
    offered_seats = set()

    def python_bot(view, choices):
        for player in view.players[2:]:  # As the Administrator, it trades before anyone moves.
            if player.seat not in offered_seats:
                offered_seats.add(player.seat)
                return Offer(player.seat, Goods(Pieces(pp=1)), Goods(Pieces(citizen=1)))
        if view.cycle == 2:  # Hold the match here, so that the kill falls in its middle.
            halfway.set()
            restarted.wait(TIMEOUT_SECONDS)
        return random_bot(view, choices)

    with (
        ServerProcess(tmp_path / "diktat.db") as server,
        ThreadPoolExecutor() as pool,
        Client(server.address, retry_for=TIMEOUT_SECONDS) as client,
    ):
        lobby = client.create_match(seats=5, unlisted=True)
        ticket = client.join(lobby, name="Python bot", faction="coordination")
        client.add_bot(lobby, "heuristic")
        python_future = pool.submit(client.play, ticket, python_bot, offer_wait=TIMEOUT_SECONDS)
        arguments = (server.address, lobby.match_id, lobby.link.invitation)
        bots = [start_program(language, "bot", *arguments) for language in LANGUAGES]
        for bot in bots:
            bot.wait_until(halfway.is_set)

        server.kill()
        for bot in bots:
            bot.wait_for("retrying")
        server.start()
        assert client.get_match(lobby).state is MatchState.RUNNING
        restarted.set()

        last_lines = {bot.finish() for bot in bots}
        match = python_future.result(TIMEOUT_SECONDS).match
        events = [event for update in client.replay(lobby, OMNISCIENT) for event in update.events]
        client.get_record(lobby).save(tmp_path / "match.diktat")

    assert match.state is MatchState.FINISHED
    assert last_lines == {f"winners: {' '.join(match.winners)}"}
    assert [seat.house_bot for seat in match.seats] == [None, "heuristic", None, None, None]
    assert {seat.name for seat in match.seats[2:]} == {"TypeScript bot", "Go bot", "Java bot"}
    sellers = {e.receiver for e in events if isinstance(e, Traded) and e.maker == ticket.seat}
    assert sellers == {seat.seat for seat in match.seats[2:]}
    replayed = subprocess.check_output(
        [*DIKTAT, "replay", tmp_path / "match.diktat", "--as", "spectator", "--json"], text=True
    )
    assert tuple(json.loads(replayed.splitlines()[-1])["view"]["winners"]) == match.winners
