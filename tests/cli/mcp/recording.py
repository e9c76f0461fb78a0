"""Runs `diktat`, appending each token that it creates or sends to FILE: recording.py FILE ARGS"""

import sys
from pathlib import Path

from diktat_cli.main import main
from diktat_client import connection, lobby


def record_token(token):
    with Path(sys.argv[1]).open("a") as file:
        print(token, file=file)
    return token


if __name__ == "__main__":
    new_token, metadata = lobby.generate_token, connection.ServerConnection.build_metadata
    lobby.generate_token = lambda: record_token(new_token())
    connection.ServerConnection.build_metadata = lambda self, match_id, token, *rest: metadata(
        self, match_id, record_token(token), *rest
    )
    sys.exit(main(sys.argv[2:]))
