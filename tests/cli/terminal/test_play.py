"""`diktat play` through a pseudo-terminal, against real servers."""

import re
import subprocess
import sys

import trustme

from diktat_client import Client
from diktat_engine.records import load_record
from diktat_server import LocalServer
from tests.cli.terminal.driver import GAME_OVER, QUESTION, build_environment
from tests.support.proxy import Proxy

COLOUR = re.compile(rb"\x1b\[(\d+;)*(3\d|4\d|9\d|10\d)(;\d+)*m")
LINK = r"(?s)diktat play '(.*?)'"


def test_game_completes_despite_typo_refusal_and_reconnect(start_terminal, server, state):
    with Proxy(server.address) as proxy:
        table = (
            "--players 3 --bots heuristic,random --faction coordination --pace 0 --rule cycles=1"
        )
        ada = start_terminal("--server", proxy.address, *table.split())
        ada.expect_output("^Who manoeuvres first")
        ada.type_line("frist coordination")
        ada.expect_output("There is no action or command 'frist'. Did you mean 'first'?")
        ada.press("fi\t")
        ada.expect_status("Your move", "first")
        ada.press(" coo\t")
        ada.expect_status("Your move", "first coordination")
        ada.press("\r")
        ada.expect_output("^Your turn: send SECTOR TEAM")
        ada.type_line("send zizkov EEEE")
        ada.expect_output("^Refused: .*")
        ada.type_line("send zizkow GE")
        ada.expect_output(r"(?s)^Refused: .*Did\s+you\s+mean\s+'zizkov'")

        proxy.reject_connections()
        ada.expect_status("The connection is lost")
        ada.type_line("send Žižkov guard emissary")
        proxy.accept_connections()
        ada.expect_output("^Connected again")
        ada.expect_output(r"^Coordination sends 2 agents \(GE\) to Žižkov")
        ada.expect_status("Your move .* 3C 2G 2E")

        ada.play_until(GAME_OVER)
        assert ada.wait_for_exit() == 0
    (path,) = (state / "records").iterdir()
    record = load_record(path)
    assert record.match.over
    assert [str(action) for _, action in record.actions[:2]] == [
        "first coordination",
        "send zizkov GE",
    ]
    assert not list((state / "seats").iterdir())
    assert COLOUR.search(ada.raw)
    assert "Traceback" not in ada.transcript


def test_level_flag_selects_bots_and_hint_gives_a_reason(start_terminal):
    assert start_terminal("--level", 1, "--bots", "random").wait_for_exit() == 1
    ada = start_terminal(
        "--level", 1, "--players", 2, "--faction", "coordination", "--pack", "prague"
    )
    ada.expect_output("^Who manoeuvres first")
    assert "novice" in ada.transcript
    ada.type_line("hint")
    ada.expect_output("^A bot would play: first")
    ada.expect_output(r"(?s)odds\s+of\s+winning\s+at\s+\d+%")


def test_local_game_resumes_after_process_is_killed(start_terminal):
    first = start_terminal("--faction", "polisec", "--pace", "0", NO_COLOR="1")
    first.play_until("^Your turn")
    first.type_line("extend guard")
    first.expect_output("^Polisec extends influence")
    first.expect_output(QUESTION)
    screen = re.findall("^Your screen: .*", first.transcript, re.MULTILINE)[-1]
    assert not COLOUR.search(first.raw)

    second = start_terminal()
    second.expect_output("Your local game is open in another terminal")
    assert second.wait_for_exit() == 1

    first.kill()
    third = start_terminal()
    third.expect_output("^Welcome back.* You play polisec")
    third.expect_output(f"^{screen}")
    third.type_line("log 100")
    third.expect_output("^Polisec extends influence for 2 PP, discarding 1 Guard")
    third.press("\x04")
    third.expect_output("^Your seat is kept")
    assert third.wait_for_exit() == 0


def test_invited_players_join_talk_and_trade_over_tls(start_terminal, tmp_path):
    authority = trustme.CA()
    ca, pem = tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    with LocalServer(tmp_path / "tls.db", tls_cert=str(pem), tls_key=str(pem)) as server:
        ada = start_terminal("--server", server.address, "--ca", ca, "--faction", "polisec")
        link = ada.expect_output(LINK)[1].replace("\n", "")
        assert link.startswith("diktats://")
        bea = start_terminal(link, "--ca", ca, "--name", "[red]Bea", "--faction", "syndicat")
        ada.expect_output(r'^syndicat joins: "\[red\]Bea". 2 of 4 seats taken')
        bea.type_line("start")
        bea.expect_output("Only the host can do that")
        ada.type_line("start")
        ada.expect_output("^Who manoeuvres first")
        bea.expect_status("Waiting for polisec")
        bea.type_line("develop")
        bea.expect_output("It is not your move. Waiting for polisec")

        ada.press("first synd")
        bea.type_line("whisper polisec Let me [b]start")
        ada.expect_output(r"^<syndicat whispering to you> Let me \[b\]start")
        bea.type_line("offer polisec give pp:1 get guard:1")
        ada.expect_output("^syndicat offers you 1 PP for 1 Guard")
        ada.expect_status("1 offer", "first synd")

        ada.press("\x03accept syndicat")
        ada.expect_status("1 offer", "accept syndicat")
        bea.type_line("offer polisec give pp:1 get guard:2")
        ada.expect_output("^syndicat offers you 1 PP for 2 Guards")
        ada.press("\r")
        ada.expect_output("That offer came as you typed")
        ada.type_line("accept syndicat")
        ada.expect_status("3C 1G 3E, 1 Spy, 4 PP")

        ada.type_line("first polisec")
        ada.expect_output("^Your turn")
        ada.type_line("send zizkov GE")
        bea.expect_output(r"^zizkov .* 1 polisec \?\?$")
        ada.expect_output("^Polisec sends")
        ada.type_line("board")
        ada.expect_output("^zizkov .* 1 polisec GE$")

        bea.type_line("quit")
        assert bea.expect_output(LINK)[1].replace("\n", "") == link
        assert bea.wait_for_exit() == 0
        bea = start_terminal(link)
        bea.expect_output("^Welcome back.* You play syndicat")
        bea.type_line("resign")
        bea.expect_output("Type resign yes")
        bea.type_line("resign yes")
        assert bea.wait_for_exit() == 0
        ada.expect_output("^Syndicat resigned")


def test_a_player_who_times_out_reclaims_the_seat(start_terminal, server):
    with Client(server.address) as client:
        lobby = client.create_match(seats=2, time_limit=1, bot_pace=5)
        ada = start_terminal(lobby.link, "--faction", "coordination")
        ada.expect_status("In the lobby")
        client.join(lobby)
        ada.expect_status(r"0:0\d left")
        ada.expect_output("^You ran out of time")
        ada.expect_output("Type reclaim to return")
        ada.type_line("reclaim")
        ada.expect_output("^You have your seat back")


def test_piped_input_is_read_per_turn_and_output_is_plain_text(state):
    result = subprocess.run(
        [sys.executable, "-m", "diktat_cli", "play", "--faction", "coordination", "--pace", "0"],
        input=b"\xef\xbb\xbffirst coordination\r\n\r\nextend\r\n\x1b[2J\xff\r\nextend guard\r\n",
        env=build_environment(state),
        capture_output=True,
        timeout=90,
    )
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout.count(b"Coordination extends influence") == 2
    assert b"There is no action or command" in result.stdout
    assert b"\x1b" not in result.stdout


def test_guest_can_be_removed_leave_and_spectate(start_terminal, server, state):
    with Client(server.address) as client:
        lobby = client.create_match(seats=2, unlisted=True, start_when_full=False)
        guest = start_terminal(lobby.link, "--faction", "polisec")
        guest.expect_status("In the lobby: 1 of 2")
        client.free_seat(lobby, "polisec")
        guest.expect_output("You no longer have a place in that match")
        assert guest.wait_for_exit() == 1
        assert not list(state.glob("seats/*.json"))

        guest = start_terminal(lobby.link)
        guest.type_line("leave")
        guest.expect_output("^You have left the match")
        assert guest.wait_for_exit() == 0
        assert not client.get_match(lobby).seats

        spectator = start_terminal(lobby.link, "--watch")
        spectator.type_line("say hello")
        spectator.expect_output("You are watching, and have no seat")
        for _ in range(2):
            client.add_bot(lobby, "random")
        client.start(lobby)
        spectator.expect_output(GAME_OVER)
        assert spectator.wait_for_exit() == 0
        assert "Your screen" not in spectator.transcript
