"""Fills a SQLite store with a ladder's players, results and ratings, for the benchmark."""

import sqlite3
from contextlib import closing
from random import Random

import msgspec

from diktat_server.match.identifiers import generate_id
from diktat_server.store.results import Outcome, SeatOutcome, Skill

FREQUENT_PLAYER = "player 0"
"""The player who has a seat in 1% of the matches."""

FACTIONS = ("coordination", "garde-noire", "polisec", "syndicat")


def populate_store(store, player_count, result_count):
    """Fill the existing ladder `main`. Ratings are random, and not derived from the results."""
    rng, ids = Random(0), [generate_id() for _ in range(player_count)]
    skill, factions = (
        Skill(1512.34, 61.27, 40),
        msgspec.json.encode(dict.fromkeys(FACTIONS, (10, 3))),
    )
    with closing(sqlite3.connect(store)) as db, db:
        db.execute("PRAGMA cache_size = -1000000")
        db.executemany(
            "INSERT INTO players VALUES (?1, ?2, 'bot', ?1, 'active', 0, ?3, ?1, 0, NULL, ?1)",
            [(id, f"player {index}", f"player{index}") for index, id in enumerate(ids)],
        )
        db.executemany(
            "INSERT INTO ratings VALUES ('main', ?, ?, 60, ?)",
            [(id, rng.gauss(1500, 200), factions.decode()) for id in ids],
        )
        for number in range(1, result_count + 1):
            match_id, seated = (
                generate_id(),
                [ids[index] for index in rng.sample(range(1, player_count), 4)],
            )
            seated[0] = seated[0] if number % 100 else ids[0]
            seats = [
                SeatOutcome(faction, player, "", place, 3, 5, False, skill, skill)
                for place, (faction, player) in enumerate(zip(FACTIONS, seated, strict=True), 1)
            ]
            result = msgspec.json.encode(Outcome("velvet", number, seats)).decode()
            row = (match_id, number, result)
            db.execute("INSERT INTO results VALUES (?1, 'main', ?2, 1, ?2, ?3)", row)
            db.executemany(
                "INSERT INTO participants VALUES (?, ?, ?, 'main', 0, 0)",
                [(player, number, match_id) for player in seated],
            )
        db.execute("UPDATE ladders SET settled = ?1, rated = ?1", (result_count,))
