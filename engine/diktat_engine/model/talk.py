"""Chat messages and their validation, shared by all hosts. Talk does not affect the game state."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from typing import Final

from diktat_engine.model.effect import LANGUAGE_PATTERN, Translation
from diktat_engine.model.errors import DiktatError
from diktat_engine.model.text_input import describe_value

MAX_TALK_CHARACTERS: Final = 500
MAX_TRANSLATIONS: Final = 4

# Bidirectional overrides can make text display as something else.
_BIDI_CONTROLS: Final = frozenset(map(chr, [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]))


@dataclass(frozen=True)
class Talk:
    """An outgoing chat message, which a bot's `hear` may return."""

    text: str
    """The message: one line of at most 500 characters."""
    to: str | None = None
    """The seat that receives a whisper, or `None` for the whole table."""
    translations: tuple[Translation, ...] = ()
    """The message in other languages. A client shows the one in its user's language."""

    def checked(self, listeners: Collection[str]) -> Talk:
        """Return the normalized message, or raise `DiktatError`.

        `listeners` are the valid values of `to`.
        """
        if not isinstance(self.text, str):
            raise DiktatError(f"text must be a string, got {type(self.text).__name__}.")
        if not (text := validate_line("text", self.text, MAX_TALK_CHARACTERS)):
            raise DiktatError("text must not be empty.")
        if self.to is not None and self.to not in listeners:
            raise DiktatError(f"A whisper must go to another seat, got {describe_value(self.to)}.")
        return Talk(text, self.to, validate_translations(self.translations))


@dataclass(frozen=True)
class Talked:
    """A player sent a chat message."""

    seat: str
    """The sender."""
    to: str | None
    """The seat that received a whisper, or `None` for the whole table."""
    text: str
    """The message. It is untrusted user input."""
    translations: tuple[Translation, ...] = ()
    """The message in other languages."""


def validate_translations(translations: object) -> tuple[Translation, ...]:
    """Return `translations` normalized, with one per language, or raise `DiktatError`."""
    if not isinstance(translations, tuple | list) or len(translations) > MAX_TRANSLATIONS:
        raise DiktatError(f"translations must be a list of at most {MAX_TRANSLATIONS} items.")
    texts: dict[str, str] = {}
    for translation in translations:
        match translation:
            case (str(language), str(text)) if LANGUAGE_PATTERN.fullmatch(language):
                text = validate_line("A translation", text, MAX_TALK_CHARACTERS)
            case _:
                raise DiktatError("A translation must be a language code, such as fr, and a text.")
        if not text or language in texts:
            raise DiktatError(f"translations must have one non-empty text for {language}.")
        texts[language] = text
    return tuple(Translation(*pair) for pair in texts.items())


def validate_line(field: str, value: str, max_length: int) -> str:
    """Return `value` stripped.

    Raise `DiktatError`, naming `field`, if it exceeds `max_length` or has a control character.
    """
    value = value.strip()
    if len(value) > max_length:
        raise DiktatError(f"{field} must have at most {max_length} characters, got {len(value):,}.")
    if not value.isprintable():
        for character in value:
            if (
                unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
                or character in _BIDI_CONTROLS
            ):
                raise DiktatError(
                    f"{field} must not contain a control character, got U+{ord(character):04X}."
                )
    return value
