"""A league with short games, and one test-controlled player."""

import secrets

import grpc

from diktat.v1 import ladder_pb2, ladder_pb2_grpc, play_pb2, play_pb2_grpc, players_pb2
from diktat.v1.players_pb2_grpc import PlayerServiceStub
from tests.clients.programs import TIMEOUT_SECONDS
from tests.server.games import build_player_metadata
from tests.server.players.player_clients import SHORT_PACK

CALL_OPTIONS = {"timeout": TIMEOUT_SECONDS, "wait_for_ready": True}


class League:
    """A two-seat league by default, with a time limit and `max_wait` too long to expire."""

    def __init__(self, address, admin_token=None, **fields):
        self.id = secrets.token_hex(8)
        self._channel = grpc.insecure_channel(address, [("grpc.max_reconnect_backoff_ms", 500)])
        self._players = PlayerServiceStub(self._channel)
        self._ladder = ladder_pb2_grpc.LadderServiceStub(self._channel)
        self._play = play_pb2_grpc.PlayServiceStub(self._channel)
        self.key = self.new_key()
        long_duration = {"seconds": 600}
        defaults = {
            "pack_toml": SHORT_PACK,
            "table_size": 2,
            "max_wait": long_duration,
            "time_limit": long_duration,
        }
        self._ladder.CreateLadder(
            ladder_pb2.CreateLadderRequest(ladder_id=self.id, **defaults | fields),
            metadata=[("authorization", f"Bearer {admin_token or self.key}")],
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._channel.close()

    def new_key(self):
        request = players_pb2.RegisterPlayerRequest(name=secrets.token_hex(8))
        return self._players.RegisterPlayer(request).key

    def tickets(self, count, key=None):
        """Enter the ladder for `count` concurrent matches, including unfinished ones.

        Return their tickets.
        """
        request = ladder_pb2.EnterLadderRequest(ladder_id=self.id, at_once=count, max_matches=count)
        metadata = list(build_player_metadata(key or self.key).items())
        stream = self._ladder.EnterLadder(request, metadata=metadata, **CALL_OPTIONS)
        return [item.ticket for item in stream if item.HasField("ticket")]

    def play_out(self, ticket):
        """Play the seat's defaults, and return the match's result."""
        match_id = ticket.match.id
        call_options = {
            "metadata": [("authorization", f"Bearer {ticket.seat_token}")],
            **CALL_OPTIONS,
        }
        last_prompt_id = 0
        for response in self._play.Watch(play_pb2.WatchRequest(match_id=match_id), **call_options):
            for item in response.items:
                if (prompt := item.update.prompt).id > last_prompt_id:
                    last_prompt_id, action = prompt.id, prompt.choices.default_action
                    act_request = play_pb2.ActRequest(
                        match_id=match_id, prompt_id=prompt.id, action=action
                    )
                    self._play.Act(act_request, **call_options)
        request = players_pb2.GetResultRequest(match_id=match_id)
        return self._players.GetResult(request, **call_options).result

    def results(self):
        request = players_pb2.ListResultsRequest(ladder_id=self.id)
        return self._players.ListResults(request, **CALL_OPTIONS).results
