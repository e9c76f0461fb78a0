import json

import pytest

from diktat_cli.main import main
from diktat_engine.records import load_record
from tests.engine.games import CONFORMANCE_DIRECTORY


@pytest.fixture
def run_simulate(capsys):
    def run(options, *extra_arguments):
        assert main(["simulate", "--json", *options.split(), *map(str, extra_arguments)]) == 0
        report = json.loads(capsys.readouterr().out)
        assert report.pop("cpu_seconds") > 0
        return report

    return run


def test_seeded_games_are_independent_of_job_count(run_simulate, tmp_path):
    options = "--players 3 --games 40 --bots random,random,random --seed 5"
    single_job_report = run_simulate(f"{options} --jobs 1 --records", tmp_path / "1")
    assert run_simulate(f"{options} --jobs 3 --records", tmp_path / "3") == single_job_report
    files = [{path.name: path.read_bytes() for path in (tmp_path / n).iterdir()} for n in "13"]
    assert files[0] == files[1]
    assert run_simulate(f"{options}6 --jobs 1")["actions"] != single_job_report["actions"]


def test_report_matches_saved_records(run_simulate, tmp_path):
    options = "--players 2 --games 30 --bots random,random --seed 1 --jobs 1 --records"
    report = run_simulate(options, tmp_path, "--pack", CONFORMANCE_DIRECTORY / "fixture.toml")
    records = [load_record(path) for path in sorted(tmp_path.glob("*.diktat"))]
    wins = [0, 0]
    for number, record in enumerate(records):
        for winner in record.match.winners:
            wins[(record.setup.seats.index(winner) + number) % 2] += 1 / len(record.match.winners)
    assert (report["games"], report["wins"]) == (len(records), wins)
    assert report["actions"] == sum(len(record.actions) for record in records)


def test_single_bot_name_gives_one_wins_entry(run_simulate):
    assert run_simulate("--players 5 --games 3 --jobs 1")["wins"] == [3]


@pytest.mark.parametrize(
    ("options", "expected_error"),
    [
        ("--bots random,random", "--bots must have 1 or 4 names"),
        ("--bots clever", "There is no bot 'clever'"),
        ("--pack lost.toml", "lost.toml: There is no such file"),
        (f"--games 2 --jobs 2 --records {__file__}", "File exists"),
    ],
)
def test_invalid_arguments_give_one_line_error(options, expected_error, capsys):
    assert main(["simulate", *options.split(" ", 5)]) == 1
    errors = capsys.readouterr().err
    assert expected_error in errors
    assert errors.count("\n") == 1
