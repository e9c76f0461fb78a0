/** Derives each sector's resolution from events, since a view does not contain it. */

import type { Event, StackView, Update } from "@diktat/client";

import { isRedundantTakeEvent } from "./effects";

export interface SectorResolution {
  sector: string;
  stacks: StackView[];
  /** The events that say who won it, and why. */
  reasons: Event[];
  /** What was taken there, and what effects did meanwhile. */
  takes: Event[];
}

const TAKE_EVENTS = [
  "cardTaken",
  "slotCleared",
  "markerTaken",
  "effectFired",
  "stepDone",
  "stepHadNoEffect",
];

export function listResolutions(updates: readonly Update[], cycle: number): SectorResolution[] {
  const resolutions: SectorResolution[] = [];
  let currentCycle = 0;
  let resolving = false;
  for (const event of updates.flatMap((update) => update.events)) {
    const { kind } = event;
    if (kind.case === "cycleBegan") currentCycle = kind.value.cycle;
    if (currentCycle !== cycle) continue;
    const resolution = resolutions.at(-1);
    if (kind.case === "sectorDone") resolving = false;
    if (kind.case === "sectorRevealed") {
      resolving = true;
      resolutions.push({
        sector: kind.value.sector,
        stacks: kind.value.stacks,
        reasons: [],
        takes: [],
      });
    } else if (kind.case === "bidsShown" || kind.case === "sectorWon") {
      resolution?.reasons.push(event);
    } else if (kind.case === "sectorDone" && kind.value.winner === undefined) {
      resolution?.reasons.push(event);
    } else if (resolving && TAKE_EVENTS.includes(kind.case ?? "") && !isRedundantTakeEvent(event)) {
      // The events that follow a chosen option tell what it did.
      if (kind.case !== "stepDone" || !kind.value.option) resolution?.takes.push(event);
    }
  }
  return resolutions;
}

/** Returns the last cycle that ends within `updates`. */
export const findLastEndedCycle = (updates: readonly Update[]) =>
  updates
    .flatMap((update) => update.events)
    .flatMap(({ kind }) => (kind.case === "cycleEnded" ? [kind.value.cycle] : []))
    .at(-1);
