"""Measure each house bot against a table of `heuristic`, for the ladders' initial ratings.

Each contest replaces its entry in the output file as soon as it ends, and leaves the other entries.
"""

import argparse
import json
from collections import Counter
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, Final

from diktat_bots import BUILT_IN_BOTS, make_bot
from diktat_bots.simulation import play_game, seating
from diktat_cli.flags import make_int_parser
from diktat_cli.intervals import compute_wilson_interval
from diktat_cli.workers import get_cpu_count, map_in_processes
from diktat_engine import OMNISCIENT, REVISION
from diktat_engine.packs import built_in_packs, load_pack

OUTPUT_PATH: Final = Path("server/diktat_server/players/house_bot_results.json")
ANCHOR_BOT: Final = "heuristic"
MEASURED_BOTS: Final = ("random", "search", "diplomat")
DEFAULT_TABLE_SIZE: Final = 4
KEY_FIELDS: Final = ("pack_id", "table_size", "bot")


def play_one_game(
    pack_id: str, table_size: int, bot: str, seed: int, game_index: int
) -> tuple[int, float]:
    """Return the finishing place of `bot` in one game, and its share of the win."""
    setup, entrants, seeds = seating(load_pack(pack_id), table_size, seed, game_index)
    names = [ANCHOR_BOT if entrant else bot for entrant in entrants]
    match, _ = play_game(setup, list(map(make_bot, names, seeds, strict=True)))
    players = match.view(OMNISCIENT).players  # This view shows every screen.
    scores = [(player.vp, player.screen.pp) for player in players if player.screen is not None]
    own_score = scores[entrants.index(0)]
    place = 1 + sum(score > own_score for score in scores)
    return place, (place == 1) / len(match.winners)


def run_contest(
    pack_id: str, table_size: int, bot: str, game_count: int, seed: int, job_count: int
) -> dict[str, Any]:
    """Play `game_count` games with seats and factions rotated, and return the output entry."""
    play = partial(play_one_game, pack_id, table_size, bot, seed)
    places, win_shares = zip(*map_in_processes(play, range(game_count), job_count), strict=True)
    place_counts = Counter(places)
    return {
        "pack_id": pack_id,
        "table_size": table_size,
        "bot": bot,
        "games": game_count,
        "wins": round(sum(win_shares), 2),
        "place_counts": [place_counts[place] for place in range(1, table_size + 1)],
        "rules_revision": REVISION,
        "seed": seed,
    }


def save_entry(path: Path, entry: dict[str, Any]) -> None:
    """Add `entry` to the JSON array at `path`, in place of any entry for the same contest."""
    entries = [*(json.loads(path.read_bytes()) if path.exists() else []), entry]
    by_key = {tuple(item[field] for field in KEY_FIELDS): item for item in entries}
    lines = ",\n".join(f"  {json.dumps(by_key[key])}" for key in sorted(by_key))
    path.write_text(f"[\n{lines}\n]\n", encoding="utf-8")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--pack", choices=built_in_packs(), action="append", help="default: all")
    add("--bot", choices=MEASURED_BOTS, action="append", help="default: all")
    add(
        "--players",
        type=make_int_parser(2, 5),
        action="append",
        help=f"default: {DEFAULT_TABLE_SIZE} for a bot that searches, else every size",
    )
    add("--games", type=make_int_parser(1, 10**6), default=400, help="per contest (default: 400)")
    add("--seed", type=int, default=2029)
    add("--jobs", type=make_int_parser(1, 1024), default=get_cpu_count())
    add("--output", type=Path, default=OUTPUT_PATH, help=f"default: {OUTPUT_PATH}")
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    for pack_id, bot in product(args.pack or built_in_packs(), args.bot or MEASURED_BOTS):
        default_sizes = [DEFAULT_TABLE_SIZE] if BUILT_IN_BOTS[bot].slow else [2, 3, 4, 5]
        for table_size in args.players or default_sizes:
            entry = run_contest(pack_id, table_size, bot, args.games, args.seed, args.jobs)
            save_entry(args.output, entry)
            low, high = compute_wilson_interval(entry["wins"], args.games)
            print(
                f"{pack_id}, {table_size} seats: {bot} wins {entry['wins'] / args.games:.1%} "
                f"({low:.1%} to {high:.1%}) of {args.games} games",
                flush=True,
            )


if __name__ == "__main__":
    main()
