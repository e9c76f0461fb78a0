"""The registry of built-in bots."""

from collections.abc import Callable
from typing import Final, NamedTuple

from diktat_bots.bot import Bot
from diktat_bots.diplomat_bot import DiplomatBot, NoviceBot
from diktat_bots.heuristic_bot import HeuristicBot
from diktat_bots.random_bot import RandomBot
from diktat_bots.search_bot import SearchBot
from diktat_engine import DiktatError


class BuiltInBot(NamedTuple):
    """A registry entry."""

    make: Callable[[int | None], Bot]
    """The factory, which takes a seed or `None`."""
    slow: bool
    """Whether a call takes so long that a server must run it outside its event loop."""


BUILT_IN_BOTS: Final = {
    "random": BuiltInBot(RandomBot, slow=False),
    "novice": BuiltInBot(NoviceBot, slow=True),
    "heuristic": BuiltInBot(HeuristicBot, slow=False),
    "search": BuiltInBot(SearchBot, slow=True),
    "diplomat": BuiltInBot(DiplomatBot, slow=True),
}
"""The built-in bots by name. Each entry has a factory `make(seed)` and a `slow` flag."""


def make_bot(name: str, seed: int | None = None) -> Bot:
    """Create the built-in bot `name`. With a `seed`, it is deterministic."""
    if name not in BUILT_IN_BOTS:
        known_names = ", ".join(BUILT_IN_BOTS)
        raise DiktatError(f"There is no bot {name[:64]!r}. There are: {known_names}.")
    return BUILT_IN_BOTS[name].make(seed)
