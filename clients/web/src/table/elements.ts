/** Looks up cards, markers and factions in the pack. */

import { create, equals } from "@bufbuild/protobuf";
import {
  type Effect,
  type Element,
  type ElementId,
  ElementIdSchema,
  Once,
  type Pack,
  type PlayerView,
  Trigger,
  type View,
} from "@diktat/client";

import { FACTION } from "../pieces";
import { type Names, toRomanNumeral } from "../messages/grammar";

export const findCard = (pack: Pack, number: number) =>
  pack.cards.find((card) => card.number === number);

export const findSector = (pack: Pack, id: string) =>
  pack.sectors.find((sector) => sector.id === id);

export const findFaction = (pack: Pack, id: string) =>
  pack.factions.find((faction) => faction.id === id);

export const countMarkers = (player: PlayerView | undefined, sector: string) =>
  player?.slots.find((slot) => slot.sector === sector)?.markers ?? 0;

/** Returns the face for a count of `markers`. Counts past the last face use the last. */
export function getFace(pack: Pack, sector: string, markers: number) {
  const faces = findSector(pack, sector)?.faces ?? [];
  return faces[markers - 1] ?? faces.at(-1);
}

/** Returns the face that one more marker would activate for the viewer, if any. */
export function getNextFace(pack: Pack, { supply, forecast }: View, sector: string) {
  const face = forecast?.nextFaces[supply.findIndex((entry) => entry.sector === sector)];
  return face ? findSector(pack, sector)?.faces[face - 1] : undefined;
}

/** Returns `element` without its on-take effects, which no longer apply once it is owned. */
export const omitTakeEffects = (element: Element | undefined): Element | undefined =>
  element && {
    ...element,
    onTake: undefined,
    effects: element.effects.filter(({ trigger }) => trigger !== Trigger.TAKE),
  };

/** Returns the CSS class of the sector's colour. */
export const getHueClass = (pack: Pack, sector: string) =>
  `hue-${pack.sectors.filter(({ closed }) => !closed).findIndex(({ id }) => id === sector) % 6}`;

/**
 * Formats the face for `markers` as a Roman numeral, with the count if it exceeds the face count.
 */
export function formatFaceLabel(pack: Pack, sector: string, markers: number): string {
  const faces = findSector(pack, sector)?.faces.length ?? 0;
  return markers > faces ? `${toRomanNumeral(faces)} ×${markers}` : toRomanNumeral(markers);
}

const ICONS = { card: "card", marker: "marker", faction: "ability" } as const;

export const getElementIcon = (id: ElementId | undefined) => ICONS[id?.kind.case ?? "faction"];

export interface Holding {
  id: ElementId;
  name: string;
  style: string;
  element: Element | undefined;
  /** The once-per-cycle and once-per-game effects that have been used. */
  exhausted: Effect[];
  /** Whether any of its effects is unavailable for the rest of the cycle. */
  used: boolean;
  /** Whether any of its effects is unavailable for the rest of the game. */
  spent: boolean;
}

/** Lists the faction element, cards and markers on the cabal board of `player`. */
export function listHoldings(player: PlayerView, pack: Pack, view: View, names: Names): Holding[] {
  const factionElement = findFaction(pack, player.seat)?.element;
  const held = [
    ...(factionElement ? [factionElement] : []).map((element) => ({
      id: FACTION,
      name: names.element(FACTION, player.seat),
      used: player.factionUsed,
      style: "",
      element,
      face: 0,
    })),
    ...player.cards.map(({ number, used }) => ({
      id: create(ElementIdSchema, { kind: { case: "card", value: number } }),
      name: names.card(number),
      used,
      style: "prize",
      element: findCard(pack, number)?.element,
      face: 0,
    })),
    ...player.slots.map(({ sector, markers, used }) => ({
      id: create(ElementIdSchema, { kind: { case: "marker", value: sector } }),
      name: `${names.sector(sector)} ${formatFaceLabel(pack, sector, markers)}`,
      used,
      style: `marker ${getHueClass(pack, sector)}`,
      element: getFace(pack, sector, markers),
      face: Math.min(markers, findSector(pack, sector)?.faces.length ?? 0),
    })),
  ];
  return held.map(({ element, face, used, ...holding }) => {
    const exhausted = view.spent
      .filter((id) => (!id.seat || id.seat === player.seat) && id.face === face)
      .filter((id) => id.element && equals(ElementIdSchema, id.element, holding.id))
      .flatMap((id) => element?.effects[id.effect] ?? []);
    return {
      ...holding,
      element: omitTakeEffects(element),
      exhausted,
      used: used || exhausted.length > 0,
      spent: exhausted.some(({ once }) => once === Once.GAME),
    };
  });
}
