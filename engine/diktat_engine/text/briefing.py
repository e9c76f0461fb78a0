"""Builds the text that a player needs in order to take a turn."""

from collections.abc import Iterable
from typing import Final, NamedTuple

from diktat_engine import events as ev
from diktat_engine.model.choices import Choices
from diktat_engine.model.table_events import MatchAborted
from diktat_engine.model.talk import Talked
from diktat_engine.model.view import View
from diktat_engine.packs import Pack
from diktat_engine.text.event_text import describe_event
from diktat_engine.text.grammar import counted
from diktat_engine.text.moves import describe_options
from diktat_engine.text.situation import describe_situation

_MAX_WORDS: Final = 980
_MIN_STORY_WORDS: Final = 150
# These are dropped first: later events or the situation show their outcome.
_ROUTINE_EVENTS: Final = (ev.DevelopmentReceived, ev.RunBegan, ev.RunStopped, ev.BidPlaced)


class Briefing(NamedTuple):
    """A turn's text. `str()` joins the first three fields, and omits the untrusted `talk`."""

    happened: str
    """One line per event. The oldest are omitted to keep the briefing under 1,000 words."""
    situation: str
    """The position as the viewer sees it."""
    options: str
    """What the viewer may type now. Empty for a spectator, and once the game is over."""
    talk: tuple[Talked, ...]
    """The chat messages among the events."""

    def __str__(self) -> str:
        happened = self.happened and f"Since you last looked:\n{self.happened}"
        return "\n\n".join(filter(None, (happened, self.situation, self.options)))


def brief(view: View, choices: Choices | None = None, events: Iterable[object] = ()) -> Briefing:
    """Return the `Briefing` for `view`, the viewer's pending `choices` and unread `events`."""
    events = list(events)
    if any(isinstance(event, MatchAborted) for event in events):
        view, choices = view._replace(waiting=()), None
    situation, options = describe_situation(view), describe_options(view, choices)
    word_budget = max(_MAX_WORDS - _count_words([situation, options]), _MIN_STORY_WORDS)
    talk = tuple(event for event in events if isinstance(event, Talked))
    return Briefing(_describe_events(events, view.pack, word_budget), situation, options, talk)


def _describe_events(events: list[object], pack: Pack, word_budget: int) -> str:
    described = [
        (event, describe_event(event, pack))
        for event in events
        if not (isinstance(event, Talked) or (isinstance(event, ev.SectorDone) and event.winner))
    ]
    if _count_words(line for _, line in described) <= word_budget:
        return "\n".join(line for _, line in described)
    lines = []
    for event, line in reversed(described):
        if not isinstance(event, _ROUTINE_EVENTS):
            word_budget -= _count_words([line])
            if word_budget < 0:
                break
            lines.append(line)
    note = f"({counted(len(described) - len(lines), 'older or routine event')} left out.)"
    return "\n".join([note, *reversed(lines)])


def _count_words(texts: Iterable[str]) -> int:
    return sum(len(text.split()) for text in texts)
