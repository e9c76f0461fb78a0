import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pexpect
import psutil
import pytest

from diktat_cli.arena.entrants import parse_entrants
from diktat_cli.arena.plan import Tournament
from diktat_cli.intervals import compute_wilson_interval
from diktat_cli.main import main
from diktat_engine import Accept
from diktat_engine.packs import load_pack
from diktat_engine.records import load_record
from tests.engine.games import CONFORMANCE_DIRECTORY
from tests.support.servers import DIKTAT
from tests.support.waiting import wait_until

ROOT = Path(__file__).parents[3]
SHORT = "--seed 1 --jobs 1 --rule cycles=1 --start-limit 300"
LONG_TIME_LIMIT = f"{SHORT} --time-limit 300"


def build_program_entrant(failure_mode):
    return shlex.quote(f"program=exec:{shlex.quote(sys.executable)} program.py {failure_mode}")


def load_records(directory):
    return [load_record(path) for path in sorted(Path(directory).glob("*.diktat"))]


def filter_running(pids):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return [pid for pid in pids if is_running(pid)]


@pytest.fixture(autouse=True)
def _enter_bots_directory(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("bots"), tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_arena(capfd):
    def run(arguments):
        assert main(["arena", "--json", *shlex.split(arguments)]) == 0
        return {
            entry.pop("name"): entry for entry in json.loads(capfd.readouterr().out)["entrants"]
        }

    return run


def build_seatings(count, players, games):
    pack, entrants = load_pack("prague"), parse_entrants(["random"] * count)
    limits = {"time_limit": 1, "start_limit": 1}
    plan = Tournament(entrants=entrants, pack=pack, players=players, games=games, seed=7, **limits)
    return [plan.get_seating(game) for game in range(games)]


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("count", [1, 2, 3, 4, 5, 6, 9, 10, 100])
def test_seating_is_fair_after_any_number_of_games(count, players):
    games, played = build_seatings(count, players, 3 * count), [0] * count
    for game in games:
        assert len(set(game.entrants)) == min(count, players)
        for entrant in game.entrants:
            played[entrant] += 1
        assert max(played) - min(played) <= 1
    for first in range(0, len(games), count):
        lap = games[first : first + count]
        places = {
            (entrant_index, *place)
            for g in lap
            for entrant_index, place in zip(g.entrants, enumerate(g.setup.seats), strict=True)
        }
        assert (len(places), len({game.setup.seats for game in lap})) == (count * players, 1)
    assert len({game.setup.deck for game in games}) == len(games)


def test_seating_covers_every_entrant_pair_and_faction():
    games = build_seatings(6, 2, 300)
    assert len({frozenset(game.entrants) for game in games}) == 15
    played = Counter(pair for g in games for pair in zip(g.entrants, g.setup.seats, strict=True))
    assert list(played.values()) == [20] * 30


def test_table_aligns_names_in_any_script(capfd):
    columns = {"किताब": 5, "ผู้เล่น": 4, "象棋大师象棋大师": 16, "e\u0301": 1, "my bot": 6}
    entrants = [f"{name}=random" for name in columns]
    assert main(["arena", *entrants, "--games", "1", *SHORT.split()]) == 0
    heading, *rows = capfd.readouterr().out.splitlines()[2:]
    for name, width in columns.items():
        (row,) = [row for row in rows if row.startswith(f"{name} ")]
        assert len(row) - len(name) + width == len(heading)


def test_report_matches_saved_records(run_arena):
    pack = shlex.quote(str(CONFORMANCE_DIRECTORY / "fixture.toml"))
    report = run_arena(
        f"heuristic random random --players 2 --games 18 --seed 3 --jobs 1 "
        f"--pack {pack} --records out"
    )
    wins = Counter()
    for path, record in zip(sorted(Path("out").glob("*.diktat")), load_records("out"), strict=True):
        names = path.read_text().rpartition("by seat: ")[2].strip().split(", ")
        for winner in record.match.winners:
            wins[names[record.setup.seat_index[winner]]] += 1 / len(record.match.winners)
    assert list(report) == ["heuristic", "random", "random#2"]
    for name, entry in report.items():
        assert (entry["played"], entry["wins"], entry["faults"]) == (12, wins[name], [])
        assert entry["interval"][0] <= entry["win_rate"] <= entry["interval"][1]
    assert max(report, key=lambda name: report[name]["rating"]) == "heuristic"


def test_wilson_interval_matches_reference_values():
    assert compute_wilson_interval(50, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert compute_wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)


def test_seeded_games_are_independent_of_job_count(run_arena):
    arguments = f"samples:play_random search:playouts=2 --players 3 --games 6 {LONG_TIME_LIMIT}"
    assert run_arena(f"{arguments} --records one") == run_arena(
        f"{arguments} --jobs 2 --records two"
    )
    assert [game.actions for game in load_records("one")] == [
        game.actions for game in load_records("two")
    ]


@pytest.mark.parametrize(
    ("bot", "kind", "detail"),
    [
        ("raise_value_error", "crashed", r"ValueError: no idea.* \(samples.py, line \d+\)"),
        ("call_exit", "crashed", "SystemExit: 3"),
        ("kill_process", "crashed", "its process was ended by signal 9"),
        ("play_illegal_bid", "illegal", "'bid 999' was not among its choices"),
        ("return_string", "illegal", "it returned a str, not an action"),
        ("return_none", "illegal", "it returned a NoneType, not an action"),
        ("raise_stop_iteration", "crashed", "StopIteration"),
        ("raise_interrupt", "crashed", "KeyboardInterrupt"),
        ("raise_interrupt_async", "crashed", "KeyboardInterrupt"),
        ("offer_forever", "illegal", "it tried over 20 trades"),
    ],
)
def test_failing_bot_plays_default_action_and_is_reported(run_arena, bot, kind, detail):
    report = run_arena(f"bad=samples.py:{bot} heuristic --games 1 {LONG_TIME_LIMIT} --records out")
    (fault,) = report["bad"]["faults"]
    assert (fault["kind"], fault["first_game"]) == (kind, 1)
    assert re.match(detail, fault["first_detail"])
    (record,) = load_records("out")
    names = Path("out/game-0001.diktat").read_text().rpartition("by seat: ")[2]
    seat = record.setup.seats[0 if names.startswith("bad") else 1]
    played = [action.verb for mover, action in record.actions if mover == seat]
    assert set(played) <= {"extend", "first", "resolve"}
    assert report["bad"]["lost_turns"] == len(played)
    assert fault["count"] == (3 if bot == "kill_process" else len(played))
    assert (report["heuristic"]["wins"], report["heuristic"]["faults"]) == (1, [])


@pytest.mark.parametrize("error", ["StopIteration", "SystemExit", "KeyboardInterrupt"])
def test_method_failures_are_reported_and_only_constructor_failure_loses_turns(run_arena, error):
    bots = [f"{part}=samples:failing.{error}.{part}" for part in ("constructor", "hear", "accepts")]
    report = run_arena(f"{' '.join(bots)} samples:offer_to_each_seat --games 1 {LONG_TIME_LIMIT}")
    for part in ("constructor", "hear", "accepts"):
        (fault,) = report[part]["faults"]
        assert (fault["kind"], error in fault["first_detail"]) == ("crashed", True)
        assert bool(report[part]["lost_turns"]) == (part == "constructor")


@pytest.mark.parametrize("bot", ["loop_forever", "block_in_c"])
def test_stalled_bot_process_is_killed(run_arena, bot):
    before = psutil.Process().children()
    report = run_arena(f"bad=samples:{bot} random --games 1 {SHORT} --time-limit 0.2")
    assert [(entry["kind"], entry["count"]) for entry in report["bad"]["faults"]] == [
        ("stalled", 3)
    ]
    assert report["bad"]["lost_turns"] >= 4
    assert psutil.Process().children() == before


def test_bot_output_is_logged_and_excluded_from_report(capfd):
    entrants = "samples:print_output samples:raise_value_error samples:play_default_async"
    arguments = f"{entrants} --games 1 {LONG_TIME_LIMIT} --records out"
    assert main(["arena", *arguments.split()]) == 0
    out, err = capfd.readouterr()
    assert "thinking" not in out + err
    assert "no idea\\x1b[2J" in out
    assert re.search(r"^samples:print_output printed \d00,0\d\d bytes", out, re.MULTILINE)
    assert re.findall(r"^(\S+) lost \d+ turns", out, re.MULTILINE) == ["samples:raise_value_error"]
    logs = sorted(path.read_text()[:9] for path in Path("out").glob("game-0001.*.log"))
    assert logs == ["Traceback", "thinking\n"]


def test_restarted_bot_receives_full_event_history(run_arena):
    report = run_arena(f"it=samples:CrashOnceBot random --games 2 {LONG_TIME_LIMIT}")["it"]
    assert [(entry["count"], entry["first_detail"]) for entry in report["faults"]] == [
        (2, "its process exited with status 7")
    ]
    assert (report["lost_turns"], report["printed_bytes"]) == (2, 2 * len("heard the end\n"))


def test_python_entrants_can_trade(run_arena):
    run_arena(f"samples:TradingBot --players 2 --games 1 {LONG_TIME_LIMIT} --records out")
    assert sum(isinstance(action, Accept) for _, action in load_records("out")[0].actions) == 2


def test_program_entrant_plays_same_games_as_in_process_bot(run_arena):
    pack = shlex.quote(str(CONFORMANCE_DIRECTORY / "fixture.toml"))
    rest = f"samples:play_random random --games 2 {LONG_TIME_LIMIT} --pack {pack} --records"
    served = run_arena(f"{build_program_entrant('none')} {rest} served")
    assert served == run_arena(f"program=heuristic {rest} local")
    for server_record, local_record in zip(
        load_records("served"), load_records("local"), strict=True
    ):
        assert server_record.setup == local_record.setup
        assert Counter(server_record.actions) == Counter(local_record.actions)


def test_out_of_range_offers_do_not_abort_server_game(run_arena):
    entrants = f"{build_program_entrant('none')} it=samples:offer_invalid_sizes"
    report = run_arena(f"{entrants} --games 1 {LONG_TIME_LIMIT}")
    assert [entry["kind"] for entry in report["it"]["faults"]] == ["illegal"]
    assert report["program"]["faults"] == []


def test_crashed_program_loses_one_turn_and_is_restarted(run_arena):
    report = run_arena(f"{build_program_entrant('crash')} random --games 1 {LONG_TIME_LIMIT}")[
        "program"
    ]
    (fault,) = report["faults"]
    assert fault["first_detail"] == "its process exited with status 1, after printing: I give up"
    assert (fault["count"], report["lost_turns"]) == (1, 1)


def test_stalled_program_is_killed(run_arena):
    report = run_arena(f"{build_program_entrant('stall')} random --games 1 {SHORT} --time-limit 1")[
        "program"
    ]
    assert [entry["first_detail"] for entry in report["faults"]] == ["it gave no answer in 1 s"]


def test_silent_or_resigned_program_gains_no_win_from_house_bot(run_arena):
    sleeper = shlex.quote("mute=exec:sh -c 'sleep 600'")
    mute = run_arena(f"{sleeper} random --games 1 {SHORT} --time-limit 0.1 --start-limit 0.1")[
        "mute"
    ]
    assert (mute["mean_vp"], mute["faults"][0]["kind"]) == (0, "stalled")
    entrants = run_arena(
        f"{build_program_entrant('resign')} samples:play_default --games 1 {LONG_TIME_LIMIT}"
    )
    resigned = entrants["program"]
    assert sum(entrant["wins"] for entrant in entrants.values()) == 1
    assert (resigned["wins"], resigned["faults"][0]["first_detail"]) == (0, "it resigned")
    assert resigned["mean_vp"] > 0


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_child_processes_exit_with_the_command(signal_number, monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    arguments = f"arena samples:block_in_c random --games 4 {LONG_TIME_LIMIT} --jobs 2".split()
    pids = Path("pids")
    pids.touch()
    with subprocess.Popen([*DIKTAT, *arguments], stderr=subprocess.PIPE) as command:
        try:
            wait_until(lambda: len(pids.read_text().split()) == 4, "the bots to freeze", 300)
            descendant_pids = [
                entry.pid for entry in psutil.Process(command.pid).children(recursive=True)
            ]
        finally:
            command.send_signal(signal_number)
        assert set(map(int, pids.read_text().split())) < set(descendant_pids)
        wait_until(lambda: not filter_running(descendant_pids), "the children to end")
        if signal_number == signal.SIGINT:
            assert (command.wait(60), command.stderr.read()) == (130, b"")


def test_progress_bar_is_shown_on_a_terminal():
    arguments = [*DIKTAT[1:], "arena", "random", "random", "--games", "3", *SHORT.split()]
    with pexpect.spawn(DIKTAT[0], arguments, env={"TERM": "xterm"}, timeout=300) as terminal:
        terminal.expect("3 of 3 games")
        terminal.expect("Win rate")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("clever", "There is no bot 'clever'"),
        ("\u200d=random", "1 to 40 visible characters"),
        (f"{'n' * 41}=random", "1 to 40 visible characters"),
        ("random:depth=2", "random has no options"),
        ("search:playouts=many", "must be playouts=N or seconds=S"),
        ("search:seconds=0", "seconds must be finite and above 0"),
        ("absent:bot", "absent:bot cannot be loaded: ModuleNotFoundError"),
        ("samples:absent", "has no attribute 'absent'"),
        ("samples:NOT_A_BOT", "neither a function nor a class"),
        ("exec:./absent", "'./absent' is not found"),
        ("exec:", "requires a command"),
        ("random --rule cycles=many", "rule option cycles"),
        ("random " * 101, "at most 100 entrants"),
    ],
    ids=lambda text: text[:24],
)
def test_invalid_arguments_are_rejected_before_any_game(capfd, arguments, message):
    assert main(["arena", *arguments.split(), "--records", "out"]) == 1
    assert message in capfd.readouterr().err
    assert not Path("out").exists()


def test_documented_commands_run_without_faults(run_arena):
    page = (ROOT / "docs/arena.md").read_text()
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(code)
    commands = re.findall(r"^diktat arena (.*)", page, re.MULTILINE)
    assert len(commands) == 3
    for command in commands:
        arguments = command.replace("python ", f"{sys.executable} ")
        report = run_arena(f"{arguments} --games 1 {LONG_TIME_LIMIT} --rule manoeuvre_pawns=1")
        assert not any(entry["faults"] for entry in report.values())


def test_the_number_of_bot_processes_is_bounded(run_arena):
    Path("counter.py").write_text(
        "import psutil\n"
        "class Bot:\n"
        "    def __init__(self):\n"
        "        siblings = psutil.Process().parent().children()\n"
        "        count = sum('diktat_cli.arena.host' in each.cmdline() for each in siblings)\n"
        "        with open('process_counts', 'a') as file:\n"
        "            print(count, file=file)\n"
        "    def __call__(self, view, choices):\n"
        "        return choices.default_action\n"
    )
    names = " ".join(f"bot{index}=counter:Bot" for index in range(9))
    entrants = run_arena(f"{names} --players 5 --games 3 {LONG_TIME_LIMIT}")
    assert [entrant["faults"] for entrant in entrants.values()] == [[]] * 9
    assert max(map(int, Path("process_counts").read_text().split())) == 8
