"""`diktat replay`: validate match records and print their events."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from diktat_cli.flags import flag, switch
from diktat_cli.output import describe_error, print_error, print_lines
from diktat_cli.parsing import CliCommand
from diktat_engine import OMNISCIENT, SPECTATOR, DiktatError
from diktat_engine.events import CycleBegan, GameEnded, ResolutionBegan
from diktat_engine.records import RecordError, Replay
from diktat_engine.text import counted, describe_event, listed


@click.command(cls=CliCommand)
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, help="a .diktat record, or a link"
)
@flag(
    "--as",
    "SEAT",
    "show only what this seat knows, or `spectator` for the public",
    "viewer",
    type=str.lower,
    default=OMNISCIENT,
    show_default="all",
)
@switch("--json", "print the updates that a server sends, one a line", "as_json")
@switch("--quiet", "print only each record's verdict")
@switch("--review", "chart the odds of winning, and name the three moves that cost most")
@flag("--ca", "FILE", "for a link: trust this PEM's authorities", envvar="DIKTAT_CA")
@flag("--key", "KEY", "for a link to a private league's match  [default: your saved keys]")
def command(
    files: Sequence[str],
    viewer: str,
    as_json: bool,
    quiet: bool,
    review: bool,
    ca: str | None,
    key: str | None,
) -> int:
    if as_json and quiet:
        raise click.UsageError("--json and --quiet are mutually exclusive.")
    if review and (as_json or quiet or viewer != OMNISCIENT):
        raise click.UsageError("--review cannot be used with --as, --json or --quiet.")
    verdicts = [_replay_record(file, viewer, as_json, quiet, review, ca, key) for file in files]
    return 0 if all(verdicts) else 1


def _replay_record(
    file: str,
    viewer: str,
    as_json: bool,
    quiet: bool,
    review: bool,
    ca: str | None,
    key: str | None,
) -> bool:
    """Replay the record at `file`, print it in the selected format, and return its validity."""
    try:
        replay = (
            _fetch_replay(file, ca, key) if _is_link(file) else Replay.of_file(file, narrated=True)
        )
        _check_viewer(replay, viewer)
    except RecordError as error:
        print_error(f"{file}:{error.line}: {error}")
        return False
    except DiktatError as error:
        print_error(f"{file}: {error}")
        return False
    except OSError as error:
        print_error(describe_error(error))
        return False
    try:
        if as_json:
            _print_updates(replay, viewer)
        elif quiet:
            replay.finish()
        elif review:
            _print_review(replay)
        else:
            _print_game(replay, viewer)
    except RecordError as error:
        if not as_json:
            print_lines(f"Up to line {error.line}: {_describe_progress(replay)}")
        print_error(f"{file}:{error.line}: {error}")
        return False
    if not as_json:
        print_lines(f"{file}: ok. {_describe_progress(replay)}")
    return True


def _is_link(file: str) -> bool:
    return "://" in file and not Path(file).exists()


def _fetch_replay(link: str, ca: str | None, key: str | None) -> Replay:
    from diktat_cli.linked_records import fetch_record  # Only links require gRPC.

    with TemporaryDirectory() as directory:
        fetch_record(link, ca, key).save(file := Path(directory, "match.diktat"))
        return Replay.of_file(file, narrated=True)


def _check_viewer(replay: Replay, viewer: str) -> None:
    viewers = (*replay.setup.seats, SPECTATOR)
    if viewer != OMNISCIENT and viewer not in viewers:
        raise DiktatError(f"--as must be one of {', '.join(viewers)}, got {viewer[:64]!r}.")


def _print_game(replay: Replay, viewer: str) -> None:
    pack = replay.setup.pack
    print_lines(
        f"{listed(pack.faction_by_id[seat].name for seat in replay.setup.seats)} play {pack.name}."
    )
    _print_events(replay, viewer)
    for _ in replay:
        _print_events(replay, viewer)
    print_lines()


def _print_events(replay: Replay, viewer: str) -> None:
    for event in replay.get_events(viewer):
        heading = isinstance(event, CycleBegan | ResolutionBegan)
        if heading:
            print_lines()
        print_lines(("" if heading else "  ") + describe_event(event, replay.setup.pack))


def _print_review(replay: Replay) -> None:
    from diktat_bots import review  # Only this needs the bots.
    from diktat_cli.review import format_review

    replay.finish()
    setup, actions = replay.setup, list(replay.actions)
    print_lines(
        *format_review(setup, actions, review(setup, actions), sys.stdout.encoding or "ascii"), ""
    )


def _print_updates(replay: Replay, viewer: str) -> None:
    from google.protobuf.json_format import MessageToDict  # Only this needs protobuf.

    from diktat_wire.replays import replay_updates

    for update in replay_updates(replay, viewer):
        print(json.dumps(MessageToDict(update), sort_keys=True, separators=(",", ":")))


def _describe_progress(replay: Replay) -> str:
    match = replay.match
    if match.over:
        [result] = [e for e in replay.get_events(SPECTATOR) if isinstance(e, GameEnded)]
        position = f"won by {listed(result.winners)}"
    else:
        position = f"cycle {match.view(SPECTATOR).cycle} waits for {listed(match.waiting)}"
    return (
        f"{counted(len(replay.actions), 'action')}, {counted(replay.checks, 'check')}; {position}."
    )
