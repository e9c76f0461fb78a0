"""The cache entry that lets consecutive views share a player's unchanged `PlayerView`."""

from typing import Final

from mypy_extensions import mypyc_attr

from diktat_engine.model.pieces import Pieces
from diktat_engine.model.view import Manoeuvre, PlayerView
from diktat_engine.state.effect_summary import PlayerSummary


@mypyc_attr(acyclic=True, free_list_len=1)
class CachedPlayerView:
    """A `PlayerView`, with the inputs that it was built from."""

    def __init__(
        self,
        summary: PlayerSummary,
        vp: int,
        pawns: int,
        manoeuvres: tuple[Manoeuvre, ...],
        tally: Pieces,
        screen: Pieces | None,
        view: PlayerView,
    ) -> None:
        self.summary: Final = summary
        self.vp: Final = vp
        self.pawns: Final = pawns
        self.manoeuvres: Final = manoeuvres
        self.tally: Final = tally
        self.screen: Final = screen
        self.view: Final = view
