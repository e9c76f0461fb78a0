"""A complete bot, against three house bots: python first_bot.py [HOST:PORT]"""

import sys
from random import Random

from diktat_client import DEFAULT_SERVER, Client
from diktat_engine import Action, Choices, Develop, View


def bot(view: View, choices: Choices) -> Action:
    return Develop() if Develop() in choices else choices.draw(Random())


if __name__ == "__main__":
    with Client(sys.argv[1:] or DEFAULT_SERVER) as client:
        lobby = client.create_match(seats=4, bots=["random"] * 3)
        print(client.play(client.join(lobby), bot))
