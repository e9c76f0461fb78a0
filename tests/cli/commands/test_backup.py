import asyncio

from diktat_cli.main import main
from tests.server.games import SHORT_GAME_RULES, A, Game, get_cursors
from tests.server.harness import ServerHarness, run_sql
from tests.support.waiting import wait_until_async


async def test_backup_under_load_is_complete_and_resumable(tmp_path, capsys):
    live = await ServerHarness(tmp_path / "live.db", limits={"seat_talk": 10**6}).start()
    games = [await Game.start(live.grpc, rule_options=SHORT_GAME_RULES) for _ in range(8)]
    acknowledged = dict.fromkeys(range(len(games)), 0)

    async def send_talk_forever(number):
        while True:
            acknowledged[number] = await games[number].say(A, "More.")

    load = asyncio.gather(*map(send_talk_forever, acknowledged))
    try:
        await wait_until_async(lambda: min(acknowledged.values()) > 5)
        before = dict(acknowledged)
        command = ["backup", str(tmp_path / "copy.db"), "--store", str(live.path)]
        assert await asyncio.to_thread(main, command) == 0
        assert not load.done()
    finally:
        load.cancel()
        await asyncio.gather(load, return_exceptions=True)
        await live.stop()
    assert capsys.readouterr().out.startswith("Copied 8 matches to ")
    (copy,) = tmp_path.glob("*copy*")
    assert copy.stat().st_mode & 0o777 == 0o600

    restored = await ServerHarness(copy).start()
    try:
        for number, game in enumerate(game.with_client(restored.grpc) for game in games):
            assert before[number] in get_cursors(await game.get_history())
            assert await (await game.finish()).get_state() == "finished"
    finally:
        await restored.stop()
    assert live.get_unexpected_errors() == restored.get_unexpected_errors() == []


async def test_failed_backup_reports_cause_and_changes_no_file(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    await (await ServerHarness(tmp_path / "diktat.db").start()).stop()
    (tmp_path / "empty.db").touch()
    (tmp_path / "notes.txt").write_text("Not a database. " * 20)
    run_sql("shop.db", "CREATE TABLE orders (id)")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}

    for arguments, expected_error in [
        ("notes.txt", "notes.txt exists already"),
        ("diktat.db", "diktat.db exists already"),
        ("missing/copy.db", "Cannot write missing/copy.db"),
        ("copy.db --store absent.db", "There is no store absent.db"),
        ("copy.db --store empty.db", "not a Diktat store"),
        ("copy.db --store shop.db", "not a Diktat store"),
        ("copy.db --store notes.txt", "Cannot copy the store notes.txt"),
        ("copy.db --store postgresql:///diktat", "pg_dump"),
    ]:
        assert main(["backup", *arguments.split()]) == 1
        assert expected_error in capsys.readouterr().err
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


async def test_store_defaults_to_diktat_store_variable(tmp_path, capsys, monkeypatch):
    await (await ServerHarness(tmp_path / "named.db").start()).stop()
    monkeypatch.setenv("DIKTAT_STORE", str(tmp_path / "named.db"))
    assert main(["backup", str(tmp_path / "copy.db")]) == 0
    assert capsys.readouterr().out.startswith("Copied 0 matches")
