import codecs

import pytest

from diktat_engine import First
from diktat_engine.packs import load_pack, loading
from diktat_engine.records import (
    RecordError,
    Replay,
    header,
    load_record,
    read_record,
    save_record,
    write_record,
)
from tests.engine.games import CONFORMANCE_DIRECTORY, FIXTURE

HEADER = "diktat 1\npack fixture.toml\nseats polisec coordination\n"
RECORD = f"{HEADER}deck 7 3  # Résistance\n\ncoordination first polisec\npolisec send mint GE\n"


def read_fixture_record(text):
    return read_record(text, folder=CONFORMANCE_DIRECTORY)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("", 1, "not a match record"),
        ("\n# A note\nformat = 1", 3, "not a match record"),
        ("diktat 2", 1, "format 1, not 2"),
        ("diktat 1\nseats polisec syndicat", 2, "needs a line 'pack ID'"),
        ("diktat 1\npack prague\nseat polisec syndicat", 3, "Did you mean 'seats'"),
        ("diktat 1\npack lost.toml\nseats polisec syndicat", 2, "'lost.toml' is neither"),
        ("diktat 1\npack .\nseats polisec syndicat", 2, "neither a file"),
        ("diktat 1\npack game-001.diktat\nseats polisec syndicat", 2, "not valid TOML"),
        ("diktat 1\npack prague\nseats polisec polisec\ndeck 1", 3, "seated twice"),
        (f"{HEADER}seats polisec syndicat", 4, "Line 3 already gives 'seats'"),
        (f"{HEADER}deck 1 1\nrule cycles 2", 4, "twice"),
        (f"{HEADER}deck 25", 4, "no card 25"),
        (f"{HEADER}rule cycle 2\nrule trading true", 4, "Did you mean 'cycles'"),
        (f"{HEADER}rule cycles -1", 4, "integer from 1"),
        (f"{HEADER}rule cycles 9\nrule trading true", 4, "need a deck of 27"),
        (f"{HEADER}rule trading yes", 4, "true or false"),
        (f"{HEADER}revision 99", 4, "revision must be .* got 99"),
        (f"{HEADER}digest abc123", 4, "another version of the pack"),
        (f"{RECORD}rule cycles 2", 8, "belongs in the set-up"),
        (f"{RECORD}polisec extend", 8, "refuse polisec's 'extend': It is not your choice"),
        (f"{RECORD}expcet cycle 1", 8, "Did you mean 'expect'"),
        (f"{RECORD}refuse coordination extend", 8, "Expected a refusal"),
        (f"{RECORD}refuse coordination bid -1", 8, "non-negative integer"),
        (f"{RECORD}refuse syndicat extend", 8, "Nobody plays syndicat"),
        (f"{RECORD}refuse polisec first syndicat", 8, "Nobody plays syndicat"),
        (f"{RECORD}refuse polisec send harbor C", 8, "Did you mean 'harbour'"),
        (f"{RECORD}refuse polisec take card:25", 8, "no card 25"),
        (f"{RECORD}refuse polisec take marker clear moon", 8, "no sector 'moon'"),
        (f"{RECORD}refuse polisec offer coordination give nothing get card:25", 8, "no card 25"),
        (f"{RECORD}expect polisec has pp 3 guard 3", 8, "has guard 3, but found guard 2"),
        (f"{RECORD}expect polisec has pp", 8, "has KEY N"),
        (f"{RECORD}expect polisec has gold 1", 8, "no count 'gold'"),
        (f"{RECORD}expect coordination sees mint/1 GE", 8, r"GE, but found \?\?"),
        (f"{RECORD}expect coordination sees mint/2 GE", 8, "but found none"),
        (f"{RECORD}expect stacks moon none", 8, "no sector 'moon'"),
        (f"{RECORD}expect winners", 8, "written 'none'"),
        (f"{RECORD}expect cycle 2\nnonsense", 8, "Expected cycle 2"),
        pytest.param(f"{RECORD}#{'x' * 100_000}", 8, "at most 100,000", id="long line"),
    ],
)
def test_an_error_names_its_line_and_its_cause(text, line, message):
    with pytest.raises(RecordError, match=message) as caught:
        read_fixture_record(text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + RECORD.replace("\n", "\r\n").encode(),
        RECORD.replace("\n", "\r").encode(),
        RECORD.encode("utf-16"),
        RECORD.encode("cp1252"),
        RECORD.upper().replace("FIXTURE.TOML", "fixture.toml").encode(),
        RECORD.replace(" ", " \t\u00a0").replace("\n", "  \n\n  ").encode(),
        RECORD.replace("fixture.toml", r'".\fixture.toml"').encode(),
    ],
    ids=["bom", "cr", "utf-16", "cp1252", "capitals", "spaces", "windows path"],
)
def test_record_parses_identically_in_each_encoding(tmp_path, content):
    (tmp_path / "fixture.toml").write_text(FIXTURE.toml, "utf-8")
    (tmp_path / "a.diktat").write_bytes(content)
    assert load_record(tmp_path / "a.diktat") == read_fixture_record(RECORD)


def test_replay_keeps_state_before_invalid_line():
    replay = Replay(f"{RECORD}expect cycle 1\npolisec stop", folder=CONFORMANCE_DIRECTORY)
    assert next(replay) == ("coordination", First("polisec"))
    with pytest.raises(RecordError):
        replay.finish()
    assert (len(replay.actions), replay.checks, replay.match) == (
        2,
        1,
        read_fixture_record(RECORD).match,
    )


def test_read_record_without_directory_reads_no_file(monkeypatch):
    monkeypatch.chdir(CONFORMANCE_DIRECTORY)
    with pytest.raises(RecordError, match="not a built-in pack"):
        read_record(RECORD)


def test_saved_record_replays_from_another_directory(tmp_path):
    record = read_fixture_record(RECORD)
    path = tmp_path / "new" / "a.diktat"
    save_record(path, write_record(record.setup, record.actions), FIXTURE)
    assert load_record(path) == record


def test_a_built_in_pack_that_has_changed_is_found_by_its_digest(tmp_path, monkeypatch):
    (tmp_path / "older").mkdir()
    (tmp_path / "older" / f"fixture-{FIXTURE.digest[:12]}.toml").write_text(FIXTURE.toml, "utf-8")
    (tmp_path / "fixture.toml").write_text(FIXTURE.toml.replace("[1, 2, 3]", "[9]"), "utf-8")
    monkeypatch.setattr(loading, "_get_pack_directory", lambda: tmp_path)
    for cached in ("built_in_packs", "_load_built_in_file", "_list_older_files"):
        monkeypatch.setattr(loading, cached, getattr(loading, cached).__wrapped__)
    monkeypatch.setattr(header, "built_in_packs", loading.built_in_packs)
    text = "diktat 1\npack fixture\nseats polisec syndicat\n"
    assert read_record(text).setup.pack == load_pack("fixture") != FIXTURE
    assert read_record(f"{text}digest {FIXTURE.digest}").setup.pack == FIXTURE
