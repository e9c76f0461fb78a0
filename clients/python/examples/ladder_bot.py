"""A bot on the ladder, until Ctrl-C: python ladder_bot.py KEY [HOST:PORT [LADDER]]

`diktat player add NAME --bot` gives the key.
"""

import sys
from random import Random

from diktat_client import DEFAULT_SERVER, Client
from diktat_engine import Action, Choices, Develop, View


def bot(view: View, choices: Choices) -> Action:
    return Develop() if Develop() in choices else choices.draw(Random())


def main(key: str, server: str = DEFAULT_SERVER, ladder: str = "main") -> None:
    with Client(server, player_key=key, retry_for=3600) as client:
        client.play_ladder(lambda: bot, ladder=ladder, at_once=4, on_result=lambda r: print(r.mine))


if __name__ == "__main__":
    main(*sys.argv[1:])
