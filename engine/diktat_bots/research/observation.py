"""Encodes a seat's view as an array. docs/research.md specifies each part."""

from math import prod
from struct import Struct
from typing import Final

import numpy as np
from numpy.typing import NDArray

from diktat_bots.research.effect_observation import EffectEncoder, FloatBuffer
from diktat_bots.research.steps import AGENTS, list_seats_from_viewer
from diktat_engine import UNKNOWN, ManoeuvreKind, Pieces, PlayerView, Question, Rules, View
from diktat_engine.packs import Pack

type Floats = NDArray[np.float32]
type Parts = dict[str, Floats]

_AGENT_INDICES: Final = {agent_index: index for index, agent_index in enumerate(AGENTS + UNKNOWN)}
_QUESTION_INDICES: Final = {question: index for index, question in enumerate(Question)}
_FORMAT_1_QUESTION_COUNT: Final = 7
_MANOEUVRE_INDICES: Final = {kind: index for index, kind in enumerate(ManoeuvreKind)}
_FLOAT_SIZE: Final = 4
_write_2_floats: Final = Struct("2f").pack_into
_write_5_floats: Final = Struct("5f").pack_into
_write_6_floats: Final = Struct("6f").pack_into


class ObservationEncoder:
    """Lays out and fills observations. Player axes run clockwise from the viewer."""

    def __init__(self, pack: Pack, rules: Rules, players: int, height: int) -> None:
        self._faction_indices = {faction.id: index for index, faction in enumerate(pack.factions)}
        self._sector_indices = {sector: index for index, sector in enumerate(pack.open_sectors)}
        self._card_indices = {number: index for index, number in enumerate(pack.card_by_number)}
        self._card_sector_indices = {
            card.number: [
                self._sector_indices[linked_sector]
                for linked_sector in card.sectors
                if linked_sector in self._sector_indices
            ]
            for card in pack.cards
        }
        self._height, self._stack_count = height, rules.stacks_per_sector
        sectors, cards, stacks = (
            len(self._sector_indices),
            len(self._card_indices),
            rules.stacks_per_sector,
        )
        self.shapes: dict[str, tuple[int, ...]] = {
            "cycle": (rules.cycles,),
            "question": (len(_QUESTION_INDICES) if pack.format > 1 else _FORMAT_1_QUESTION_COUNT,),
            "run": (2,),
            "screen": (6,),
            "team": (height, len(AGENTS)),
            "factions": (players, len(self._faction_indices)),
            "roles": (players, 4),
            "boards": (players, 5),
            "tallies": (players, 6),
            "manoeuvres": (players, len(_MANOEUVRE_INDICES) + 2),
            "owned_cards": (players, cards, 2),
            "owned_markers": (players, sectors, 2),
            "cards": (3, cards),
            "sectors": (sectors, 3),
            "forces": (sectors, players, len(_AGENT_INDICES)),
            "owners": (sectors, stacks, players),
            "agents": (sectors, stacks, height, len(_AGENT_INDICES)),
            "looks": (sectors, stacks, height, players),
            "contest": (players, 4),
            "final_pp": (players,),
        }
        self._effect_encoder = (
            EffectEncoder(pack, stacks, players, height) if pack.format > 1 else None
        )
        self.shapes |= self._effect_encoder.shapes if self._effect_encoder else {}
        self._offsets: dict[str, int] = {}
        self.size = 0
        for name, shape in self.shapes.items():
            self._offsets[name] = self.size
            self.size += prod(shape)

    def split_parts(self, observation: Floats) -> Parts:
        return {
            name: observation[self._offsets[name] : self._offsets[name] + prod(shape)].reshape(
                shape
            )
            for name, shape in self.shapes.items()
        }

    def encode(self, view: View, team: str) -> Floats:
        """Return the observation. Items are set by memoryview, several times faster than numpy."""
        observation = np.zeros(self.size, np.float32)
        buffer: FloatBuffer = observation.data
        seat_indices = {seat: index for index, seat in enumerate(list_seats_from_viewer(view))}
        self._encode_turn(buffer, view, team)
        self._encode_players(buffer, view, seat_indices)
        self._encode_cards(buffer, view)
        self._encode_board(buffer, view, seat_indices)
        self._encode_contest(buffer, view, seat_indices)
        if self._effect_encoder is not None:
            self._effect_encoder.encode(buffer, self._offsets, view, seat_indices)
        return observation

    def _encode_turn(self, buffer: FloatBuffer, view: View, team: str) -> None:
        offsets = self._offsets
        buffer[offsets["cycle"] + view.cycle - 1] = 1
        if view.question is not None:
            buffer[offsets["question"] + _QUESTION_INDICES[view.question]] = 1
        if view.run is not None:
            _write_2_floats(
                buffer, _FLOAT_SIZE * offsets["run"], view.run.left, view.run.turn_goes_on
            )
        _write_pieces(buffer, offsets["screen"], view.screen)
        start = offsets["team"]
        for agent in team[: self._height]:
            buffer[start + _AGENT_INDICES[agent]] = 1
            start += len(AGENTS)

    def _encode_players(
        self, buffer: FloatBuffer, view: View, seat_indices: dict[str, int]
    ) -> None:
        offsets = self._offsets
        roles = (view.waiting, (view.administrator,), view.card_spies, view.winners)
        for column, holders in enumerate(roles, offsets["roles"]):
            for seat in holders:
                buffer[column + 4 * seat_indices[seat]] = 1
        for player in view.players:
            self._encode_player(buffer, player, seat_indices[player.seat])
        for index, pp in enumerate(view.final_pp):
            buffer[offsets["final_pp"] + seat_indices[view.players[index].seat]] = pp

    def _encode_player(self, buffer: FloatBuffer, player: PlayerView, seat_index: int) -> None:
        offsets = self._offsets
        buffer[
            offsets["factions"]
            + seat_index * len(self._faction_indices)
            + self._faction_indices[player.seat]
        ] = 1
        board = (player.vp, player.pawns, player.develop_cost, player.bid_bonus)
        _write_5_floats(
            buffer, _FLOAT_SIZE * (offsets["boards"] + 5 * seat_index), *board, player.past_discards
        )
        _write_pieces(buffer, offsets["tallies"] + 6 * seat_index, player.tally)
        start = offsets["manoeuvres"] + 8 * seat_index
        for kind, tokens, discarded in player.manoeuvres:
            buffer[start + _MANOEUVRE_INDICES[kind]] += 1
            if tokens or discarded:
                buffer[start + 6] += tokens
                buffer[start + 7] += discarded
        for card in player.cards:
            row = seat_index * len(self._card_indices) + self._card_indices[card.number]
            _write_2_floats(buffer, _FLOAT_SIZE * (offsets["owned_cards"] + 2 * row), 1, card.used)
        for slot in player.slots:
            row = seat_index * len(self._sector_indices) + self._sector_indices[slot.sector]
            _write_2_floats(
                buffer, _FLOAT_SIZE * (offsets["owned_markers"] + 2 * row), slot.markers, slot.used
            )

    def _encode_cards(self, buffer: FloatBuffer, view: View) -> None:
        start, sectors = self._offsets["cards"], self._offsets["sectors"]
        spied = () if view.face_down_card is None else (view.face_down_card,)
        for numbers in (view.track, spied, view.discarded_cards):
            for number in numbers:
                buffer[start + self._card_indices[number]] = 1
            start += len(self._card_indices)
        for number in view.track + spied:
            for sector in self._card_sector_indices[number]:
                buffer[sectors + 3 * sector + 1] += 1

    def _encode_board(self, buffer: FloatBuffer, view: View, seat_indices: dict[str, int]) -> None:
        offsets, players, height = self._offsets, len(seat_indices), self._height
        sectors = offsets["sectors"]
        for supply in view.supply:
            buffer[sectors + 3 * self._sector_indices[supply.sector]] = supply.markers
        for stack in view.stacks:
            sector, owner = self._sector_indices[stack.sector], seat_indices[stack.owner]
            row = sector * self._stack_count + stack.stack - 1
            buffer[offsets["owners"] + row * players + owner] = 1
            forces = offsets["forces"] + 4 * (sector * players + owner)
            start = offsets["agents"] + 4 * row * height
            for position, agent in enumerate(stack.team):
                agent_index = _AGENT_INDICES[agent]
                buffer[forces + agent_index] += 1
                if position < height:
                    buffer[start + 4 * position + agent_index] = 1
            for look in stack.looks:
                if look.position <= height:
                    seen = row * height + look.position - 1
                    buffer[offsets["looks"] + seen * players + seat_indices[look.seat]] = 1

    def _encode_contest(
        self, buffer: FloatBuffer, view: View, seat_indices: dict[str, int]
    ) -> None:
        if view.contest is None:
            return
        start = self._offsets["contest"]
        buffer[self._offsets["sectors"] + 3 * self._sector_indices[view.contest.sector] + 2] = 1
        for claim in view.contest.claims:
            won = claim.seat == view.contest.winner
            _write_2_floats(
                buffer, _FLOAT_SIZE * (start + 4 * seat_indices[claim.seat]), claim.emissaries, won
            )
        for bid in view.contest.bids:
            _write_2_floats(
                buffer, _FLOAT_SIZE * (start + 4 * seat_indices[bid.seat] + 2), 1, bid.pp or 0
            )


def _write_pieces(buffer: FloatBuffer, start: int, pieces: Pieces) -> None:
    _write_6_floats(
        buffer,
        _FLOAT_SIZE * start,
        pieces.citizen,
        pieces.guard,
        pieces.emissary,
        pieces.spy,
        pieces.assassin,
        pieces.pp,
    )
