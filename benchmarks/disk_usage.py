"""Measures the disk usage of finished matches after a running server has compacted them."""

import sqlite3
import subprocess
from contextlib import ExitStack, closing

from diktat_client import Client
from tests.support.servers import DIKTAT
from tests.support.waiting import wait_until


def play_ladder(server, match_count):
    """Play ladder matches between four registered bots, so each has a result and 4 participants."""
    with ExitStack() as stack, Client(server.address) as client:
        bots = []
        for seat in range(4):
            key = client.register(f"bot {match_count} {seat}", bot=True).key
            flags = ["--bot", "random", f"--key={key}", "--max-wait", "600", "--at-once", "10"]
            command = [*DIKTAT, "ladder", "play", *flags, "--games", str(match_count)]
            bot = subprocess.Popen(
                [*command, "--server", server.address], stdout=subprocess.DEVNULL
            )
            bots.append(stack.enter_context(bot))
            stack.callback(bot.kill)
        assert [bot.wait() for bot in bots] == [0] * 4


def measure_sqlite_bytes(server):
    """Return the size of the pages in use.

    Pages freed by compaction are reused, so are excluded.
    """
    wait_for_compaction(server)
    with closing(sqlite3.connect(server.store)) as db:
        query = "SELECT * FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        [(pages, free, size)] = db.execute(query)
    return (pages - free) * size


def measure_postgres_bytes(server):
    """Return the size of all tables and indexes except the empty `log`, whose pages are reused."""
    from tests.support.postgres import execute_sql

    wait_for_compaction(server)
    assert execute_sql(server.store, "SELECT FROM diktat.log") == []
    execute_sql(server.store, "VACUUM")
    query = """
        SELECT sum(pg_total_relation_size(oid))::bigint FROM pg_class
        WHERE relnamespace = 'diktat'::regnamespace AND relkind = 'r' AND relname != 'log'
    """
    return execute_sql(server.store, query)[0][0]


def wait_for_compaction(server):
    match_count = server.read_metric("diktat_matches")
    wait_until(
        lambda: server.read_metric("diktat_matches_compacted_total") == match_count, "compaction"
    )
