"""Replays the records in this directory, which were written by hand from the rules."""

from pathlib import Path
from random import Random

import pytest

from diktat_engine import REVISION
from diktat_engine.packs import load_pack
from diktat_engine.records import RecordError, Replay, read_record

DIRECTORY = Path(__file__).parent
PACK = load_pack(DIRECTORY / "fixture.toml")
parametrize_records = pytest.mark.parametrize(
    "path", sorted(DIRECTORY.glob("*.diktat")), ids=lambda p: p.stem
)


def read_lines(path):
    return [line.partition("#")[0].strip() for line in path.read_text("utf-8").split("\n")]


@parametrize_records
def test_record_replays_with_all_checks_passing(path):
    replay = Replay.of_file(path)
    replay.finish()
    assert replay.checks == sum(line.startswith(("expect", "refuse")) for line in read_lines(path))


@parametrize_records
def test_record_replays_under_latest_revision(path):
    text = path.read_text("utf-8").replace("\nseats ", f"\nrevision {REVISION}\nseats ", 1)
    assert read_record(text, pack=PACK).match.setup.revision == REVISION


def falsify_check(line, seats):
    """Return `line` with its last token changed so that the check is valid but false."""
    *start, last = line.split()
    if "sees" in start:
        last = ("1" if last == "?" else "?") if "card" in start else f"{last}C"
    elif "markers" in start:
        last = "slums:9"
    elif "cards" in start or "track" in start:
        last = "1" if last == "none" else f"{last} {last}"
    elif last.isdigit():
        last = str(int(last) + 1)
    else:
        last = next(seat for seat in seats if seat != last)
    return " ".join([*start, last])


@parametrize_records
def test_false_expectation_raises_at_its_line(path):
    lines = read_lines(path)
    seats = Replay.of_file(path).setup.seats
    checks = [index for index, line in enumerate(lines) if line.startswith("expect")]
    for index in Random(0).sample(checks, min(len(checks), 6)):
        wrong = [*lines[:index], falsify_check(lines[index], seats), *lines[index + 1 :]]
        with pytest.raises(RecordError, match=r"^Expected [^']*, but found [^']*$") as caught:
            read_record("\n".join(wrong), pack=PACK)
        assert caught.value.line == index + 1
