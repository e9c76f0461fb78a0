"""Parses a pack's TOML into a validated `Pack`."""

import re
import tomllib
from typing import Final

from diktat_engine.model.errors import SetupError
from diktat_engine.model.options import Rules, apply_options
from diktat_engine.model.pack import Pack
from diktat_engine.model.pieces import NO_GAIN
from diktat_engine.model.text_input import normalize_newlines
from diktat_engine.packs import limits
from diktat_engine.packs.components import ComponentReader
from diktat_engine.packs.content import compute_digest
from diktat_engine.packs.errors import PackError
from diktat_engine.packs.names import read_name
from diktat_engine.packs.tables import TomlTable
from diktat_engine.rules.effects.sentences import build_step_words

_KEYS: Final = (
    *("format", "id", "name", "opportunity_track"),
    *("rules", "factions", "sectors", "cards"),
)


def parse_pack(text: str, source: str = "<pack>") -> Pack:
    """Parse and validate the TOML `text`.

    Raise a `PackError` that names `source` if it is invalid.
    """
    if len(text) > limits.MAX_PACK_BYTES:
        raise make_too_large_error(source)
    text = normalize_newlines(text)
    root = TomlTable(source, text, _parse_toml(text, source))
    declared_format = root.values.get("format")
    if isinstance(declared_format, int) and declared_format > limits.FORMAT:
        problem = (
            f"This release reads packs up to format {limits.FORMAT}. Upgrade it to read this one."
        )
        raise root.make_error("format", problem)
    root.check_keys(_KEYS)
    format = root.read_int("format", 1, limits.FORMAT)
    pack_id, (name, names) = root.read_id("id"), read_name(root, format)
    track = root.read_ints("opportunity_track", 0, limits.MAX_POINTS, limits.MAX_TRACK_SLOTS)
    rules = _read_rules(root.read_table("rules"))
    reader = ComponentReader(root, format)
    content = (
        pack_id,
        name,
        track,
        rules,
        reader.read_factions(),
        reader.read_sectors(),
        reader.read_cards(),
    )
    draft = Pack(*content, "", text, format, names)
    _check_totals(root, draft)
    effects = [effect for element in draft.elements() for effect in element.effects]
    step_words = build_step_words({step.kind for effect in effects for step in effect.all_steps()})
    return Pack(*content, compute_digest(draft), text, format, names, step_words)


def make_too_large_error(source: str) -> PackError:
    return PackError(source, f"A pack must have at most {limits.MAX_PACK_BYTES:,} bytes.")


def _parse_toml(text: str, source: str) -> dict[str, object]:
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if line.count(".") > limits.MAX_DOTS_PER_LINE:
            problem = f"A line must have at most {limits.MAX_DOTS_PER_LINE} dots: split this one."
            raise PackError(source, problem, line=number)
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise PackError(source, "This is not Unicode text. Save the pack as UTF-8.") from None
    if size > limits.MAX_PACK_BYTES:
        raise make_too_large_error(source)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        problem, _, location = str(error).rpartition(" (at ")
        position = re.match(r"line (\d+), (column \d+)", location)
        number, column = (int(position[1]), position[2]) if position else (len(lines), "")
        problem = (
            f"This is not valid TOML: {problem[:200]}. "
            f"{_suggest_toml_fix(problem, lines[number - 1])}"
        )
        raise PackError(source, problem, column, number) from None
    except RecursionError, ValueError:
        raise PackError(source, "A value is far too long, or nested far too deeply.") from None


def _suggest_toml_fix(problem: str, line: str) -> str:
    if any(quote in line for quote in "\u201c\u201d\u2018\u2019\u00ab\u00bb"):
        return 'Put text between straight quotes: "...".'
    if "\u00a0" in line:
        return "Replace the line's no-break spaces with plain ones."
    if problem.startswith("Cannot"):
        return "Give each key once, and start each entry of a list with [[double brackets]]."
    return (
        'Write key = value, with text in "quotes", true and false in lower case, and '
        "each { table } on one line."
    )


def _read_rules(table: TomlTable) -> Rules:
    table.check_keys(Rules._fields)
    rules = Rules()
    for option, value in table.values.items():
        try:
            rules = apply_options(rules, {option: value})
        except SetupError as error:
            raise table.make_error(option, str(error)) from None
    return rules


def _check_totals(root: TomlTable, pack: Pack) -> None:
    """Raise `PackError` if the pack's total agents, tokens or pawns exceed their limits."""
    total = NO_GAIN
    for faction in pack.factions:
        total = total.plus(faction.development).plus(faction.endowment)
    for element in pack.elements():
        for effect in element.all_effects():
            total = total.plus(effect.gain)
            for step in effect.all_steps():
                total = total.plus(step.gain if step.kind == "gain" else NO_GAIN)
    for pieces, count, maximum in (
        ("agents", total.pieces.agents, limits.MAX_TOTAL_AGENTS),
        ("tokens", total.pieces.spy + total.pieces.assassin, limits.MAX_TOTAL_TOKENS),
        ("manoeuvre pawns", total.pawns, limits.MAX_TOTAL_PAWNS),
    ):
        if count > maximum:
            problem = (
                f"The pack's effects give {count:,} {pieces} in all: lower that to {maximum:,}."
            )
            raise root.make_error(None, problem)
