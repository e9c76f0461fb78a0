import type { MatchInfo, Pack, Translation } from "@diktat/client";

import { EMBLEM_COUNT } from "./art/Emblem";
import type { Words } from "./messages";
import { findByLanguage, type Names, getTranslation } from "./messages/grammar";

/** Wraps a non-Latin `name` in bidi isolates, so that it cannot reorder the surrounding text. */
export const isolateBidi = (name: string) =>
  /[^ -\u024f]/.test(name) ? `\u2068${name.replace(/\p{Bidi_Control}/gu, "")}\u2069` : name;

/** Returns the name of a pack, faction, sector or card in the user's language. */
export const getLocalizedName = (
  entity: { name: string; names: Translation[] },
  { locale }: Words,
) => getTranslation(entity.names, locale) || entity.name;

export function getFactionName(pack: Pack, id: string, messages: Words): string {
  const faction = pack.factions.find((candidate) => candidate.id === id);
  return faction ? getLocalizedName(faction, messages) : id;
}

/** Returns the player's name, or the faction's name for a house bot or an unnamed seat. */
function getRawSeatName({ seats }: MatchInfo, pack: Pack, id: string, messages: Words): string {
  const seat = seats.find((info) => info.seat === id);
  return !seat?.name || seat.name === seat.houseBot
    ? getFactionName(pack, id, messages)
    : seat.name;
}

export function createNames(match: MatchInfo, pack: Pack, messages: Words): Names {
  function getSectorName(id: string) {
    const found = pack.sectors.find((candidate) => candidate.id === id);
    return found ? getLocalizedName(found, messages) : id;
  }
  function getCardName(number: number) {
    const found = pack.cards.find((candidate) => candidate.number === number);
    const name = found ? getLocalizedName(found, messages) : `#${number}`;
    return messages.cards.get(pack.id)?.get(name) ?? name;
  }
  return {
    seat(id) {
      const name = getRawSeatName(match, pack, id, messages);
      const faction = getFactionName(pack, id, messages);
      const isDuplicate = match.seats.some(
        ({ seat }) => seat !== id && getRawSeatName(match, pack, seat, messages) === name,
      );
      return isDuplicate && name !== faction
        ? `${isolateBidi(name)} (${faction})`
        : isolateBidi(name);
    },
    sector: getSectorName,
    card: getCardName,
    element(id, owner) {
      if (id?.kind.case === "card") return getCardName(id.kind.value);
      if (id?.kind.case === "marker") return messages.things.markerOf(getSectorName(id.kind.value));
      return messages.things.powerOf(owner && getFactionName(pack, owner, messages));
    },
    step: (kind) =>
      findByLanguage(
        pack.stepWords.filter((candidate) => candidate.kind === kind),
        messages.locale,
      ) ?? { question: "", story: "" },
  };
}

/** Returns the index of a faction's emblem and colour, which is unique within the match. */
export function getColorIndex(match: MatchInfo, pack: Pack, id: string): number {
  const packIndex = pack.factions.findIndex((faction) => faction.id === id);
  const seatIndex = match.seats.findIndex(({ seat }) => seat === id);
  return (
    Math.max(0, pack.factions.length > EMBLEM_COUNT && seatIndex >= 0 ? seatIndex : packIndex) %
    EMBLEM_COUNT
  );
}
