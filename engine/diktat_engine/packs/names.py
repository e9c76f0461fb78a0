"""Parses names and printed texts, which format 2 may give in several languages."""

from diktat_engine.model.effect import LANGUAGE_PATTERN, Translation
from diktat_engine.packs.limits import MAX_LANGUAGES, MAX_NAME_CHARACTERS, MAX_TEXT_CHARACTERS
from diktat_engine.packs.tables import TomlTable


def read_name(table: TomlTable, format: int) -> tuple[str, tuple[Translation, ...]]:
    """Return the display name and all translations.

    The display name is the English one, or else the first by language code.
    """
    if not isinstance(table.values.get("name"), dict):
        return table.read_string("name"), ()
    if format < 2:
        raise table.make_error("name", "Names in several languages need format = 2.")
    names = _read_translations(table, "name", MAX_NAME_CHARACTERS)
    return in_language(names, "en", names[0].text), names


def read_text(table: TomlTable) -> tuple[Translation, ...]:
    if isinstance(table.values.get("text"), dict):
        return _read_translations(table, "text", MAX_TEXT_CHARACTERS)
    if "text" not in table.values:
        return ()
    return (Translation("", table.read_string("text", MAX_TEXT_CHARACTERS)),)


def in_language(texts: tuple[Translation, ...], language: str, otherwise: str = "") -> str:
    """Return the text for `language` or the language-neutral text, or else `otherwise`."""
    return next(
        (translation.text for translation in texts if translation.language in (language, "")),
        otherwise,
    )


def _read_translations(parent: TomlTable, key: str, max_length: int) -> tuple[Translation, ...]:
    table = parent.read_table(key)
    if not 1 <= len(table.values) <= MAX_LANGUAGES:
        raise parent.make_error(
            key, f'Give 1 to {MAX_LANGUAGES} languages, as in {{ en = "..." }}.'
        )
    texts: dict[str, str] = {}
    for language in table.values:
        if not LANGUAGE_PATTERN.fullmatch(language.lower()) or language.lower() in texts:
            raise parent.make_error(
                key, "Give each language once, by a code such as en, fr or pt-br."
            )
        texts[language.lower()] = table.read_string(language, max_length)
    return tuple([Translation(*pair) for pair in sorted(texts.items())])
