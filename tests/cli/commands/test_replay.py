import json
import shutil
import subprocess
import sys

import pytest

from diktat_bots import review
from diktat_cli.main import main
from diktat_engine.records import load_record
from tests.engine.games import CONFORMANCE_DIRECTORY

OPENING = "diktat 1\npack prague\nseats polisec coordination syndicat\ncoordination first polisec\n"


@pytest.fixture
def run_replay(tmp_path, capsys):
    def run(lines, *flags):
        (tmp_path / "a.diktat").write_text(OPENING + lines, "utf-8")
        return main(["replay", str(tmp_path / "a.diktat"), *flags]), *capsys.readouterr()

    return run


def test_replay_prints_complete_game(capsys):
    assert main(["replay", str(CONFORMANCE_DIRECTORY / "game-003.diktat")]) == 0
    output = capsys.readouterr().out
    assert "Garde Noire sends 4 agents (GGEE) to Archive." in output
    assert output.endswith("game-003.diktat: ok. 36 actions, 144 checks; won by polisec.\n")


def test_as_flag_hides_other_seats_secrets(run_replay):
    assert "discarding 1 Guard" in run_replay("polisec extend guard", "--as", "Polisec")[1]
    assert "discarding a piece" in run_replay("polisec extend guard", "--as", "syndicat")[1]


def test_record_error_reports_line_number_and_progress(run_replay):
    status, output, errors = run_replay("polisec extend\nexpect polisec has vp 5\npolisec stop")
    assert status == 1
    assert "a.diktat:6: Expected polisec has vp 5, but found vp 0.\n" in errors
    assert "Up to line 6: 2 actions, 0 checks; cycle 1 waits for coordination." in output


def test_replay_continues_after_an_unreadable_file(capsys):
    assert (
        main(
            ["replay", "--quiet", "lost.diktat", str(CONFORMANCE_DIRECTORY / "send-a-team.diktat")]
        )
        == 1
    )
    output, errors = capsys.readouterr()
    assert errors == "lost.diktat: No such file or directory.\n"
    assert output.count("\n") == output.count(": ok.") == 1


def test_an_unknown_viewer_is_refused(run_replay):
    status, output, errors = run_replay("", "--as", "resistance", "--json")
    assert (status, output) == (1, "")
    assert "polisec, coordination, syndicat, spectator" in errors


def test_json_is_independent_of_information_hidden_from_viewer(run_replay):
    one = "polisec extend guard\npolisec offer coordination give pp:1 get nothing\n"
    one += "coordination accept polisec"
    two = "polisec extend citizen\npolisec offer coordination give nothing get pp:9\n"
    two += "coordination offer polisec give guard:1 get nothing\npolisec accept coordination"
    for viewer in ("syndicat", "spectator"):
        output = run_replay(one, "--as", viewer, "--json")[1]
        assert output == run_replay(two, "--as", viewer, "--json")[1]
        updates = [json.loads(line) for line in output.splitlines()]
        assert [update["cursor"] for update in updates] == [1, 2, 3, 4]
        assert all(update["view"]["viewer"] == viewer for update in updates)
    assert run_replay(one, "--as", "polisec", "--json") != run_replay(
        two, "--as", "polisec", "--json"
    )


def test_neither_help_nor_replay_imports_grpc():
    script = f"""
import sys
from diktat_cli.main import main
assert main(["--help"]) == main(["--version"]) == 0
assert main(["replay", {str(CONFORMANCE_DIRECTORY / "send-a-team.diktat")!r}, "--json"]) == 0
assert "grpc" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_a_review_charts_each_seat_and_names_the_costliest_moves(capsys):
    file = CONFORMANCE_DIRECTORY / "game-003.diktat"
    assert main(["replay", "--review", str(file)]) == 0
    lines = capsys.readouterr().out.splitlines()
    record = load_record(file)
    last = {line.split()[0]: line.split()[-1] for line in lines if "|" in line and "%" in line}
    assert last == {seat: "100%" if seat == "polisec" else "0%" for seat in record.setup.seats}
    moves = review(record.setup, record.actions).costly_moves
    listed_moves = [line.split(", ", 1)[1] for line in lines if ". Cycle " in line]
    assert listed_moves == [f"action {move.number}: {move.seat} {move.action}" for move in moves]
    assert max(map(len, lines[:-1])) <= 80


def test_review_rejects_as_flag(run_replay):
    assert run_replay("", "--review")[0] == 0
    assert run_replay("", "--review", "--as", "polisec")[0] == 2


def test_result_comments_decide_the_winner(tmp_path, capsys):
    shutil.copy(CONFORMANCE_DIRECTORY / "fixture.toml", tmp_path)
    path = tmp_path / "match.diktat"
    comments = "# place 1 garde-noire\n# place 2 polisec: forfeited\n"
    path.write_text(
        (CONFORMANCE_DIRECTORY / "game-003.diktat").read_text("utf-8") + comments, "utf-8"
    )
    assert main(["replay", str(path)]) == 0
    output = capsys.readouterr().out
    assert "Noire wins." in output
    assert "PP (forfeited)." in output
    assert output.endswith("won by garde-noire.\n")
